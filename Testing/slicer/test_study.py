"""The Study and Predict panels and their console calls, on synthetic pictures, with the real worker."""

import json

import numpy as np
import pytest
import slicer
from PIL import Image
from PyQt5.QtGui import QDesktopServices
from PyQt5.QtWidgets import QMessageBox

from Testing.host import mrml
from Testing.slicer.support import (
    add_segment,
    assert_identical,
    columns,
    command_line,
    features_of_file,
    features_of_node,
    load_mask,
    picture_cohort,
    read_rows,
    write_rows,
)


def quick_protocol():
    from EntropyRadiomicsSlicer.selftest import QUICK_PROTOCOL

    return QUICK_PROTOCOL


def open_cohort(user, path):
    user.open_tab("Study")
    user.click("StudySourceFile", path=path)
    user.wait()


def test_a_study_with_every_option_then_a_prediction(user, logic, cohort, scans, tmp_path, monkeypatch):
    rows = read_rows(cohort)
    external = picture_cohort(scans, tmp_path / "external.csv", slice(8, 12))
    everyone = rows + read_rows(external)
    write_rows(tmp_path / "clinic.csv", [{"patient": row["patient"], "years": row["age"]} for row in everyone])
    open_cohort(user, cohort)
    user.run("StudyRun")
    assert "Choose the label" in user.read("StudyError")

    user.choose("StudyLabel", "diagnosis")
    user.unfold("StudyAdvanced")
    user.click("StudyLabelsFile", path=tmp_path / "clinic.csv")
    user.wait()
    user.toggle("StudyCovariates", "years")
    user.choose("StudySite", "site")
    user.click("StudyExternalFile", path=external)
    user.type("StudyJobs", "1")
    (tmp_path / "quick.json").write_text(json.dumps(quick_protocol()))
    user.choose("StudyProtocol", "From a file…")
    user.click("StudyProtocolFileFile", path=tmp_path / "quick.json")
    user.run("StudyRun")
    folder = tmp_path / "cohort-study-1"
    assert not user.read("StudyError")
    check_results(user, folder)

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    user.click("StudyReport")
    assert opened == [str(folder / "report.html")]

    names = [node.GetName() for node in slicer.util.getNodesByClass("vtkMRMLTableNode")]
    assert len(names) == 3 and all(name.startswith("Study of diagnosis - ") for name in names), "only those looked at"
    mrml.save_and_reopen(tmp_path / "scene.mrb")
    check_results(user, folder)
    check_plot_view(user)
    check_prediction(user, logic, folder / "model.ermodel", read_rows(external)[0], tmp_path)


def check_results(user, folder):
    results = json.loads((folder / "results.json").read_text())
    assert f"{results['auc']['value']:.2f}" in user.read("StudySummary")
    user.choose("StudyTable", "Metrics")
    assert "Covariates alone" in columns(user.window.shown_table())["Model"]
    user.choose("StudyTable", "Confusion matrix")
    counts = np.array(list(columns(user.window.shown_table()).values())[1:], int)
    assert counts.trace() / counts.sum() == pytest.approx(results["accuracy"]["value"])
    user.choose("StudyChart", "ROC curves")
    assert user.window.shown_chart().GetNumberOfPlotSeriesNodes() == 4
    assert {"ROC curves (external)", "Feature importance", "FuzzEn2D by class"} <= set(user.choices("StudyChart"))
    hierarchy = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(slicer.mrmlScene)
    for node in (user.window.shown_table(), user.window.shown_chart()):
        assert hierarchy.GetItemName(hierarchy.GetItemParent(hierarchy.GetItemByDataNode(node))) == "Study of diagnosis"


def check_plot_view(user):
    """Charts that nobody had looked at before the scene was saved."""
    chart = user.window.plot_view()
    user.choose("StudyTable", "Feature importance")
    user.choose("StudyChart", "Feature importance")
    user.look()
    ticks, features = chart.GetAxis(0).GetTickLabels(), next(iter(columns(user.window.shown_table()).values()))
    assert [ticks.GetValue(row) for row in range(3)] == features[:3]
    user.choose("StudyChart", "FuzzEn2D by class")
    user.look()
    assert not chart.GetLegend().GetInline()
    theirs = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLPlotChartNode")
    slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode").SetPlotChartNodeID(theirs.GetID())
    user.look()
    assert chart.GetLegend().GetInline()


def check_prediction(user, logic, model, case, tmp_path):
    volumeNode = mrml.load_volume(case["image"])
    segmentationNode = load_mask(case["mask"], volumeNode)
    user.open_tab("Predict")
    user.click("PredictModelFile", path=model)
    user.wait()
    assert "AUC" in user.read("PredictModelSummary") and "research use only" in user.read("PredictNotice")
    user.type(f"PredictCovariate{b'years'.hex()}", "61")
    user.run("PredictRun")
    assert "Probability of coarse" in columns(user.window.shown_table())
    user.choose("PredictTable", "Main contributions")
    assert len(columns(user.window.shown_table())["Predictor"]) == 3
    user.choose("PredictTable", "Among the classes")
    assert "coarse: middle (low to high third)" in columns(user.window.shown_table())
    user.run("PredictExport", path=tmp_path / "panel.csv")

    one = write_rows(tmp_path / "one.csv", [case | {"years": 61}])
    command_line("predict", model, one, "-o", tmp_path / "cli.csv")
    console = columns(logic.predict(model, volumeNode, segmentationNode, covariates={"years": 61}))
    for name in ("p_coarse", "p_fine", "p_medium"):
        assert [float(read_rows(tmp_path / file)[0][name]) for file in ("panel.csv", "cli.csv")] == console[name] * 2

    volumeNode.SetSpacing(9, 9, 1)
    segmentationNode.GetSegmentation().GetLayerDataObject(0).SetSpacing(9, 9, 1)
    user.run("PredictRun")
    assert "spacing" in user.read("PredictWarnings")
    assert str(model) not in user.read("PredictSubject")
    user.type("PredictModel", "")
    assert f"comes from {model}" in user.read("PredictSubject")


def test_the_console_studies_a_feature_table_and_validates_its_model(logic, cohort, scans, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tableNode = logic.extractCohort("cohort.csv", "features.csv", protocol=quick_protocol() | {"entropy": None}, jobs=1)
    assert_identical(features_of_node(tableNode), features_of_file(tmp_path / "features.csv"))
    result = logic.runStudy("features.csv", label="diagnosis", outputDirectory="out", jobs=1)
    assert len(columns(result.tables["Predictions"])["patient"]) == 24
    assert {"Patient flow", "Methods", "METRICS checklist"} <= set(result.tables)
    tableNode = logic.predict("out/model.ermodel", picture_cohort(scans, tmp_path / "new.csv", slice(8, 11)))
    assert len(columns(tableNode)["predicted"]) == 9
    assert "Confusion matrix" in logic.resultOf(tableNode).tables


def as_labels_1_and_2(mask, path):
    labels = (np.array(Image.open(mask)) > 0).astype(np.uint8)
    labels[int(np.nonzero(labels)[0].mean()) :] *= 2
    Image.fromarray(labels).save(path)
    return path


def test_a_model_of_two_sequences_asks_for_each_and_pools_a_patients_segments(user, logic, phantom, cohort, tmp_path):
    rows = [
        {
            "patient": row["patient"],
            "image_t1": row["image"],
            "image_t2": row["image"],
            "mask": as_labels_1_and_2(cohort.parent / row["mask"], tmp_path / f"mask{number}.png"),
            "class": row["diagnosis"],
        }
        for number, row in enumerate(read_rows(cohort)[:16])
    ]
    protocol = quick_protocol() | {"features": {"shape": "none", "shape2D": "none"}, "entropy": None}
    logic.runStudy(write_rows(cohort, rows), "class", tmp_path / "out", protocol=protocol, jobs=1)
    add_segment(phantom[1], phantom[0], "Second", np.s_[8:14, 12:30, 12:30])
    user.open_tab("Predict")
    user.click("PredictModelFile", path=tmp_path / "out" / "model.ermodel")
    user.wait()
    user.choose(f"PredictSequence{b't1'.hex()}", "Phantom")
    user.run("PredictRun")
    assert "which of these is the lesion: Lesion, Second" in user.read("PredictError")
    for at in range(2):
        phantom[1].GetSegmentation().GetNthSegment(at).SetName(str(at + 1))
    user.run("PredictRun")
    assert "t2 is missing" in user.read("PredictError")
    user.choose(f"PredictSequence{b't2'.hex()}", "Phantom")
    user.run("PredictRun")
    assert columns(user.window.shown_table())["Region"] == [
        "Phantom, 2 regions together",
        "Phantom, 1",
        "Phantom, 2",
    ]

    open_cohort(user, write_rows(tmp_path / "lacking.csv", [rows[0] | {"image_t2": ""}, rows[1]]))
    user.unfold("OpenCaseSection")
    user.choose("OpenCase", user.choices("OpenCase")[0])
    user.wait()
    user.open_tab("Predict")
    user.run("PredictRun")
    assert "t2 is missing" in user.read("PredictError"), "the last patient's t2 must not stand in"


def test_another_patients_segmentation_clears_the_last_patients_volumes_and_covariates(user, phantom):
    from EntropyRadiomicsSlicer import sample
    from EntropyRadiomicsSlicer.scene import selection, settings

    other, second_reader = sample.load(), (phantom[0], sample.load()[1])
    other[1].SetName("Next patient")
    second_reader[1].SetName("Second reader")
    for volumeNode, segmentationNode in (phantom, other, second_reader):
        segmentationNode.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, phantom[0], "T2")
    user.click("MeasureAddVolume")
    user.choose("MeasureVolume2", "T2")
    settings.setValue(selection.covariateKey("age"), "61")

    user.choose("MeasureSegmentation", "Second reader")
    assert len(selection.volumes()) == 2 and settings.value(selection.covariateKey("age")) == "61"
    user.choose("MeasureSegmentation", "Next patient")
    user.run("MeasureRun")
    assert "Choose a volume in each row" in user.read("MeasureError")
    assert not settings.value(selection.covariateKey("age"))

    user.click("MeasureRemoveVolume")
    settings.setValue(selection.covariateKey("age"), "48")
    user.choose("MeasureVolume", "T2")
    user.choose("MeasureSegmentation", "Second reader")
    assert not settings.value(selection.covariateKey("age")), "also where the volume is changed first"


def test_the_check_table_lists_a_bad_case_first(user, cohort):
    rows = read_rows(cohort)[:4]
    rows[2]["mask"] = "lost.png"
    open_cohort(user, write_rows(cohort, rows))
    user.run("StudyCheck")
    table = columns(user.window.shown_table())
    assert (table["Patient"][0], table["Status"][0]) == (rows[2]["patient"], "error")
    assert all(table["Grey levels"][1:]) and all(table["Usable scales"][1:])
    assert "lost.png" in user.read("StudyWarnings") and not user.read("StudySubject")
    user.type("StudySource", "")
    assert f"comes from {cohort}" in user.read("StudySubject")


def test_a_damaged_model_and_a_wrong_cohort_are_refused_in_words(user, tmp_path):
    (tmp_path / "model.ermodel").write_text("not a model")
    user.open_tab("Predict")
    user.click("PredictModelFile", path=tmp_path / "model.ermodel")
    user.wait()
    assert "model.ermodel" in user.read("PredictModelProblem")
    open_cohort(user, tmp_path / "absent.csv")
    assert "absent.csv" in user.read("StudySourceNote")


def test_choosing_a_dicom_case_loads_it_and_it_measures_as_in_its_cohort(user, logic, scans, tmp_path):
    row = {"patient": "007", "image": scans / "pet", "mask": scans / "RS.dcm", "segment": "GTV_Mass"}
    open_cohort(user, write_rows(tmp_path / "cohort.csv", [row]))
    user.unfold("OpenCaseSection")
    user.choose("OpenCase", "007 · GTV_Mass · pet")
    user.wait()
    composite = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")
    assert slicer.mrmlScene.GetNodeByID(composite.GetBackgroundVolumeID()).GetName() == "007"
    user.open_tab("Measure")
    user.run("MeasureRun")
    user.run("MeasureExport", path=tmp_path / "panel.csv")
    expected = features_of_node(logic.extractCohort(tmp_path / "cohort.csv", tmp_path / "batch.csv"))
    assert_identical(features_of_file(tmp_path / "panel.csv"), expected)
    assert read_rows(tmp_path / "panel.csv")[0]["diagnostics_modality"] == "PT"


def test_sequences_on_different_grids_with_their_own_masks_measure_as_in_their_cohort(logic, scans, tmp_path):
    row = {"patient": "P2"}
    for name in ("pet", "t1"):
        row[f"image_{name}"] = scans / f"{name}.nii.gz"
        row[f"mask_{name}"] = scans / f"{name}_mask.nii.gz"
    cohort = write_rows(tmp_path / "cohort.csv", [row])
    case = logic.loadCase(cohort, "P2")
    expected = features_of_node(logic.extractCohort(cohort, tmp_path / "features.csv"))
    assert_identical(features_of_node(logic.extract(case.volumes, case.segmentations)), expected)


def test_a_cohort_grows_from_the_scene(user, logic, phantom, tmp_path):
    def add(patient, label, **choices):
        user.type("AddCasePatient", patient)
        user.type("AddCaseLabel", label)
        user.run("AddCaseRun", **choices)

    user.open_tab("Study")
    user.unfold("AddCaseSection")
    add("007", "benign", path=tmp_path / "growing")
    add("../07 é", "=malignant", answer=QMessageBox.No)
    assert "in a cohort as patient 007" in user.read("AddCaseError"), "the last patient's case is still the chosen one"
    add("../07 é", "=malignant", answer=QMessageBox.Yes)
    assert user.read("AddCaseStatus") == "Added “Phantom segmentation” as patient ../07 é. Patients in the cohort: 2."
    add("007", "malignant", answer=QMessageBox.Yes)
    assert "already in the cohort" in user.read("AddCaseError")
    user.click("AddCaseReplace")
    add("007", "malignant", answer=QMessageBox.Yes)

    table = logic.extractCohort(tmp_path / "growing.csv", tmp_path / "features.csv", jobs=1)
    assert (columns(table)["patient"], columns(table)["label"]) == (["../07 é", "007"], ["=malignant", "malignant"])
    direct = features_of_node(logic.extract(*phantom))
    assert_identical(features_of_node(table), {name: cells * 2 for name, cells in direct.items()})
    assert len(user.choices("OpenCase")) == 2


def test_a_case_that_does_not_fit_the_cohort_changes_nothing(logic, phantom, tmp_path):
    table = write_rows(tmp_path / "cohort.csv", [{"patient": "1", "image_t1": "a.nrrd", "mask": "b.nrrd"}])
    before = table.read_bytes()
    for path, patient, message in (
        (table, "2", "needs the columns patient, image"),
        (table, " ", "ID is empty"),
        (tmp_path / "cohort.xlsx", "2", "Save it as CSV"),
    ):
        with pytest.raises(RuntimeError, match=message):
            logic.addCaseToCohort(path, *phantom, patient=patient, columns={"label": "a"})
    assert list(tmp_path.iterdir()) == [table] and table.read_bytes() == before
