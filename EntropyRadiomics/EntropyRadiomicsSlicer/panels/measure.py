"""The Measure panel: the features of the scene's lesions, and maps of one feature."""

from __future__ import annotations

from typing import Any

from EntropyRadiomicsSlicer import sample
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField, TextField
from EntropyRadiomicsSlicer.panels.form import Form, Note, addButton
from EntropyRadiomicsSlicer.panels.lesion import LesionPicker
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.protocol import ProtocolPicker
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.scene import pairing, selection, views

FIRST_MAP_FEATURE = "entropy_FuzzEn2D_s1"


class MeasurePanel:
    def __init__(self, form: Form, logic: Logic, library: Lookup) -> None:
        self._logic, self._library = logic, library
        self._welcome = form.group()
        Note(self._welcome, "MeasureWelcome").show(
            _("Load an image and outline the lesion in the Segment Editor, or try the module on a phantom.")
        )
        toolTip = _("Load a synthetic lesion and its segmentation.")
        addButton(self._welcome.row(), _("Load the sample case"), "LoadSample", toolTip, self._loadSample)
        self._lesion = LesionPicker(form, "Measure")
        self._protocol = ProtocolPicker(form, "Measure", library)
        self._protocol.addRings(form.section(_("Advanced"), "MeasureAdvanced"))
        activity = Activity(form, "Measure", isMain=True)
        outcome = OutcomeView(form, "Measure", logic)
        toolTip = _("Measure each ticked segment, and show a table and a chart.")
        activity.addButton(_("Measure"), "MeasureRun", toolTip, self._startMeasuring, outcome.showLatest)
        self._addMapSection(form.section(_("Map a feature over the lesion"), "MapSection"))
        form.onRefresh(self._refresh)

    def _addMapSection(self, form: Form) -> None:
        toolTip = _("The feature to measure in a small window around each voxel of the lesion.")
        self._feature = ChoiceField(form, _("Feature:"), "MapFeature", toolTip, self._mapFeatures)
        self._formula = Note(form, "MapFormula")
        toolTip = _("A filtered image of the protocol, as its columns name it, such as wavelet-LH or mean-size-5-2D.")
        self._imageType = TextField(form, _("Image type:"), "MapImageType", toolTip, "original")
        toolTip = _("How far the window reaches from its centre. A larger window gives a smoother map.")
        self._radius = NumberField(
            form, _("Window radius:"), "MapRadius", toolTip, most=16, zero=_("Automatic"), suffix=_(" voxels")
        )
        toolTip = _("Show the feature in colour over the first volume.")
        Activity(form, "Map").addButton(_("Make the map"), "MapRun", toolTip, self._startMapping, self._showMap)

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
        self._welcome.widget.setVisible(not pairing.images())
        formulas = self._library.answer.get("map_features", {})
        self._feature.explain(formulas)
        self._formula.show(formulas.get(self._feature.value(), ""))
