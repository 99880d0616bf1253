from dataclasses import replace

import numpy as np
import pytest

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.extraction.inspect import inspect_case
from EntropyRadiomicsLib.protocol import load_protocol, preset_names
from EntropyRadiomicsLib.workflows.maps import feature_map
from Testing.unit.io.samples import blob, noise, slices, square, volume, write_rtstruct, write_series
from Testing.unit.pipeline.lesions import PLAIN, assert_same, rows, single

GTV = [("GTV", [square(index, 2, 2, 12, 12) for index in (2, 3)])]


def test_a_stack_far_from_the_masks_is_left_out_with_a_warning(tmp_path):
    far = slices(replace(volume(noise((2, 20, 24))), origin=(-10.0, 20.0, 231.0)))
    both, one = (
        write_series(slices(volume()) + far, tmp_path / "both"),
        write_series(slices(volume()), tmp_path / "one"),
    )
    mask = write_rtstruct(tmp_path / "rs.dcm", volume(), GTV)
    found, expected = (rows(image, mask, PLAIN)[0].measurements for image in (both, one))
    assert_same(found.values, expected.values)
    assert "separate stacks" in found.warnings[0]
    assert "separate stacks" in inspect_case(single(both, mask), load_protocol(PLAIN))[0]["message"]
    across = write_rtstruct(tmp_path / "across.dcm", volume(), [*GTV, ("far", [square(80, 2, 2, 12, 12)])])
    near, _ = rows(both, across, PLAIN)
    assert_same(near.measurements.values, expected.values)


@pytest.mark.parametrize("protocol", ["default", "pyradiomics"])
def test_a_slice_that_is_missing_far_from_the_lesion_changes_no_value(tmp_path, protocol):
    series, mask = slices(volume(noise((12, 20, 24)))), write_rtstruct(tmp_path / "rs.dcm", volume(), GTV)
    (expected,) = rows(write_series(series, tmp_path / "whole"), mask, protocol)
    (found,) = rows(write_series(series[:9] + series[10:], tmp_path / "ct"), mask, protocol)
    assert_same(found.measurements.values, expected.measurements.values)
    assert "slices are missing" in found.measurements.warnings[0]


@pytest.mark.parametrize(
    "preset", [name for name in preset_names() if name not in ("default", "auto", "pyradiomics", "ibsi")]
)
def test_a_preset_refuses_another_modality_unless_told_otherwise(tmp_path, preset):
    image = write_series(slices(volume(), "MR", Modality="US"), tmp_path / "us")
    mask = write_rtstruct(tmp_path / "rs.dcm", volume(), GTV)
    with pytest.raises(InputError, match="is US, but the protocol is for"):
        rows(image, mask, preset)
    with pytest.raises(InputError, match="is US"):
        feature_map(image, mask, feature="firstorder_Mean", protocol=preset)
    lines = inspect_case(single(image, mask), load_protocol(preset, {"modalities": []}))
    assert [line["modality"] for line in lines] == ["US"]


@pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf])
def test_a_voxel_without_a_value_says_nothing_about_a_pets_unit(gap):
    suv = volume(noise(dtype=np.float32) / 50)
    suv.array[0, 0, 0] = gap
    assert rows(suv, blob(), "pet")
    with pytest.raises(InputError, match="down to -1,000"):
        rows(suv.with_array(suv.array * 200 - 1000), blob(), "pet")


def test_a_pet_in_becquerels_is_not_taken_for_suv(tmp_path):
    suv = volume(noise(dtype=np.float32) / 50)
    assert rows(suv, blob(), "pet")
    with pytest.raises(InputError, match="cannot be in SUV"):
        rows(suv.with_array(suv.array * 4000), blob(), "pet")
    with pytest.raises(InputError, match="cannot be in SUV"):
        rows(replace(suv, array=suv.array * 4000, modality="PT"), blob(), PLAIN)
    with pytest.raises(InputError, match="down to -1,000"):
        rows(suv.with_array(suv.array * 200 - 1000), blob(), "pet")
    with pytest.raises(InputError, match="add up to a patient of"):
        rows(replace(suv, array=suv.array * 100, spacing=(20, 20, 20)), blob(), "pet")


def test_a_segmentation_that_lies_unused_in_the_images_folder_is_pointed_out(tmp_path):
    mask = write_rtstruct(write_series(slices(volume()), tmp_path) / "rs.dcm", volume(), GTV)
    assert "rs.dcm" in rows(tmp_path, None, PLAIN)[0].measurements.warnings[0]
    assert rows(tmp_path, mask, PLAIN)[0].measurements.warnings == []


def test_a_shared_mask_is_not_carried_into_another_frame_of_reference(tmp_path):
    images = {
        "ct": write_series(slices(volume()), tmp_path / "ct"),
        "mr": write_series(slices(volume(), "MR", FrameOfReferenceUID="1.2.9"), tmp_path / "mr"),
    }
    case = Case("P1", images, {"": write_rtstruct(tmp_path / "rs.dcm", volume(), GTV)})
    assert "frame of reference" in extract_case(case, load_protocol(PLAIN))[0].failures[0]
    assert extract_case(case, load_protocol(PLAIN, {"regions": {"align_masks": True}}))[0].failures == []
