from dataclasses import replace

import numpy as np
import pydicom
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.load_mask import read_regions
from EntropyRadiomicsLib.io.segmented import read_segmented
from Testing.unit.io.samples import (
    masks_of,
    noise,
    only_mask,
    refusal,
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


def painted(*boxes):
    mask = np.zeros((6, 20, 24), bool)
    for index, top, left, bottom, right in boxes:
        mask[index, top : bottom + 1, left : right + 1] = True
    return mask


OUTER, HOLE, BESIDE = (2, 2, 2, 12, 12), (2, 4, 4, 8, 8), (2, 9, 9, 16, 20)


@pytest.mark.parametrize(
    ("boxes", "kind", "expected"),
    [
        ([OUTER, OUTER], "CLOSED_PLANAR", painted(OUTER)),
        ([OUTER, (2, 2.2, 2.2, 11.8, 11.8)], "CLOSED_PLANAR", painted(OUTER)),
        ([OUTER, (2, 3, 3, 11, 11)], "CLOSED_PLANAR", painted(OUTER) & ~painted((2, 3, 3, 11, 11))),
        ([OUTER, BESIDE], "CLOSED_PLANAR", painted(OUTER, BESIDE)),
        ([HOLE, OUTER, BESIDE, HOLE, OUTER], "CLOSED_PLANAR", painted(OUTER, BESIDE) & ~painted(HOLE)),
        ([OUTER, (2.2, 4, 4, 8, 8)], "CLOSED_PLANAR", painted(OUTER)),
        ([OUTER, BESIDE], "CLOSEDPLANAR_XOR", painted(OUTER) ^ painted(BESIDE)),
    ],
    ids=[
        "repeated",
        "nearly repeated",
        "a thin wall",
        "overlapping",
        "both, with a hole",
        "two planes in one slice",
        "exclusive",
    ],
)
def test_contours_that_share_a_slice(tmp_path, ct, boxes, kind, expected):
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(*box) for box in boxes])], kind=kind)
    np.testing.assert_array_equal(only_mask(path, ct), expected)


def test_a_hole_that_crosses_its_outline_is_refused(tmp_path, ct):
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(2, 1, 1, 17, 21), square(2, 5, 3, 12, 22)])])
    with pytest.raises(InputError, match="not clear whether it is a hole"):
        masks_of(path, ct)


def test_rt_utils_contours_give_back_the_mask_that_they_were_traced_from(tmp_path, ct):
    cv2 = pytest.importorskip("cv2")
    mask = np.random.default_rng(0).random((6, 20, 24)) < np.linspace(0.1, 0.9, 6)[:, None, None]
    contours = [
        [(index, y, x) for x, y in traced[:, 0]]
        for index, plane in enumerate(mask)
        for traced in cv2.findContours(plane.astype(np.uint8), cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)[0]
    ]
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", contours)], ManufacturerModelName="rt-utils")
    np.testing.assert_array_equal(only_mask(path, ct), mask)


def test_a_contour_between_slices_goes_to_the_one_that_it_names(tmp_path):
    series = slices(volume())
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(2.5, *OUTER[1:])])], on=series)
    np.testing.assert_array_equal(only_mask(path, write_series(series, tmp_path / "ct")), painted(OUTER))


def test_separate_foci_are_not_a_coarser_scan_and_stripes_are_not_foci(tmp_path):
    series, foci = slices(volume()), [(0, 2, 2, 5, 5), (2, 9, 9, 12, 12), (4, 2, 2, 5, 5)]
    structures = [("foci", [square(*box) for box in foci]), ("stripes", [square(z, 2, 2, 5, 5) for z in (0, 2, 4)])]
    structures += [
        ("gap", [square(z, 2, 2, 5, 5) for z in (0, 1, 3)]),
        ("pointless", [square(*OUTER), np.empty((0, 3))]),
    ]
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), structures)
    found = read_segmented(write_series(series, tmp_path / "ct"), path)
    assert [(region.name, region.mask.sum()) for region in found.regions] == [
        ("foci", 48),
        ("gap", 48),
        ("pointless", 121),
    ]
    assert "'stripes'" in found.problems[0] and "gap has no contour on 1 of" in found.warnings[0]


@pytest.mark.parametrize("offset", [0, 0.5, 1.25])
def test_the_slices_that_contours_name_choose_the_series_and_its_phase(tmp_path, offset):
    early = slices(replace(volume(), origin=(-10, 20, 31 + offset)), AcquisitionNumber=1)
    late = slices(volume(noise() + 2), AcquisitionNumber=2)
    write_series(early + late + slices(volume(), number=5), tmp_path / "all")
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(*OUTER)])], series=9, on=late)
    np.testing.assert_array_equal(read_image(tmp_path / "all", mask=path).array, noise() + 2)
    assert "several images at one position, or several passes" in refusal(tmp_path / "all#1")


def test_each_structure_has_its_own_frame_of_reference(tmp_path, ct):
    path = write_rtstruct(tmp_path / "rs.dcm", volume(), [(name, [square(*OUTER)]) for name in "ab"])
    dataset = pydicom.dcmread(path)
    dataset.StructureSetROISequence[0].ReferencedFrameOfReferenceUID = "1.2.99"
    dataset.save_as(path)
    regions, (message,) = read_regions(path, read_image(ct))
    assert [region.name for region in regions] == ["b"] and "'a'" in message and "another scan" in message
