"""The Measure panel: the features of the scene's lesions, and maps of one feature."""

from __future__ import annotations

from typing import Any

from EntropyRadiomicsSlicer import sample
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField, TextField
from EntropyRadiomicsSlicer.panels.lesion import LesionPicker
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.protocol import ProtocolPicker
from EntropyRadiomicsSlicer.panels.ui import Ui
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.scene import selection, views
from EntropyRadiomicsSlicer.scene.nodes import images

FIRST_MAP_FEATURE = "entropy_FuzzEn2D_s1"


class MeasurePanel:
    def __init__(self, ui: Ui, logic: Logic, library: Lookup) -> None:
        self._ui, self._logic, self._library = ui, logic, library
        ui.onClick("LoadSample", self._loadSample)
        self._lesion = LesionPicker(ui, "Measure")
        self._protocol = ProtocolPicker(ui, "Measure", library)
        outcome = OutcomeView(ui, "Measure", logic)
        Activity(ui, "Measure", isMain=True).onClick("MeasureRun", self._startMeasuring, outcome.showLatest)
        self._feature = ChoiceField(ui, "MapFeature", self._mapFeatures)
        self._imageType = TextField(ui, "MapImageType")
        self._radius = NumberField(ui, "MapRadius")
        Activity(ui, "Map").onClick("MapRun", self._startMapping, self._showMap)
        ui.onRefresh(self._refresh)

    def _loadSample(self) -> None:
        volumeNode, segmentationNode = sample.load()
        selection.chooseCase({"": volumeNode}, segmentationNode)
        views.showCase(volumeNode, segmentationNode)

    def _startMeasuring(self) -> Job:
        return self._logic.extract(**self._lesion.arguments(), **self._protocol.arguments(), wait=False)

    def _mapFeatures(self) -> dict[str, str]:
        return {name: name for name in (FIRST_MAP_FEATURE, *self._library.answer.get("map_features", ()))}

    def _startMapping(self) -> Job:
        lesion = self._lesion.arguments()
        self._mapped = selection.firstVolume(), lesion["segmentationNode"]
        options = {
            "radius": self._radius.value(),
            "segments": lesion["segments"],
            "protocol": self._protocol.protocol(),
        }
        start = f"{imageType}_" if (imageType := self._imageType.value()) else ""
        if selection.volumeCount() > 1:
            start = f"{next(iter(lesion['volumes']))}_{start or 'original_'}"
        return self._logic.featureMap(*self._mapped, start + self._feature.value(), **options, wait=False)

    def _showMap(self, mapNode: Any) -> str:
        views.showMap(mapNode, *self._mapped)
        message = _("The map is the volume “{name}”. Segments are now drawn as outlines.")
        return f"{message.format(name=mapNode.GetName())} {mapNode.GetDescription() or ''}"

    def _refresh(self) -> None:
        self._ui["MeasureWelcomeGroup"].setVisible(not images())
        formulas = self._library.answer.get("map_features", {})
        self._feature.explain(formulas)
        self._ui.say("MapFormula", formulas.get(self._feature.value(), ""))
