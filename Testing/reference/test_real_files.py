"""The readers on files that other programs wrote, against what those programs and others make of them."""

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.cohort.table import read_cohort, source_kind
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.load_mask import read_regions
from EntropyRadiomicsLib.io.segmented import read_segmented
from EntropyRadiomicsLib.io.tables.features import read_features
from EntropyRadiomicsLib.io.tables.join import join_labels
from Testing.unit.io.samples import masks_of, only_mask


def on_grid(path, image):
    resampled = sitk.Resample(sitk.ReadImage(str(path)), image.to_sitk(), interpolator=sitk.sitkNearestNeighbor)
    return sitk.GetArrayFromImage(resampled)


def test_the_ibsi_phantom_is_the_same_from_dicom_as_from_nifti(data):
    folder = data / "ibsi" / "ct_phantom"
    image = read_image(folder / "dicom")
    mask = masks_of(folder / "dicom" / "rtstruct", image)["GTV-1"]
    assert mask.sum() == 125_256
    np.testing.assert_array_equal(mask, on_grid(folder / "mask.nii.gz", image))
    np.testing.assert_array_equal(mask, only_mask(folder / "mask.nii.gz", image))
    np.testing.assert_array_equal(image.array, on_grid(folder / "image.nii.gz", image))


@pytest.mark.parametrize("series", ["lung1_ct_rtstruct/ct", "sarcoma_mr_rtstruct/mr", "dcmqi_seg/ct"])
def test_a_series_is_what_simpleitk_reads(data, series):
    folder = data / "formats" / series
    expected = Volume.from_sitk(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))))
    found = read_image(folder)
    np.testing.assert_array_equal(found.array, expected.array)
    np.testing.assert_allclose(found.affine, expected.affine, atol=1e-3)


def test_the_pet_has_the_suv_max_of_the_ibsi_conversion(data):
    folder = data / "formats" / "sarcoma_pet_rtstruct"
    image = read_image(folder / "pet")
    mask = masks_of(folder / "rtstruct.dcm", image)["GTV_Mass"]
    assert round(image.array[mask].max(), 4) == 7.9107
    # The IBSI's copy differs by no more than one step of a slice's stored integers.
    steps = np.array([np.diff(np.unique(plane)).min() for plane in image.array])[:, None, None]
    assert (np.abs(image.array - on_grid(data / "sarcoma_pet_mr/STS_001/pet.nii.gz", image)) / steps)[mask].max() < 1.05


@pytest.mark.parametrize(
    ("series", "usable", "cut_off"), [("lung1_ct_rtstruct/ct", "GTV-1", 3), ("sarcoma_mr_rtstruct/mr", "GTV_Mass", 1)]
)
def test_structures_that_run_past_the_slices_are_not_measured_in_part(data, series, usable, cut_off):
    folder = data / "formats" / series
    regions, messages = read_regions(folder.parent / "rtstruct.dcm", read_image(folder))
    assert [region.name for region in regions] == [usable]
    assert ["partly outside" in message for message in messages] == [True] * cut_off


def test_seg_masks_equal_the_label_maps_of_dcmqi(data):
    folder = data / "formats" / "dcmqi_seg"
    image = read_image(folder / "ct")
    np.testing.assert_array_equal(only_mask(folder / "liver.dcm", image), on_grid(folder / "liver_seg.nrrd", image))
    found = masks_of(folder / "partial_overlaps.dcm", image)
    for label, (mask, file) in enumerate(zip(found.values(), (1, 2, 3, 1, 1), strict=True), 1):
        np.testing.assert_array_equal(mask, on_grid(folder / f"partial_overlaps-{file}.nrrd", image) == label)


@pytest.mark.parametrize("name", ["binary", "true_fractional"])
def test_seg_masks_equal_those_of_highdicom(data, name):
    highdicom = pytest.importorskip("highdicom")
    folder = data / "formats" / "highdicom_seg"
    with pytest.raises(InputError, match="slices are missing"):
        read_segmented(folder / "ct", None)
    frames = highdicom.seg.segread(folder / f"seg_image_ct_{name}.dcm").get_volume()
    expected = frames.array[:: int(np.sign(frames.direction[2, 0])), :, :, 0] >= 0.5
    np.testing.assert_array_equal(only_mask(folder / f"seg_image_ct_{name}.dcm", folder / "ct"), expected)


@pytest.mark.parametrize(
    "name", ["0_0", "1_0", *(f"2_{n}" for n in range(6)), *(f"3_{n}" for n in range(5)), "4_0", "4_1", "4_2", "5_0"]
)
def test_each_suv_reference_object_is_right_to_one_stored_step(data, name):
    folder = data / "suv_reference" / f"DRO_{name}"
    image, (region,) = read_segmented(folder / "PT", folder / "RS").together()
    values = image.array[region.box][region.mask]
    stored = max(pydicom.dcmread(path).pixel_array.max() for path in (folder / "PT").iterdir())
    found = [values.min(), np.median(values), values.max()]
    assert found == pytest.approx([0.2, 1, 4], abs=max(4 / stored, 0.005))


def test_a_layered_segmentation_holds_the_segments_of_the_flat_one_and_one_more(data):
    folder = data / "formats" / "slicer_seg_nrrd"
    image = read_image(folder / "CTChest4.nrrd")
    found = masks_of(folder / "SegmentationOverlapping.seg.nrrd", image)
    layers = on_grid(folder / "SegmentationOverlapping.seg.nrrd", image)
    np.testing.assert_array_equal(found.pop("overlapping sphere"), layers[..., 1] > 0)
    flat = masks_of(folder / "Segmentation.seg.nrrd", image)
    assert list(found) == list(flat)
    for label, name in enumerate(flat, 1):
        np.testing.assert_array_equal(found[name], layers[..., 0] == label)
        np.testing.assert_array_equal(flat[name], found[name])


IMAGEJ_AREAS = {  # the pixels of Roi.getMask() in ImageJ 1.53t
    "composite-brush-donut": 18,
    "composite-brush-yin-yang": 545,
    "composite-oval-in-rect": 938,
    "composite-rect-in-rect": 2004,
    "composite-two-ellipses": 1389,
    "composite-two-ovals": 685,
    "ellipse": 24,
    "freehand": 2056,
    "oval": 994,
    "polygon": 7164,
    "rectangle": 1548,
}


def test_imagej_rois_have_the_areas_that_imagej_gives(data):
    picture = np.zeros((256, 256), np.uint8)
    found = {name: only_mask(data / "formats" / "imagej_roi" / f"{name}.roi", picture).sum() for name in IMAGEJ_AREAS}
    assert found == IMAGEJ_AREAS


def test_every_roi_of_a_large_set_is_a_region_on_its_slice(data):
    stack = Volume(np.broadcast_to(np.uint8(0), (224, 2310, 2310)))
    regions, messages = read_regions(data / "formats" / "imagej_roiset" / "RoiSet.zip", stack)
    assert (len(regions), messages) == (1747, [])
    first = next(region for region in regions if region.name == "0214-0284-0442")
    assert first.box == (slice(213, 214), slice(272, 296), slice(434, 449))


def test_real_cohorts_are_read_from_a_table_and_from_a_folder(data):
    slices = read_cohort(data / "brain_tumour_cheng" / "manifest.csv")
    assert (len(slices.cases), len({case.patient for case in slices.cases}), slices.warnings) == (3049, 208, [])
    sarcomas = read_cohort(data / "sarcoma_pet_mr", labels=data / "sarcoma_pet_mr" / "manifest.csv").cases
    assert [case.patient for case in sarcomas if case.images["t1"] is None] == ["STS_009", "STS_020"]
    assert sum(case.cells["lung_metastasis"] == "yes" for case in sarcomas) == 19
    assert sarcomas[0].masks == {name: data / f"sarcoma_pet_mr/STS_001/{name}_mask.nii.gz" for name in ("pet", "t1")}


def test_real_feature_tables_are_read_and_joined(data):
    foreign = data / "feature_tables" / "Li2020.csv.gz"
    assert source_kind(foreign) == "features"
    assert list(read_features(foreign, text_columns=["id", "target"]).select_dtypes(exclude=float)) == ["ID", "Target"]
    lung = read_features(data / "lung1_features" / "features.csv.gz")
    joined, warnings = join_labels(lung, data / "lung1_features" / "clinical.csv")
    assert lung.select_dtypes(float).shape == (149, 1218)
    assert joined.loc[0, "age"] == "78.7515"
    assert "(277)" in warnings[-1]
