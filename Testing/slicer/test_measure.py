"""The Measure panel and its console calls, with the real worker."""

import zipfile

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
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
    read_rows,
)


def latest():
    from EntropyRadiomicsSlicer.scene.results import Result

    return Result.latest("Measure")


def series_of(chart):
    return [chart.GetNthPlotSeriesNode(number) for number in range(chart.GetNumberOfPlotSeriesNodes())]


def test_two_clicks_give_a_table_and_a_chart_in_the_segments_colour_beside_the_images(user):
    user.click("LoadSample")
    user.run("MeasureRun")
    table, chart = columns(user.window.shown_table()), user.window.shown_chart()
    values = dict(zip(table["Feature"], table["Lesion"], strict=True))
    assert all(table["What it measures"])
    assert len(series_of(chart)) == 5
    for series in series_of(chart):
        expected = [float(values[f"original_entropy_{series.GetName()}_s{scale}"]) for scale in range(1, 6)]
        assert columns(series.GetTableNode())[series.GetYColumnName()] == pytest.approx(expected, rel=1e-5)
        assert series.GetColor() == pytest.approx((0.84, 0.37, 0))
    arrangement = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode").GetViewArrangement()
    assert arrangement == slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotTableView


def test_the_table_leads_with_what_a_clinician_reads_and_the_rest_can_be_filtered(user, phantom):
    phantom[1].GetSegmentation().GetNthSegment(0).SetColor(1, 1, 0.8)
    user.run("MeasureRun")
    table = columns(user.window.shown_table())
    assert table["Measurement"][:4] == ["Volume", "Largest diameter", "Mean intensity", "Sample entropy 2D, scale 1"]
    assert table["Feature"][:2] == ["original_shape_VoxelVolume", "original_shape_Maximum3DDiameter"]
    assert len(set(table["Measurement"])) == len(table["Feature"])
    assert max(series_of(user.window.shown_chart())[0].GetColor()) < 0.6, "a pale colour is darkened"

    user.type("MeasureFilter", "GLCM joint")
    found, values = columns(user.window.shown_table()), dict(zip(table["Feature"], table["Lesion"], strict=True))
    assert found["Measurement"][1:4] == [
        "GLCM: joint energy",
        "GLCM: joint entropy",
        "GLCM: joint average (outer ring 8 mm)",
    ]
    assert len(found["Measurement"]) == 9
    assert found["Lesion"] == [values[name] for name in found["Feature"]]
    user.type("MeasureFilter", "")
    assert columns(user.window.shown_table()) == table


def test_panel_console_and_command_line_agree_on_a_layered_segmentation(user, logic, layered, tmp_path):
    command_line("extract", tmp_path / "image.nrrd", tmp_path / "layers.seg.nrrd", "-o", tmp_path / "cli.csv")
    user.run("MeasureRun")
    user.run("MeasureExport", path=tmp_path / "panel")
    expected = features_of_file(tmp_path / "panel.csv")
    assert_identical(features_of_file(tmp_path / "cli.csv"), expected)
    tableNode = logic.extract(*layered)
    assert_identical(features_of_node(tableNode), expected)
    assert columns(tableNode)["segment"] == [row["segment"] for row in read_rows(tmp_path / "cli.csv")]


@pytest.mark.parametrize(
    ("image", "mask", "protocol"),
    [
        ("pictures/P001.png", "pictures/P001_mask.png", "nsclc-mri"),
        ("pet.nii.gz", "pet_mask.nii.gz", "pet"),
        ("pet.nii.gz", "pet_mask.nii.gz", "ibsi"),
        pytest.param("left.nrrd", "left_mask.nrrd", "mri", id="left-handed"),
    ],
)
def test_presets_give_the_command_lines_values(user, scans, tmp_path, image, mask, protocol):
    command_line("extract", scans / image, scans / mask, "--protocol", protocol, "-o", tmp_path / "cli.csv")
    load_mask(scans / mask, mrml.load_volume(scans / image))
    user.choose("MeasureProtocol", protocol)
    user.run("MeasureRun")
    assert_identical(features_of_node(latest().valuesNode), features_of_file(tmp_path / "cli.csv"))


def test_several_volumes_a_protocol_file_and_rings(user, phantom, tmp_path):
    doubled = slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, phantom[0], "Doubled")
    slicer.util.arrayFromVolume(doubled)[:] *= 2
    (tmp_path / "mine.yaml").write_text("entropy: {scales: 2}")
    user.click("MeasureAddVolume")
    user.run("MeasureRun")
    assert "Choose a volume in each row" in user.read("MeasureError")

    user.choose("MeasureVolume2", "Doubled")
    user.type("Volume1Name", "t1")
    user.choose("MeasureProtocol", "From a file…")
    user.click("MeasureProtocolFileFile", path=tmp_path / "mine.yaml")
    user.unfold("MeasureAdvanced")
    user.click("MeasureOwnRings")
    user.type("MeasureOuterRing", "2")
    user.run("MeasureRun", answer=QMessageBox.Yes)
    values = features_of_node(latest().valuesNode)
    mean = "outer2mm_original_firstorder_Mean"
    assert values[f"Doubled_{mean}"][0] == pytest.approx(2 * values[f"t1_{mean}"][0])
    assert not any("inner" in name or name.endswith("_s3") for name in values)
    assert user.choices("MeasureChart") == ["Entropy by scale (t1)", "Entropy by scale (Doubled)"]


def test_only_ticked_segments_are_measured_and_equal_names_stay_apart(user, phantom):
    name = 'Läsion "1"; <b>=2'
    for box in (np.s_[2:8, 5:25, 5:25], np.s_[2:8, 10:35, 10:35]):
        phantom[1].GetSegmentation().GetSegment(add_segment(phantom[1], phantom[0], name, box)).SetColor(0, 0.5, 0)
    user.toggle("MeasureSegments", "Lesion")
    user.run("MeasureRun")
    table = columns(latest().valuesNode)
    assert table["segment"] == [name, f"{name} (2)"]
    assert table["diagnostics_voxels"] == [6 * 20 * 20, 6 * 25 * 25]
    assert len({series.GetColor() for series in series_of(user.window.shown_chart())}) == 2, "so do equal colours"


def test_missing_values_and_an_empty_segment_are_explained(user, phantom):
    add_segment(phantom[1], phantom[0], "Speck", np.s_[5:6, 30:34, 30:34])
    phantom[1].GetSegmentation().AddEmptySegment("", "Later")
    user.run("MeasureRun")
    table = columns(user.window.shown_table())
    reasons = [why for value, why in zip(table["Speck"], table["Why missing or estimated"], strict=True) if not value]
    assert reasons and all(reasons)
    assert "Segment “Later” is empty" in user.read("MeasureWarnings")
    assert "missing: " in user.read("MeasureWarnings")


def test_bad_input_gets_a_message_in_the_panel_and_an_error_in_the_console(user, logic, tmp_path):
    user.run("MeasureRun")
    assert user.read("MeasureError") == "Choose a volume."
    user.click("LoadSample")
    (tmp_path / "typo.yaml").write_text("entropy: {scalse: 2}")
    user.choose("MeasureProtocol", "From a file…")
    user.type("MeasureProtocolFile", f'"{tmp_path / "typo.yaml"}"')
    user.run("MeasureRun")
    assert "scalse" in user.read("MeasureError")
    with pytest.raises(RuntimeError, match=r"no segment “Tumour”\. The segments are: Lesion"):
        logic.extract(slicer.util.getNode("Phantom"), slicer.util.getNode("Phantom segmentation"), segments=["Tumour"])


def test_settings_and_exact_results_survive_saving_and_reopening(user, phantom, tmp_path):
    add_segment(phantom[1], phantom[0], 'Fleck "ü"; 5% & <x>', np.s_[5:6, 30:34, 30:34])
    add_segment(phantom[1], phantom[0], "Unwanted", np.s_[2:8, 5:25, 5:25])
    user.toggle("MeasureSegments", "Unwanted")
    user.choose("MeasureProtocol", "mri")
    user.run("MeasureRun")
    values, shown, warnings = (
        features_of_node(latest().valuesNode),
        columns(latest().tables["Features"]),
        user.read("MeasureWarnings"),
    )
    charts = user.choices("MeasureChart")

    mrml.save_and_reopen(tmp_path / "scene.mrb")
    assert user.find("MeasureProtocol").currentText() == "mri"
    assert (user.read("MeasureWarnings"), user.choices("MeasureChart")) == (warnings, charts)
    assert list(columns(latest().tables["Features"]).values()) == list(shown.values())
    reopened = features_of_node(latest().valuesNode)
    assert np.isnan(list(values.values())).any()
    assert np.allclose(list(reopened.values()), list(values.values()), rtol=1e-5, atol=0, equal_nan=True)
    user.run("MeasureExport", path=tmp_path / "exact.csv")
    assert_identical(features_of_file(tmp_path / "exact.csv"), values)
    assert (tmp_path / "exact.protocol.yaml").is_file()
    user.run("MeasureExport", path=tmp_path / "exact.xlsx")
    assert repr(values["original_firstorder_Mean"][0]).encode() in zipfile.ZipFile(tmp_path / "exact.xlsx").read(
        "xl/worksheets/sheet1.xml"
    )
    user.run("MeasureRun")
    assert_identical(features_of_node(latest().valuesNode), values)


def test_a_map_is_the_command_lines_and_lies_over_the_lesion_in_colour_with_a_legend(user, phantom, tmp_path):
    from EntropyRadiomicsSlicer.locations import RESOURCES

    files = [RESOURCES / "SampleData" / f"EntropyPhantom{suffix}" for suffix in (".nrrd", ".seg.nrrd")]
    command_line("map", *files, "--feature", "glcm_Contrast", "--radius", 2, "-o", tmp_path / "map.nrrd")
    user.wait()
    user.unfold("MapSection")
    user.choose("MapFeature", "glcm_Contrast")
    user.type("MapRadius", "2")
    user.run("MapRun")
    mrml.save_and_reopen(tmp_path / "scene.mrb")

    composite = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")
    mapNode = slicer.mrmlScene.GetNodeByID(composite.GetForegroundVolumeID())
    values = slicer.util.arrayFromVolume(mapNode)
    assert np.array_equal(values, sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "map.nrrd")), equal_nan=True)
    assert slicer.vtkSlicerColorLogic.GetColorLegendDisplayNode(mapNode).GetTitleText() == "glcm_Contrast"
    display = slicer.vtkMRMLScalarVolumeDisplayNode()  # a slice view, too, draws with a copy
    display.SetScene(slicer.mrmlScene)
    display.CopyContent(mapNode.GetDisplayNode())
    display.SetInputImageDataConnection(mapNode.GetImageDataConnection())
    source = display.GetOutputImageDataConnection().GetProducer()
    source.Update()
    colours = np.asarray(source.GetOutputDataObject(0).GetPointData().GetScalars()).reshape(*values.shape, 4)
    assert np.array_equal(colours[..., 3] > 0, np.isfinite(values))
    assert colours[values == np.nanmax(values)][0][:3] == pytest.approx((252, 232, 36), abs=3)


@pytest.mark.parametrize(("width", "edges"), [(80, [0, 370]), (20, [-750, 1250]), (400, [200, 300])])
def test_an_image_that_fills_its_view_makes_room_for_the_legend_unless_it_is_zoomed_in(phantom, width, edges):
    from EntropyRadiomicsSlicer.scene import legend, nodes

    def edges_in_pixels():
        sides = [[0.5, -79.5], [0, 0], [20, 20], [1, 1]]
        return np.linalg.solve(slicer.util.arrayFromVTKMatrix(view.GetXYToRAS()), sides)[0]

    mapNode = slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, phantom[0], "Map")
    mapNode.SetNodeReferenceID(nodes.MAP_SOURCE, phantom[0].GetID())
    slicer.util.setSliceViewerLayers(background=phantom[0], foreground=mapNode)
    view, keeper = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceNode"), legend.RoomKeeper()
    view.SetOrientationToAxial()
    view.SetDimensions(500, 500, 1)
    view.SetFieldOfView(width, width, 2)
    view.SetXYZOrigin(0, 0, 0)
    view.JumpSliceByCentering(-39.5, -39.5, 20)
    legend.makeRoom()
    keeper.check()
    assert edges_in_pixels() == pytest.approx(edges, abs=0.01)

    view.SetDimensions(100, 500, 1)  # as another layout does
    view.SetFieldOfView(view.GetFieldOfView()[0] / 5, *view.GetFieldOfView()[1:])
    keeper.check()
    assert edges_in_pixels() == pytest.approx([-950, 1050] if width == 20 else [0, 74], abs=0.01)
    assert legend._wrapped("gldm_LargeDependenceEmphasis") == "gldm_Large\nDependence\nEmphasis"


def test_a_filtered_image_is_measured_and_mapped_as_on_the_command_line(user, phantom, tmp_path):
    from EntropyRadiomicsSlicer.locations import RESOURCES

    files = [RESOURCES / "SampleData" / f"EntropyPhantom{suffix}" for suffix in (".nrrd", ".seg.nrrd")]
    protocol, column = tmp_path / "mine.yaml", "laws-L5E5-max-energy-7_glcm_Contrast"
    protocol.write_text("filters: {types: [laws]}")
    command_line("map", *files, "--feature", column, "--protocol", protocol, "-o", tmp_path / "map.nrrd")
    user.choose("MeasureProtocol", "From a file…")
    user.click("MeasureProtocolFileFile", path=protocol)
    user.run("MeasureRun")
    assert float(columns(latest().valuesNode)[column][0]) > 0

    user.unfold("MapSection")
    user.choose("MapFeature", "glcm_Contrast")
    user.type("MapImageType", "laws-L5E5-max-energy-7")
    user.run("MapRun")
    composite = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")
    values = slicer.util.arrayFromVolume(slicer.mrmlScene.GetNodeByID(composite.GetForegroundVolumeID()))
    assert np.array_equal(values, sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "map.nrrd")), equal_nan=True)


def test_a_reopened_scene_keeps_a_volume_that_the_segments_were_not_drawn_on(user, phantom, tmp_path):
    slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, phantom[0], "Second sequence")
    phantom[1].SetReferenceImageGeometryParameterFromVolumeNode(phantom[0])
    user.choose("MeasureVolume", "Second sequence")
    mrml.save_and_reopen(tmp_path / "scene.mrb")
    user.run("MeasureRun", answer=QMessageBox.Yes)
    assert "in “Second sequence”" in user.read("MeasureSummary")


def test_exact_results_survive_two_bundles_and_then_a_plain_scene_file(user, logic, phantom, tmp_path):
    values = features_of_node(logic.extract(*phantom))
    for name in ("first.mrb", "second.mrb"):
        mrml.save_and_reopen(tmp_path / name)
    mrml.save_scene_file_and_reopen(tmp_path / "third.mrml")
    user.run("MeasureExport", path=tmp_path / "exact.csv")
    assert_identical(features_of_file(tmp_path / "exact.csv"), values)
