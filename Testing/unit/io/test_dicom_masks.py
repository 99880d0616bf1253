from dataclasses import replace

import numpy as np
import pydicom
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.images.load import read_image
from EntropyRadiomicsLib.io.masks.load import read_regions
from Testing.unit.io.samples import (
    blob,
    masks_of,
    noise,
    only_mask,
    slices,
    square,
    volume,
    write_rtstruct,
    write_series,
)


@pytest.fixture
def ct(tmp_path):
    return write_series(slices(volume()), tmp_path / "ct")


def test_contours_may_have_holes_islands_and_neighbours(tmp_path, ct):
    contours = [square(2, 2, 2, 12, 12), square(2, 4, 4, 10, 10), square(2, 6, 6, 7, 7), square(2, 15, 15, 17, 20)]
    expected = np.zeros((6, 20, 24), bool)
    expected[2, 2:13, 2:13], expected[2, 4:11, 4:11] = True, False
    expected[2, 6:8, 6:8] = expected[2, 15:18, 15:21] = True
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("GTV", contours), ("other", [square(0, 0, 0, 19, 23)])])
    found = masks_of(path, ct)
    np.testing.assert_array_equal(found["GTV"], expected)
    assert found["other"].sum() == found["other"][0].size
    assert list(masks_of(path, ct, ["other"])) == ["other"]


def test_each_bad_structure_gets_its_own_message(tmp_path, ct):
    structures = {
        "good": [square(1, 2, 2, 5, 5)],
        "is empty": [],
        "partly outside": [square(5, 2, 2, 5, 5), square(6, 2, 2, 5, 5)],
        "wholly outside": [square(50.4, 2, 2, 5, 5)],
        "too small": [[(1, 2.1, 2.1), (1, 2.1, 2.4), (1, 2.4, 2.4)]],
        "another grid": [square(1.5, 2, 2, 5, 5)],
        "skip the slices": [square(index, 2, 2, 5, 5) for index in (0, 2, 4)],
    }
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), structures.items())
    regions, messages = read_regions(path, read_image(ct))
    assert [region.name for region in regions] == ["good"]
    assert [message.count(name) for name, message in zip(list(structures)[1:], messages, strict=True)] == [2] * 6


def test_a_point_is_no_region(tmp_path, ct):
    with pytest.raises(InputError, match="only points"):
        masks_of(write_rtstruct(tmp_path / "rs.dcm", volume(), [("marker", [[(1, 2, 2)]])], kind="POINT"), ct)


def test_contours_of_a_coarser_scan_fill_the_slices_between_when_aligned(tmp_path, ct):
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(at, 2, 3, 8, 12) for at in (1.5, 3.5)])])
    expected = np.zeros((6, 20, 24), bool)
    expected[1:5, 2:9, 3:13] = True
    np.testing.assert_array_equal(only_mask(path, ct, align=True), expected)


def test_contours_of_another_scan_are_refused_even_where_they_fit(tmp_path, ct):
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(1, 2, 2, 5, 5)])], frame="1.2.99")
    with pytest.raises(InputError, match="drawn on another scan"):
        masks_of(path, ct)
    with pytest.raises(InputError, match="Give the DICOM series"):
        masks_of(path, noise())


@pytest.mark.parametrize("undefined_length", [False, True])
def test_a_structure_set_that_is_cut_anywhere_is_refused(tmp_path, undefined_length):
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(at, 2, 2, 5, 5) for at in range(6)])])
    dataset = pydicom.dcmread(path)
    dataset["ROIContourSequence"].is_undefined_length = undefined_length
    dataset.save_as(path)
    content = path.read_bytes()
    for length in range(0, len(content) - 8, 7):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"rs\.dcm"):
            read_regions(path, volume())


def write_seg(path, array, kind, names, grid=None):
    """With highdicom, which leaves out empty frames."""
    highdicom = pytest.importorskip("highdicom")
    code = pydicom.sr.coding.Code("85756007", "SCT", "Tissue")
    descriptions = [highdicom.seg.SegmentDescription(n, name, code, code, "MANUAL") for n, name in enumerate(names, 1)]
    made = (highdicom.UID(), 2, highdicom.UID(), 1, "maker", "model", "1", "1")
    highdicom.seg.Segmentation(slices(grid or volume()), array, kind, descriptions, *made).save_as(path)
    return path


def test_segments_overlap_and_have_fewer_frames_than_the_image(tmp_path, ct):
    apart = np.zeros((6, 20, 24), bool)
    apart[[1, 5], 3:9, 3:12] = True
    path = write_seg(tmp_path / "seg.dcm", np.stack([blob(), apart], axis=-1), "BINARY", ["tumour", "nodes"])
    found = masks_of(path, ct)
    np.testing.assert_array_equal(found["tumour"], blob())
    np.testing.assert_array_equal(found["nodes"], apart)
    assert list(masks_of(path, ct, ["2"])) == ["nodes"]


def test_a_fractional_segment_is_inside_from_one_half(tmp_path, ct):
    path = write_seg(tmp_path / "seg.dcm", np.where(blob(), 0.51, 0.49), "FRACTIONAL", ["a"])
    np.testing.assert_array_equal(only_mask(path, ct), blob())


def test_a_label_map_segmentation_keeps_its_names(tmp_path, ct):
    labels = blob().astype(np.uint8)
    labels[5, :4, :4] = 2
    found = masks_of(write_seg(tmp_path / "seg.dcm", labels, "LABELMAP", ["a", "b"]), ct)
    np.testing.assert_array_equal(found["a"] + 2 * found["b"], labels)


def test_a_segmentation_of_thicker_slices_is_not_read_as_stripes(tmp_path, ct):
    thick = replace(volume(noise((3, 20, 24))), spacing=(5.0, 0.8, 0.6))
    path = write_seg(tmp_path / "seg.dcm", np.ones((3, 20, 24), bool), "BINARY", ["a"], thick)
    with pytest.raises(InputError, match="another grid"):
        masks_of(path, ct)


def test_a_truncated_segmentation_is_refused(tmp_path, ct):
    path = write_seg(tmp_path / "seg.dcm", blob(), "BINARY", ["a"])
    content = path.read_bytes()
    for length in range(len(content) - 20, 0, -131):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"seg\.dcm"):
            read_regions(path, volume())


def test_a_mask_may_be_a_plain_series(tmp_path, ct):
    folder = write_series(slices(volume(blob().astype(np.uint16)), number=2), tmp_path / "mask")
    np.testing.assert_array_equal(only_mask(folder, ct), blob())
