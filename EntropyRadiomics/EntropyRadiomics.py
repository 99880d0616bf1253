"""The entry file that Slicer loads. The work is in the package beside it."""

import sys
from typing import Any

import qt
import slicer
from EntropyRadiomicsSlicer import sample, selftest
from EntropyRadiomicsSlicer.locations import RESOURCES
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.process.folders import removeAbandonedFolders
from EntropyRadiomicsSlicer.scene import plotviews, strokes, views
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)


class EntropyRadiomics(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Entropy Radiomics")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Quantification")]
        parent.dependencies = ["Segmentations", "Tables", "Plots", "Colors", "Texts", "SampleData"]
        parent.contributors = [_("The EntropyRadiomics contributors")]
        parent.icon = qt.QIcon(str(RESOURCES / "Icons" / "EntropyRadiomics.png"))
        parent.helpText = _(
            "<b>Measure</b> gives the radiomic features and multiscale entropies of segmented lesions, and maps them. "
            "<b>Study</b> trains a classifier on a cohort and tests it on patients that it has not seen. "
            "<b>Predict</b> scores a new lesion with a study's model. For research use only."
        )
        parent.acknowledgementText = _("The features follow the definitions of PyRadiomics and EntropyHub.")
        slicer.app.connect("startupCompleted()", sample.register)
        slicer.app.connect("startupCompleted()", removeAbandonedFolders)
        slicer.app.connect("startupCompleted()", views.registerLayout)
        slicer.app.connect("startupCompleted()", plotviews.start)
        slicer.app.connect("startupCompleted()", strokes.start)


class EntropyRadiomicsLogic(ScriptedLoadableModuleLogic, Logic):
    """See `EntropyRadiomicsSlicer.logic.Logic`."""


class EntropyRadiomicsWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from EntropyRadiomicsSlicer.panels.module import ModulePanel

        super().setup()
        plotviews.start()
        strokes.start()
        self.logic = EntropyRadiomicsLogic()
        self.panel = ModulePanel(self.logic)
        self.layout.addWidget(self.panel.widget)
        self.layout.addStretch(1)
        if self.parent.isEntered:  # as after a reload
            self.enter()

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()
        plotviews.stop()
        strokes.stop()

    def onReload(self) -> None:
        """Slicer reloads only this file, so make it import the package afresh."""
        for name in [name for name in sys.modules if name.partition(".")[0] == "EntropyRadiomicsSlicer"]:
            del sys.modules[name]
        super().onReload()


class EntropyRadiomicsTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear()

    def test_measuring(self) -> None:
        self.delayDisplay("Measuring and mapping the sample case")
        selftest.checkMeasuring(self, EntropyRadiomicsLogic())

    def test_studying(self) -> None:
        self.delayDisplay("Running a study of phantoms")
        selftest.checkStudying(self, EntropyRadiomicsLogic())
