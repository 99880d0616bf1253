import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.extraction.inspect import inspect_case
from EntropyRadiomicsLib.protocol import load_protocol
from Testing.unit.io.samples import save
from Testing.unit.pipeline.lesions import PLAIN, assert_same, lesion, picture, rows, single, starting, values


def result(case, **changes):
    return extract_case(case, load_protocol(PLAIN, changes))[0]


def finer(volume):
    """The same image with each voxel cut into four within its slice."""
    z, y, x = volume.spacing
    origin = np.add(volume.origin, (-x / 4, -y / 4, 0)).tolist()
    return Volume(volume.array.repeat(2, 1).repeat(2, 2), (z, y / 2, x / 2), tuple(origin))


def test_diagnostics_describe_the_region_and_its_image():
    image, mask = lesion()
    (row,) = rows(replace(image, modality="MR"), mask, entropy=None)
    assert row.identity == {"segment": "1"}
    outside = image.array[mask.array == 0]
    assert starting(row.diagnostics, "diagnostics_") == {
        "voxels": mask.array.sum(),
        "size": pytest.approx(mask.array.sum() * 2.5 * 0.8 * 0.8),
        "spacing_x": 0.8,
        "spacing_y": 0.8,
        "spacing_z": 2.5,
        "levels": len(np.flatnonzero(np.histogram(image.array[mask.array > 0], 32)[0])),
        "modality": "MR",
        "unit": "",
        "intensity_scale": pytest.approx(np.median(outside) - np.percentile(outside, 1), rel=0.1),
        "intensity_offset": pytest.approx(np.percentile(outside, 1), rel=0.1),
        "picture_size": pytest.approx(np.nan, nan_ok=True),
    }


def test_each_segment_has_a_row_and_a_bad_one_stops_no_other():
    image, mask = lesion()
    mask.array[:, 20:] *= 2
    mask.array[0, 0, :2] = 5
    found = result(single(image, mask))
    assert [row.identity["segment"] for row in found.rows] == ["1", "2"]
    assert_same(found.rows[1].measurements.values, values(image, mask.with_array(mask.array == 2), PLAIN))
    assert [failure[:34] for failure in found.failures] == ["segment 5: the region is too small"]


def test_a_slices_row_is_that_of_the_slice_as_a_picture():
    image, mask = lesion()
    row = next(row for row in rows(image, mask, "nsclc-mri") if row.identity["slice"] == "6")
    alone = [volume.with_array(volume.array[6:7]) for volume in (image, mask)]
    assert_same(row.measurements.values, values(*alone, "nsclc-mri"))
    assert row.diagnostics["diagnostics_size"] == pytest.approx(mask.array[6].sum() * 0.8**2)


def test_slices_that_are_too_small_are_noted_and_are_no_failure():
    image, mask = lesion()
    mask.array[0, 9, 9:11] = 1
    found = result(single(image, mask), regions={"rows": "slice"})
    assert not found.failures
    assert "0" not in [row.identity["slice"] for row in found.rows]
    assert any("have no row: 0" in warning for warning in found.rows[0].measurements.warnings)
    with pytest.raises(InputError, match="no slice is large enough"):
        result(single(image, mask), regions={"rows": "slice", "minimum_voxels": 5000})


def test_the_largest_slice_gives_one_row():
    image, mask = lesion()
    (row,) = rows(image, mask, PLAIN, regions={"rows": "largest_slice"})
    assert row.identity["slice"] == str(mask.array.sum(axis=(1, 2)).argmax())


def test_a_lesion_of_one_slice_has_the_columns_of_any_other():
    image, mask = lesion()
    expected = list(values(image, mask))
    mask.array[:6], mask.array[7:] = 0, 0
    assert list(values(image, mask)) == expected


def test_one_mask_serves_sequences_on_different_grids():
    (t1, mask), t2 = lesion(), lesion(1)[0]
    (row,) = result(Case("P1", {"t1": t1, "t2": finer(t2)}, {"": mask})).rows
    assert_same(starting(row.measurements.values, "t1_"), values(t1, mask, PLAIN))
    assert_same(starting(row.measurements.values, "t2_"), values(finer(t2), finer(mask), PLAIN))
    assert row.diagnostics["diagnostics_t2_voxels"] == 4 * row.diagnostics["diagnostics_t1_voxels"]


def test_slices_of_another_grid_are_read_in_patient_space():
    (t1, mask), t2 = lesion(), lesion(1)[0]
    shifted = finer(t2).crop(np.s_[1:, 4:, 2:])
    found = result(Case("P1", {"t1": t1, "t2": shifted}, {"": mask}), regions={"rows": "slice"}).rows
    for row, expected in zip(found, rows(t2, mask, PLAIN, regions={"rows": "slice"}), strict=True):
        assert_same(starting(row.measurements.values, "t2_"), expected.measurements.values)


def test_a_missing_sequence_is_undefined_with_the_reason_and_no_failure():
    image, mask = lesion()
    found = result(Case("P1", {"adc": None, "t1": image}, {"": mask}))
    whole = result(Case("P1", {"adc": image, "t1": image}, {"": mask})).rows[0]
    (row,) = found.rows
    assert not found.failures
    assert (list(row.measurements.values), list(row.diagnostics)) == (
        list(whole.measurements.values),
        list(whole.diagnostics),
    )
    assert np.isnan(list(starting(row.measurements.values, "adc_").values())).all()
    assert set(starting(row.measurements.reasons, "adc_").values()) == {"the case has no adc image"}


def test_an_unreadable_sequence_is_a_failure_beside_the_row(tmp_path):
    image, mask = lesion()
    found = result(Case("P1", {"t1": image, "adc": tmp_path / "gone.nrrd"}, {"": mask}))
    assert len(found.rows) == len(found.failures) == 1
    assert found.failures[0].startswith("sequence adc: ")
    assert "gone.nrrd" in found.rows[0].measurements.reasons["adc_original_firstorder_Mean"]


def test_a_sequence_never_borrows_anothers_mask():
    image, mask = lesion()
    (failure,) = result(Case("P1", {"t1": image, "t2": image}, {"t1": mask})).failures
    assert "mask_t2" in failure


def test_a_segment_that_one_sequences_mask_lacks_is_undefined_there():
    image, mask = lesion()
    split = mask.with_array(mask.array * np.where(np.arange(37) < 18, 1, 2).astype(np.uint8))
    other = mask.with_array(np.where(split.array == 1, 3, split.array))
    found = result(Case("P1", {"t1": image, "t2": image}, {"t1": split, "t2": other})).rows
    assert [row.identity["segment"] for row in found] == ["1", "2", "3"]
    assert "absent from the t2 mask" in found[0].measurements.reasons["t2_original_firstorder_Mean"]
    assert not found[1].measurements.reasons


def test_a_case_with_no_image_is_refused():
    with pytest.raises(InputError, match="no image"):
        result(Case("P1", {"t1": None, "t2": None}))


def test_real_pet_and_mri_on_their_own_grids_share_a_row(data):
    folder = data / "sarcoma_pet_mr" / "STS_003"
    images, masks = ({name: folder / f"{name}{end}.nii.gz" for name in ("pet", "t1")} for end in ("", "_mask"))
    (row,) = extract_case(Case("P1", images, masks), load_protocol("default", {"entropy": None}))[0].rows
    assert not row.measurements.reasons
    assert row.diagnostics["diagnostics_pet_size"] == pytest.approx(row.diagnostics["diagnostics_t1_size"], rel=0.5)


def test_threads_change_no_value():
    pair = lesion(shape=(24, 44, 44))
    with thread_limit(1):
        expected = values(*pair, "nsclc-ct")
    with thread_limit(4):
        assert_same(values(*pair, "nsclc-ct"), expected, rel=0)


@pytest.mark.parametrize("protocol", ["default", "mri", "ct"])
def test_a_small_lesion_costs_no_copy_of_a_large_volume(protocol):
    small, mask = lesion(dtype=np.int16)
    image, mask = (volume.with_array(np.pad(volume.array, ((0, 200), (0, 300), (0, 300)))) for volume in (small, mask))
    mask = mask.with_array(mask.array.astype(bool))
    values(image, mask, protocol)
    tracemalloc.start()
    values(image, mask, protocol)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.array.nbytes / 2


def test_check_reports_the_figures_that_extraction_finds():
    case, protocol = single(*lesion(shape=(1, 90, 90), spacing=(1, 0.8, 0.8))), load_protocol()
    (line,) = inspect_case(case, protocol)
    found = starting(extract_case(case, protocol)[0].rows[0].diagnostics, "diagnostics_")
    assert (line["status"], line["message"], line["spacing"], line["usable_scales"]) == ("ok", "", "0.8 × 0.8", 5)
    assert (line["voxels"], line["size"], line["grey_levels"]) == (found["voxels"], found["size"], found["levels"])


def test_check_names_each_problem_and_raises_none(tmp_path):
    image, mask = picture()
    holed = image.with_array(np.where(np.arange(58) == 27, np.nan, image.array))
    images = {"dim": image.with_array(image.array / 1000), "holed": holed, "none": None, "gone": tmp_path / "x.nrrd"}
    lines = inspect_case(Case("P1", images, {"": mask}), load_protocol(PLAIN))
    assert [line["status"] for line in lines] == ["warning", "error", "warning", "error"]
    for line, words in zip(lines, ["1 grey level", "NaN", "no none image", "x.nrrd"], strict=True):
        assert words in line["message"]


def test_check_warns_of_a_lesion_too_small_for_the_coarse_scales():
    (line,) = inspect_case(single(*lesion(shape=(1, 40, 40), spacing=(1, 1, 1), fill=0.2)), load_protocol())
    assert line["status"] == "warning"
    assert f"only {line['usable_scales']} of the 5 entropy scales" in line["message"]


def test_a_mask_file_that_two_sequences_name_is_shared(tmp_path):
    (fine, mask), coarse = lesion(), lesion(shape=(14, 20, 19), spacing=(2.5, 1.6, 1.6))[0]
    path, images = save(mask, tmp_path / "seg.nrrd"), {"t1": fine, "adc": coarse}
    named, shared = (
        extract_case(Case("P1", images, masks), load_protocol(PLAIN))[0]
        for masks in ({"t1": path, "adc": path}, {"": path})
    )
    assert named.failures == []
    assert_same(named.rows[0].measurements.values, shared.rows[0].measurements.values)


def test_a_label_map_that_lacks_label_1_has_no_row_of_that_name():
    image, mask = lesion()
    assert [rows(image, mask.array * value, PLAIN)[0].identity["segment"] for value in (2, 255)] == ["2", "1"]


def test_a_slice_is_measured_in_its_whole_plane_whichever_axis_is_forced():
    image, mask = lesion()
    found, expected = (
        values(image, mask, regions={"rows": "largest_slice"}, features={"force_2d_axis": axis}) for axis in (1, None)
    )
    assert_same(found, expected)


def test_an_image_type_that_gives_no_columns_is_pointed_out(caplog):
    (row,) = rows(*picture(), {"imageType": {"Original": {}, "LBP3D": {}, "LoG": {}}})
    assert "no lbp-3D columns" in row.measurements.warnings[0]
    assert "LoG has no `sigma`" in caplog.text


def test_check_counts_the_grey_levels_from_the_limit_of_resegmentation():
    case, binning = single(*lesion()), {"bin_width": 100, "bins_from_limit": True}
    for lowest in (13, 50, 80):
        protocol = load_protocol({"preprocess": {"resegment": {"absolute": [lowest, 900]}}, "features": binning})
        (row,) = extract_case(case, protocol)[0].rows
        assert inspect_case(case, protocol)[0]["grey_levels"] == row.diagnostics["diagnostics_levels"]
