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
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.measure import MeasurePanel
from EntropyRadiomicsSlicer.panels.predict import PredictPanel
from EntropyRadiomicsSlicer.panels.study import StudyPanel
from EntropyRadiomicsSlicer.panels.ui import Ui
from EntropyRadiomicsSlicer.process import packages
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.process.queue import sharedQueue
from EntropyRadiomicsSlicer.scene import legend, pairing, selection, settings, views
from EntropyRadiomicsSlicer.scene.carryover import Carryover
from EntropyRadiomicsSlicer.scene.nodes import images, segmentations


class ModulePanel:
    def __init__(self, logic: Logic) -> None:
        self._ui = ui = Ui("Module")
        self._logic = logic
        self.widget, self._strut = _withStrut(ui.widget)
        self._library, self._warmUp = Lookup("describe_library"), Lookup("warm_up")
        self._tabs = qt.QTabBar(self.widget)  # a QTabWidget would make every page as tall as the tallest
        self._tabs.objectName = "Tabs"
        ui["TabRow"].layout().addWidget(self._tabs)
        self._pages: list[Any] = []
        self._panels = [
            MeasurePanel(self._addTab(_("Measure"), "Measure"), logic, self._library),
            StudyPanel(self._addTab(_("Study"), "Study"), logic, self._library),
            PredictPanel(self._addTab(_("Predict"), "Predict"), logic),
        ]
        self._tabs.connect("currentChanged(int)", self._refreshSoon)
        self._wheels = PathField(ui, "WheelFolder")
        Activity(ui, "Packages", about=packages.folder).onClick("PackagesInstall", self._install, self._installed)
        self._observations: list[tuple[Any, int]] = []
        self._carryover = Carryover()
        self._isShown = False
        self._timer = qt.QTimer(self.widget)
        self._timer.setSingleShot(True)
        self._timer.connect("timeout()", self._refresh)
        self._sizeTimer = qt.QTimer(self.widget)
        self._sizeTimer.connect("timeout()", self._keepHeight)
        self._legends, self._results = legend.RoomKeeper(), views.ResultKeeper()
        self._sizeTimer.connect("timeout()", self._legends.check)
        self._sizeTimer.connect("timeout()", self._results.check)
        sharedQueue().listeners.append(self._onWork)
        self._refresh()

    def enter(self) -> None:
        Lookup.allowed = self._isShown = True
        self._sizeTimer.start(200)
        self._refresh()

    def exit(self) -> None:
        """Work goes on, but the controls rest: in the Segment Editor, each stroke would refresh them."""
        self._isShown = False
        self._sizeTimer.stop()

    def cleanup(self) -> None:
        self.exit()
        self._observe([])
        self._carryover.stop()
        self._timer.stop()
        sharedQueue().listeners.clear()
        sharedQueue().shutDown()

    def _addTab(self, title: str, file: str) -> Ui:
        self._tabs.addTab(title)
        self._pages.append(self._ui[f"{file}Page"])
        return self._ui.part(f"{file}Page", file)

    def _keepHeight(self) -> None:
        """Once a module has been left and entered again, Slicer no longer sees its wrapped text grow, and cuts it."""
        self._strut.minimumHeight = max(0, self._ui.widget.heightForWidth(self._ui.widget.width))

    def _install(self) -> Job:
        return self._logic.installDependencies(self._wheels.value(), wait=False)

    def _installed(self, _folder: Any) -> str:
        return _("The packages are installed.")

    def _onWork(self) -> None:
        """An install changes nothing in the scene, wherever it was started."""
        if not sharedQueue().jobs:
            self._refreshSoon()

    def _refreshSoon(self, *_event: Any) -> None:
        """One refresh serves a burst of events, and comes after the node boxes have taken them in."""
        self._timer.start(0)

    def _refresh(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            self._timer.start(100)
            return
        self._observe(self._sources())
        self._results.check()
        if not self._isShown:
            if not settings.isFromLaterVersion():
                pairing.notePartners()
            return
        if settings.isFromLaterVersion():
            self._ui.say(
                "SetUpNote", _("A later version of this module saved this scene. Update the extension to use it.")
            )
            for page in self._pages:
                page.setVisible(False)
            return
        selection.followScene()
        self._library.update({})
        self._ui.refresh()
        self._warmUp.update({})
        self._ui.say("PackagesLocation", _("Folder: {folder}").format(folder=packages.folder()))
        setUp = _(
            "The first run offers to install the Python packages that this module needs. That takes a few minutes."
        )
        self._ui.say("SetUpNote", "" if packages.installed() else setUp)
        for index, page in enumerate(self._pages):
            page.setVisible(index == self._tabs.currentIndex)

    def _sources(self) -> list[tuple[Any, int]]:
        scene, segmentation = slicer.mrmlScene, slicer.vtkSegmentation
        sceneEvents = (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndImportEvent, scene.EndCloseEvent)
        sources = [(settings.parameterNode(), vtk.vtkCommand.ModifiedEvent), *((scene, each) for each in sceneEvents)]
        if node := selection.segmentation():
            segmentEvents = (segmentation.SegmentAdded, segmentation.SegmentRemoved, segmentation.SegmentModified)
            sources += [(node, each) for each in segmentEvents]
        moved = slicer.vtkMRMLTransformableNode.TransformModifiedEvent
        painted, filtered = segmentation.SourceRepresentationModified, slicer.vtkMRMLVolumeNode.ImageDataModifiedEvent
        sources += [(node, each) for node in segmentations() for each in (painted, moved)]
        edited = vtk.vtkCommand.ModifiedEvent  # all that a new spacing or `arrayFromVolumeModified` sends
        sources += [(node, each) for node in images() for each in (filtered, edited, moved)]
        return sources

    def _observe(self, sources: list[tuple[Any, int]]) -> None:
        for source, tag in self._observations:
            source.RemoveObserver(tag)
        self._observations = [(source, source.AddObserver(event, self._refreshSoon)) for source, event in sources]


def _withStrut(form: Any) -> tuple[Any, Any]:
    """The form in a row with a widget of no width. A least height on the form itself would replace its layout's."""
    row, strut = qt.QWidget(), qt.QWidget()
    strut.setFixedWidth(0)
    layout = qt.QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in (form, strut):
        layout.addWidget(widget)
    return row, strut
