import zlib
from dataclasses import replace

import numpy as np
import pydicom
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.load_mask import read_regions
from Testing.unit.io.samples import (
    bare_seg,
    blob,
    item,
    masks_of,
    noise,
    only_mask,
    slices,
    volume,
    write_series,
)


@pytest.fixture
def ct(tmp_path):
    return write_series(slices(volume()), tmp_path / "ct")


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


def test_each_frame_may_be_cropped_to_a_place_of_its_own(tmp_path, ct):
    places, expected = [(1, 2, 3), (2, 9, 1), (2, 3, 12), (5, 0, 20)], np.zeros((6, 20, 24), bool)
    for z, y, x in places:
        expected[z, y : y + 5, x : x + 4] = True
    np.testing.assert_array_equal(only_mask(bare_seg(tmp_path / "seg.dcm", np.ones((4, 5, 4)), places), ct), expected)


@pytest.mark.parametrize(
    ("measures", "heights", "filled"),
    [
        ({"SliceThickness": 7.5}, (1, 4), range(6)),
        ({"SliceThickness": 7.5}, (1,), range(3)),
        ({"SliceThickness": 6}, (1, 4), range(6)),
        ({"SliceThickness": 2.5, "SpacingBetweenSlices": 7.5}, (1, 4), range(6)),
        ({"SliceThickness": 2.5}, (1, 4), (1, 4)),
    ],
)
def test_a_thick_frame_fills_the_thin_slices_that_it_covers(tmp_path, ct, measures, heights, filled):
    path = bare_seg(tmp_path / "seg.dcm", np.ones((len(heights), 5, 4)), [(z, 2, 2) for z in heights], measures)
    assert only_mask(path, ct, align=True).sum(axis=(1, 2)).tolist() == [20 * (z in filled) for z in range(6)]


def test_the_background_of_a_label_map_is_its_padding_value(tmp_path, ct):
    segments = [item(SegmentNumber=0, SegmentLabel="lesion"), item(SegmentNumber=9, SegmentLabel="rest")]
    tags = {"SegmentationType": "LABELMAP", "SegmentSequence": segments, "PixelPaddingValue": 9}
    found = masks_of(bare_seg(tmp_path / "seg.dcm", 9 * ~blob(), [(z, 0, 0) for z in range(6)], **tags), ct)
    assert list(found) == ["lesion"]
    np.testing.assert_array_equal(found["lesion"], blob())


def test_a_seg_of_a_radiograph_lies_on_the_image_that_it_names_and_on_no_other(tmp_path):
    one, other = (slices(volume(noise((1, 20, 24))), ImagePositionPatient=None) for _ in range(2))
    path = bare_seg(tmp_path / "seg.dcm", blob((20, 24))[None], [one[0].SOPInstanceUID])
    np.testing.assert_array_equal(only_mask(path, write_series(one, tmp_path / "one"))[0], blob((20, 24)))
    with pytest.raises(InputError, match="another image"):
        masks_of(path, write_series(other, tmp_path / "other"))


@pytest.mark.parametrize("syntax", [pydicom.uid.RLELossless, "1.2.840.10008.1.2.8.1"])
def test_compressed_one_bit_frames(tmp_path, ct, syntax):
    mask = blob()[:, :19, :23]  # so that a frame ends within a byte
    dataset = pydicom.dcmread(bare_seg(tmp_path / "seg.dcm", mask, [(z, 0, 0) for z in range(6)]))
    frames = [np.packbits(plane, bitorder="little").tobytes() for plane in mask]
    if syntax == pydicom.uid.RLELossless:
        frames = [np.array([1, 64] + [0] * 14, "<u4").tobytes() + bytes([len(one) - 1]) + one for one in frames]
    else:
        frames = [zlib.compress(one, wbits=-15) for one in frames]
    dataset.update({"BitsAllocated": 1, "BitsStored": 1, "HighBit": 0, "PixelData": pydicom.encaps.encapsulate(frames)})
    dataset["PixelData"].is_undefined_length, dataset.file_meta.TransferSyntaxUID = True, syntax
    pydicom.dcmwrite(tmp_path / "seg.dcm", dataset, implicit_vr=False, little_endian=True, force_encoding=True)
    np.testing.assert_array_equal(only_mask(tmp_path / "seg.dcm", ct), blob())
