import pickle

import pandas as pd
import pytest

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.cohort.table import read_cohort, source_kind
from EntropyRadiomicsLib.io.load_image import read_image, source_files
from EntropyRadiomicsLib.io.load_mask import read_regions
from Testing.unit.io.samples import blob, instance, noise, slices, square, volume, write_rtstruct, write_series


def table(folder, text, name="cohort.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def tree(root, names):
    for name in names.split() if isinstance(names, str) else names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def summary(cohort):
    return [" ".join([case.patient, *filter(None, case.cells.values())]) for case in cohort.cases]


@pytest.mark.parametrize(
    "text",
    [
        "patient,image,mask,segment,age\n007,é 1.png,m/1.png,GTV,61.5\n",
        "\ufeffMy study\n\nPatient;IMAGE;Mask;Segment;age\n;;;;\n007 ; é 1.png;m/1.png;GTV;61,5\n",
    ],
)
def test_a_row_is_a_case_with_paths_relative_to_the_table(tmp_path, text):
    cohort = read_cohort(table(tmp_path, text))
    cells = {"image": "é 1.png", "mask": "m/1.png", "age": "61.5"}
    assert cohort.cases == [Case("007", {"": tmp_path / "é 1.png"}, {"": tmp_path / "m/1.png"}, ("GTV",), cells)]
    assert cohort.warnings == []


def test_ids_stay_text_and_may_have_another_heading(tmp_path):
    path = table(tmp_path, "ID,image\n007,a\\1.png\n07,b.png\nNA,c.png\nna,d.png\n")
    cohort = read_cohort(path, patient="id")
    assert [case.patient for case in cohort.cases] == ["007", "07", "NA", "na"]
    assert cohort.cases[0].images == {"": tmp_path / "a" / "1.png"}
    assert "NA and na" in cohort.warnings[0]
    with pytest.raises(InputError, match=r"no column 'patient'.*--patient"):
        read_cohort(path)


def test_a_mask_column_counts_only_beside_its_image_column(tmp_path):
    text = "patient,image_T1,image_pet,mask,mask_t1,mask_pixels,image_quality\nP,a.nii,,m.nii,n.nii,12,good\n"
    case, _ = read_cohort(table(tmp_path, text + "Q,,b.nii,o.nii,,1,poor")).cases
    assert case.images == {"T1": tmp_path / "a.nii", "pet": None}
    assert case.masks == {"": tmp_path / "m.nii", "T1": tmp_path / "n.nii"}
    assert (case.cells["mask_pixels"], case.cells["image_quality"]) == ("12", "good")


def test_a_missing_file_or_a_forgotten_mask_fails_only_its_case_and_only_when_read(tmp_path):
    first, second = read_cohort(table(tmp_path, "patient,image,mask\nA,a.png,m.png\nB,b.png,\n")).cases
    with pytest.raises(InputError, match=r"a\.png' does not exist"):
        read_image(first.images[""])
    with pytest.raises(InputError, match="has no mask, though others have one"):
        read_regions(pickle.loads(pickle.dumps(second)).masks[""], volume())
    assert source_files(second.masks[""]) == []


def test_a_sequence_with_no_mask_column_is_not_measured_whole_where_the_masked_one_is_missing(tmp_path):
    _, case = read_cohort(table(tmp_path, "patient,image_a,mask_a,image_b\nA,1.nii,2.nii,3.nii\nB,,,4.nii\n")).cases
    with pytest.raises(InputError, match="has no mask"):
        read_regions(case.masks["b"], volume())


def test_masks_under_another_heading_are_pointed_out(tmp_path):
    cohort = read_cohort(table(tmp_path, "patient,image,roi\nA,a.png,m.png\n"))
    assert cohort.cases[0].masks == {}
    assert "'roi'" in cohort.warnings[0] and "measured whole" in cohort.warnings[0]


def test_a_repeated_row_counts_once_and_a_contradicting_one_is_refused(tmp_path):
    start = "patient,image,segment,y\nA,a.png,1,x\nA,a.png,2,x\n"
    cohort = read_cohort(table(tmp_path, start + "A,./a.png,1,x\n"))
    assert len(cohort.cases) == 2
    assert "Row 4 (patient A) is a duplicate of row 2" in cohort.warnings[0]
    for row, cause in (("B,a.png,1,x", "another patient"), ("A,a.png,1,z", "another y"), (",b.png,1,x", "no ID")):
        with pytest.raises(InputError, match=f"Row 4 .*{cause}"):
            read_cohort(table(tmp_path, start + row))


def test_a_data_frame_may_hold_the_images_themselves():
    frame = pd.DataFrame(
        {"patient": [1, 2], "image": [noise(), noise()], "mask": [blob(), blob()], "age": [61.0, None]}
    )
    first, second = read_cohort(frame).cases
    assert source_kind(frame) == "cohort"
    assert first.images[""] is frame["image"][0]
    assert (first.patient, first.cells["age"], second.cells["age"]) == ("1", "61", "")


def test_labels_come_from_a_second_table(tmp_path):
    labels = table(tmp_path, "patient,grade\nP10,high\nP2,low\n", "labels.csv")
    cohort = read_cohort(table(tmp_path, "patient,image\nP1,a.png\nP10,b.png\n"), labels=labels)
    assert [case.cells["grade"] for case in cohort.cases] == ["", "high"]
    assert [warning.split(": ")[-1] for warning in cohort.warnings] == ["P1.", "P2."]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("patient,image\nA,a.png\n", "cohort"),
        ("patient,Image_t1\nA,a.nii\n", "cohort"),
        ("patient,scan\nA,a.nii\n", "cohort"),
        ("patient,image,mask,original_glcm_Idm\nA,a.png,m.png,1\n", "features"),
        ("ID,image_mean,Target\nA,0.5,1\n", "features"),
    ],
)
def test_the_kind_of_a_table_shows_in_its_columns(tmp_path, text, kind):
    assert source_kind(table(tmp_path, text)) == kind


@pytest.mark.parametrize(
    ("names", "grouping", "expected"),
    [
        (
            "P1/image.nii P1/tumour.seg.nrrd P10/Scan.NRRD P10/label.nii.gz notes.txt P1/.hidden.png",
            "patient",
            ["P1 P1/image.nii P1/tumour.seg.nrrd", "P10 P10/Scan.NRRD P10/label.nii.gz"],
        ),
        (
            "A/A_t1.nii A/A_flair.nii A/A_seg.nii B/B_t1.nii B/B_seg.nii",
            "patient",
            ["A A/A_flair.nii A/A_seg.nii A/A_t1.nii A/A_seg.nii", "B B/B_t1.nii B/B_seg.nii"],
        ),
        (
            "x/A/1.png x/B/1.png y/C/1.png y/D/1.png",
            "patient",
            ["A x x/A/1.png", "B x x/B/1.png", "C y y/C/1.png", "D y y/D/1.png"],
        ),
        ("x/P1_1.bmp x/P1_2.bmp y/P10-1.bmp", "prefix", ["P1 x x/P1_1.bmp", "P1 x x/P1_2.bmp", "P10 y y/P10-1.bmp"]),
        ("x/1.bmp x/2.bmp y/1.bmp", "file", ["x/1 x x/1.bmp", "x/2 x x/2.bmp", "y/1 y y/1.bmp"]),
        ("A/1.png A/1.roi A/10.png A/10_mask.png", "folder", ["A A/1.png A/1.roi", "A A/10.png A/10_mask.png"]),
        ("x/1/a.png x/1/b.png y/2/a.png", "subfolder", ["1 x x/1/a.png", "1 x x/1/b.png", "2 y y/2/a.png"]),
        (
            "images/P1.nii images/P10.nii masks/P1.nii masks/P10.nii",
            "file",
            ["P1 images/P1.nii masks/P1.nii", "P10 images/P10.nii masks/P10.nii"],
        ),
    ],
)
def test_a_folder_is_a_cohort_and_says_how_it_was_read(tmp_path, names, grouping, expected):
    cohort = read_cohort(tree(tmp_path, names), patient=grouping)
    assert source_kind(tmp_path) == "cohort"
    assert summary(cohort) == expected
    assert len(cohort.warnings) == 1 and f"was read as {len(expected)} cases" in cohort.warnings[0]


@pytest.mark.parametrize("names", ["x/1.bmp x/2.bmp y/1.bmp", "a.png b.png", "A/pre/1.nii A/post/1.nii B/pre/1.nii"])
def test_which_files_belong_to_one_patient_is_never_guessed(tmp_path, names):
    with pytest.raises(InputError, match=r"not clear which images.*--patient file"):
        read_cohort(tree(tmp_path, names))


def test_a_name_that_is_in_two_classes_is_pointed_out(tmp_path):
    cohort = read_cohort(tree(tmp_path, "x/7_a.png y/7_b.png y/8_a.png"), patient="prefix")
    assert cohort.warnings[1].endswith("counts as one patient: 7.")


def test_in_a_folder_no_mask_is_picked_from_several_or_dropped_silently(tmp_path):
    cohort = read_cohort(tree(tmp_path, "A/a.nii A/mask_1.nii A/mask_2.nii B/b.nii C/mask.nii"))
    for case, message in zip(cohort.cases, ("several masks", "has no mask"), strict=True):
        with pytest.raises(InputError, match=message):
            read_regions(case.masks[""], volume())
    assert "C/mask.nii" in cohort.warnings[1]


def test_a_folder_for_each_patient_may_hold_dicom(tmp_path):
    for patient, series in (("A", "A/study/3 thorax"), ("B", "B")):
        write_series(slices(volume()), tmp_path / series)
        write_rtstruct(tmp_path / patient / "1-1.dcm", volume(), [("GTV", [square(1, 2, 2, 5, 5)])])
    write_series([instance("1.2.840.10008.5.1.4.1.1.481.5", Modality="RTPLAN")], tmp_path / "A" / "plan")
    assert summary(read_cohort(tmp_path)) == ["A A/study/3 thorax A/1-1.dcm", "B B B/1-1.dcm"]
    assert [source_kind(tmp_path / name) for name in ("", "A/study", "B", "B/1-1.dcm")] == ["cohort", *["image"] * 3]


@pytest.mark.parametrize("mask", ["tumor.nii", "GTV-1.nii", "ct_roi.nii", "tumourMask.nii", "mask1.nii"])
def test_a_mask_may_be_named_after_what_it_outlines(tmp_path, mask):
    cohort = read_cohort(tree(tmp_path, [f"{patient}/{name}" for patient in ("P1", "P2") for name in ("ct.nii", mask)]))
    assert [case.cells for case in cohort.cases] == [
        {"image": f"{p}/ct.nii", "mask": f"{p}/{mask}"} for p in ("P1", "P2")
    ]


def test_images_that_are_named_as_lesions_stay_images(tmp_path):
    cohort = read_cohort(tree(tmp_path, ["a/tumor_1.bmp", "a/ROI_2.bmp", "a/normal_1.bmp"]), patient="file")
    assert [case.masks for case in cohort.cases] == [{}] * 3


def test_numbered_slices_are_grouped_by_the_rest_of_their_names(tmp_path):
    names = ["a/Patient 1 (1).bmp", "a/Patient 1 (2).bmp", "a/Patient 10_1.bmp", "b/P_07-slice12.bmp"]
    cohort = read_cohort(tree(tmp_path, names), patient="numbered")
    assert [case.patient for case in cohort.cases] == ["Patient 1", "Patient 1", "Patient 10", "P_07"]


def test_different_sequences_in_one_column_are_pointed_out(tmp_path):
    assert "different sequences (ct, pet)" in read_cohort(tree(tmp_path, ["P1/ct.nii", "P2/pet.nii"])).warnings[1]


@pytest.mark.parametrize("word", ["#REF!", "#N/A", "NA"])
def test_a_broken_column_of_masks_does_not_mean_whole_images(tmp_path, word):
    (tmp_path / "cohort.csv").write_text(f"patient,image,mask,segment\nP1,a.nii,{word},#N/A\nP2,b.nii,{word},1\n")
    first, _ = read_cohort(tmp_path / "cohort.csv").cases
    assert first.segments == ("#N/A",)
    with pytest.raises(InputError, match="does not exist"):
        read_regions(first.masks[""], volume())
