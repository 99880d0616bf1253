from dataclasses import replace

import pytest

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.extraction.inspect import inspect_case
from EntropyRadiomicsLib.protocol import load_protocol
from Testing.unit.io.samples import noise, slices, square, volume, write_rtstruct, write_series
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
    with pytest.raises(InputError, match="missing or unevenly"):
        rows(both, across, PLAIN)


def test_a_missing_slice_is_refused_wherever_the_mask_lies(tmp_path):
    series = slices(volume(noise((12, 20, 24))))
    del series[9]
    with pytest.raises(InputError, match="missing or unevenly"):
        rows(write_series(series, tmp_path / "ct"), write_rtstruct(tmp_path / "rs.dcm", volume(), GTV), PLAIN)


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
