"""The module's whole panel: three tabs and the packages' section, kept in step with the scene."""

from __future__ import annotations

from typing import Any

import qt
import slicer
import vtk

from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import PathField
from EntropyRadiomicsSlicer.panels.form import WARNING_STYLE, Form, Note
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.measure import MeasurePanel
from EntropyRadiomicsSlicer.panels.predict import PredictPanel
from EntropyRadiomicsSlicer.panels.study import StudyPanel
from EntropyRadiomicsSlicer.process import packages
from EntropyRadiomicsSlicer.process.queue import sharedQueue
from EntropyRadiomicsSlicer.scene import pairing, selection, settings
from EntropyRadiomicsSlicer.scene.carryover import Carryover


class ModulePanel:
    def __init__(self, parent: Any, logic: Logic) -> None:
        self.widget = qt.QWidget(parent)
        self._logic = logic
        self._library, self._warmUp = Lookup("describe_library"), Lookup("warm_up")
        self._form = Form(self.widget)
        self._setUpNote = Note(self._form, "SetUpNote", WARNING_STYLE)
        self._tabs = self._form.add("", qt.QTabBar(self.widget))
        self._pages: list[Form] = []
        self._tabs.objectName = "Tabs"
        self._panels = [
            MeasurePanel(self._addTab(_("Measure")), logic, self._library),
            StudyPanel(self._addTab(_("Study")), logic, self._library),
            PredictPanel(self._addTab(_("Predict")), logic),
        ]
        self._tabs.connect("currentChanged(int)", self._refreshSoon)
        self._addPackagesSection(self._form.section(_("Python packages"), "PackagesSection"))
        self._observations: list[tuple[Any, int]] = []
        self._carryover = Carryover()
        self._isShown = False
        self._timer = qt.QTimer(self.widget)
        self._timer.setSingleShot(True)
        self._timer.connect("timeout()", self._refresh)
        self._refresh()

    def enter(self) -> None:
        Lookup.allowed = self._isShown = True
        self._refresh()

    def exit(self) -> None:
        """Work goes on, but the controls rest: in the Segment Editor, each stroke would refresh them."""
        self._isShown = False

    def cleanup(self) -> None:
        self._observe([])
        self._carryover.stop()
        self._timer.stop()
        sharedQueue().listeners.clear()
        sharedQueue().shutDown()

    def _addTab(self, title: str) -> Form:
        """A QTabWidget would make every page as tall as the tallest."""
        self._tabs.addTab(title)
        self._pages.append(self._form.group())
        return self._pages[-1]

    def _addPackagesSection(self, form: Form) -> None:
        self._location = Note(form, "PackagesLocation")
        toolTip = _("For a computer with no internet: a folder of .whl files. The manual says how to make one.")
        wheels = PathField(form, _("Wheel folder:"), "WheelFolder", toolTip, _("none: download from PyPI"))
        wheels.browseFolders()
        Activity(form, "Packages", about=packages.folder).addButton(
            _("Install the packages"),
            "PackagesInstall",
            _("Install the packages into the folder above, or repair them. Slicer's own packages are not changed."),
            lambda: self._logic.installDependencies(wheels.value(), wait=False),
            self._installed,
        )

    def _installed(self, _folder: Any) -> str:
        self._refreshSoon()
        return _("The packages are installed.")

    def _refreshSoon(self, *_event: Any) -> None:
        """One refresh serves a burst of events, and comes after the node boxes have taken them in."""
        self._timer.start(0)

    def _refresh(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            self._timer.start(100)
            return
        self._observe(self._sources())
        if not self._isShown:
            if not settings.isFromLaterVersion():
                pairing.notePartners()
            return
        if settings.isFromLaterVersion():
            self._setUpNote.show(_("A later version of this module saved this scene. Update the extension to use it."))
            for page in self._pages:
                page.widget.setVisible(False)
            return
        selection.followScene()
        self._library.update({})
        self._form.refresh()
        self._warmUp.update({})
        self._location.show(_("Folder: {folder}").format(folder=packages.folder()))
        setUp = _(
            "The first run offers to install the Python packages that this module needs. That takes a few minutes."
        )
        self._setUpNote.show("" if packages.installed() else setUp)
        for index, page in enumerate(self._pages):
            page.widget.setVisible(index == self._tabs.currentIndex)

    def _sources(self) -> list[tuple[Any, int]]:
        scene, segmentation = slicer.mrmlScene, slicer.vtkSegmentation
        sceneEvents = (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndImportEvent, scene.EndCloseEvent)
        sources = [(settings.parameterNode(), vtk.vtkCommand.ModifiedEvent), *((scene, each) for each in sceneEvents)]
        if node := selection.segmentation():
            segmentEvents = (segmentation.SegmentAdded, segmentation.SegmentRemoved, segmentation.SegmentModified)
            sources += [(node, each) for each in segmentEvents]
        return sources

    def _observe(self, sources: list[tuple[Any, int]]) -> None:
        for source, tag in self._observations:
            source.RemoveObserver(tag)
        self._observations = [(source, source.AddObserver(event, self._refreshSoon)) for source, event in sources]
