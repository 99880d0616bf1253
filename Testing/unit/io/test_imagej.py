import numpy as np
import pytest
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiwrite

from EntropyRadiomicsLib.core.errors import InputError
from Testing.unit.io.samples import masks_of, noise, only_mask, slices, volume, write_series

PICTURE = noise((20, 24))


def box(kind=ROI_TYPE.RECT, left=3, **fields):
    return ImagejRoi(roitype=kind, left=left, top=2, right=14, bottom=10, **fields)


def drawn(folder, roi, image=PICTURE):
    roi.tofile(folder / "lesion.ROI")
    return only_mask(folder / "lesion.ROI", image)


def test_a_rectangle_and_the_polygon_through_its_corners_cover_the_same_pixels(tmp_path):
    expected = np.zeros((1, 20, 24), bool)
    expected[0, 2:10, 3:14] = True
    np.testing.assert_array_equal(drawn(tmp_path, box()), expected)
    np.testing.assert_array_equal(drawn(tmp_path, ImagejRoi.frompoints([[3, 2], [14, 2], [14, 10], [3, 10]])), expected)


def test_an_oval_covers_the_centres_inside_its_ellipse(tmp_path):
    y, x = np.mgrid[:20, :24] + 0.5
    np.testing.assert_array_equal(drawn(tmp_path, box(ROI_TYPE.OVAL))[0], np.hypot((x - 8.5) / 5.5, (y - 6) / 4) <= 1)


def test_a_rounded_rectangle_loses_its_corners(tmp_path):
    assert drawn(tmp_path, box(rounded_rect_arc_size=4)).sum() == 11 * 8 - 4


def test_a_composite_may_have_curves(tmp_path):
    path = np.array([0, 2, 2, 2, 12, 22, 22, 2, 4], np.float32)
    y, x = np.mgrid[:20, :24] + 0.5
    found = drawn(tmp_path, box(multi_coordinates=path, shape_roi_size=path.size))
    np.testing.assert_array_equal(found[0], (y > 2) & (y < 12 - (x - 12) ** 2 / 10))


def test_a_set_names_its_segments_and_unites_those_of_one_name_across_slices(tmp_path):
    rois = [box(name="tumour", position=2), box(name="tumour", position=3), box(name="node", z_position=6)]
    roiwrite(tmp_path / "RoiSet.zip", rois, name=["a", "b", "c"])
    found = masks_of(tmp_path / "RoiSet.zip", noise())
    assert {name: mask.sum(axis=(1, 2)).tolist() for name, mask in found.items()} == {
        "tumour": [0, 88, 88, 0, 0, 0],
        "node": [0, 0, 0, 0, 0, 88],
    }


def test_what_encloses_no_pixels_of_the_image_gets_a_message(tmp_path):
    spline = ImagejRoi.frompoints([[3, 2], [14, 2], [14, 10]])
    spline.options |= ROI_OPTIONS.SPLINE_FIT
    for roi, message in ((box(left=-2), "partly outside"), (box(ROI_TYPE.LINE), "area tool"), (spline, "Interpolate")):
        with pytest.raises(InputError, match=message):
            drawn(tmp_path, roi)
    with pytest.raises(InputError, match="which slice"):
        drawn(tmp_path, box(), noise())
    with pytest.raises(InputError, match="order may differ"):
        drawn(tmp_path, box(position=2), write_series(slices(volume()), tmp_path / "ct"))


@pytest.mark.parametrize("name", ["a.roi", "RoiSet.zip"])
def test_a_truncated_file_is_refused(tmp_path, name):
    roi = ImagejRoi.frompoints(np.random.default_rng(0).uniform(1, 19, (30, 2)))
    roiwrite(tmp_path / name, roi if name == "a.roi" else [roi])
    content = (tmp_path / name).read_bytes()
    for length in range(0, 64 + 30 * 12, 9):
        (tmp_path / name).write_bytes(content[:length])
        with pytest.raises(InputError, match="truncated"):
            masks_of(tmp_path / name, PICTURE)
