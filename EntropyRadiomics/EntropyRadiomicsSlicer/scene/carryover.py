"""Keeps the cohort, the model and the protocol when the user closes one patient's scene and opens the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import slicer

from EntropyRadiomicsSlicer.scene import selection, settings


class Carryover:
    """Settings about one patient are dropped. A scene that is opened keeps every setting of its own."""

    def __init__(self) -> None:
        self._kept: dict[str, Any] = {}
        scene = slicer.mrmlScene
        reactions: dict[int, Callable[..., None]] = {
            scene.StartCloseEvent: self._keep,
            scene.StartImportEvent: self._keep,
            scene.EndCloseEvent: self._restore,
            scene.EndImportEvent: self._restoreCohort,
        }
        self._tags = [scene.AddObserver(event, reaction) for event, reaction in reactions.items()]

    def stop(self) -> None:
        for tag in self._tags:
            slicer.mrmlScene.RemoveObserver(tag)

    def _keep(self, *_event: Any) -> None:
        keys = [] if settings.isFromLaterVersion() else settings.keys("")
        self._kept = {key: settings.value(key) for key in keys if not key.startswith(selection.CASE_SETTINGS)}

    def _restore(self, *_event: Any) -> None:
        for key, value in self._kept.items():
            settings.setValue(key, value)

    def _restoreCohort(self, *_event: Any) -> None:
        """A cohort's columns make sense only with it, so they come back together or not at all."""
        if self._kept.get("StudySource") and not settings.value("StudySource") and not settings.isFromLaterVersion():
            for key in filter(lambda key: key.startswith("Study"), self._kept):
                settings.setValue(key, self._kept[key])
