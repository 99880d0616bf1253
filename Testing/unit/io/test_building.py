"""Cohort tables from patterns and from DICOM exports."""

import os
import shutil
from contextlib import suppress

import pydicom
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.cohort.patterns import Pattern
from EntropyRadiomicsLib.io.cohort.table import read_cohort
from EntropyRadiomicsLib.io.load_image import read_image, source_files
from EntropyRadiomicsLib.io.segmented import read_segmented
from EntropyRadiomicsLib.io.tables.features import read_table
from Testing.downloads import scan, write_export
from Testing.unit.io.samples import slices, square, volume, write_rtstruct, write_series
from Testing.unit.io.test_cohorts import tree


def built(folder, output=None, **options):
    """The table as it is written, with the `attrs` of the one that is returned."""
    output = output or folder / "cohort.csv"
    returned = er.cohort(folder, output, progress=False, **options)
    written = read_table(output)
    written.attrs = returned.attrs
    return written


def rows(table):
    return [" ".join(cell or "-" for cell in row) for row in table.to_numpy()]


def said(table, key="notes"):
    return "\n".join(table.attrs[key])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_export(tmp_path_factory.mktemp("export"), 3)


@pytest.fixture
def export(original, tmp_path):
    return shutil.copytree(original, tmp_path / "export")


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("{patient}_*/TCGA_{site}_*{slice}.tif", "TCGA_CS_49_1996/TCGA_CS_49_1996_12.TIF", "TCGA_CS_49 CS 12"),
        ("{site}_{patient}/{patient}.nii", "A_P_1/P_1.nii", "A P_1"),
        ("{patient}/{patient}.nii", "P1/P2.nii", None),
        ("{patient}{slice}.png", "P112.png", "P 112"),
        ("{patient}/*_{slice}.tif", "P/a_1_mask.tif", None),
        ("*/{patient}.png", "a/b/c.png", None),
        (".\\{Patient}\\a (1)+[b].png", "P/a (1)+[b].png", "P"),
    ],
)
def test_what_a_pattern_takes_from_a_path(pattern, path, expected):
    values = Pattern(pattern).values(tuple(path.split("/")))
    assert (values and " ".join(values.values())) == expected


def test_patterns_are_joined_on_the_names_that_they_share(tmp_path):
    names = "A/P2/t1.nii A/P2/pet.nii A/P10/t1.nii B/P3/pet.nii m/P2_x.nii m/P2_y.nii m/P10_x.nii m/P9_x.nii a.md"
    image = ["t1={site}/{patient}/t1.nii", "pet={site}/{patient}/pet.nii"]
    table = built(tree(tmp_path, names), image=image, mask="m/{patient}_{lesion}.nii")
    assert list(table) == ["patient", "site", "lesion", "image_t1", "image_pet", "mask"]
    assert rows(table) == [
        "P2 A x A/P2/t1.nii A/P2/pet.nii m/P2_x.nii",
        "P2 A y A/P2/t1.nii A/P2/pet.nii m/P2_y.nii",
        "P3 B - - B/P3/pet.nii -",
        "P10 A x A/P10/t1.nii - m/P10_x.nii",
    ]
    assert table.attrs["unmatched"] == ["a.md", "m/P9_x.nii"]
    assert table.attrs["problems"] == ["P3: there is no mask for pet. Add one, or remove the row."]
    assert "no pet image for 1 patient (P10)" in said(table)


def test_a_mask_is_no_image_and_a_name_may_have_several_patterns(tmp_path):
    tree(tmp_path, ["P #1/a.nii", "P #1/a_mask.nii", "P #2/b.nrrd", "P #2/b_mask.nii"])
    table = built(tmp_path, image={"": ["P #{patient}/*.nii", "P #{patient}/*.nrrd#2"]}, mask="P #{patient}/*_mask.nii")
    assert rows(table) == ["1 P #1/a.nii P #1/a_mask.nii", "2 P #2/b.nrrd#2 P #2/b_mask.nii"]


@pytest.mark.parametrize(
    ("names", "problem", "failure"),
    [
        ("P/a_1.png P/a_2.png P/b_3.png", "several files fit image", "Several files fit image: P/a_.*leave one"),
        ("P/a_1.png P/a_3.png", "no picture for slice 2", "no picture for slice 2"),
        ("P/a_1.png P/a_01.png", "several pictures with the number 1", "several pictures"),
    ],
)
def test_a_case_that_would_be_a_wrong_volume_is_listed_and_fails(tmp_path, names, problem, failure):
    assert problem in said(built(tree(tmp_path, names), image="{patient}/*_{slice}.png"), "problems")
    with pytest.raises(InputError, match=failure):
        read_image(read_cohort(tmp_path / "cohort.csv").cases[0].images[""])


def test_masks_of_other_slices_are_listed(tmp_path):
    tree(tmp_path, "P/1.png P/2.png P/m0.png P/m1.png")
    table = built(tmp_path, image="{patient}/{slice}.png", mask="{patient}/m{slice}.png")
    assert "has the slices 0 to 1, and its image has 1 to 2" in said(table, "problems")
    assert "give --spacing" in said(table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"image": "*/a.nii"}, "which part is the ID"),
        ({"image": "{patient/a.nii"}, "brace"),
        ({"image": "../{patient}/a.nii"}, "leaves the folder"),
        ({"image": "{patient}/{mask}.nii"}, "keeps that name"),
        ({"image": "{patient}/b.nii"}, "matches nothing.*P1/a.nii"),
        ({"image": "{patient}"}, "finds no image"),
        ({"image": "{patient}/a.nii#T1"}, "only a number"),
        ({"image": "{patient}/m{slice}.nii"}, "stacks PNG"),
        ({"image": ["{patient}/a.nii", "b={patient}/a.nii"]}, "one has none"),
        ({"image": "{patient}/a.nii", "mask": "t1={patient}/m1.nii"}, "no image pattern of that name"),
        ({"image": "{patient}/a.nii", "mask": "*/m{patient}.nii"}, "No mask belongs"),
        ({"mask": "{patient}/m1.nii"}, "needs an image pattern"),
        ({"image": "{patient}/a.nii", "spacing": "1,1,2"}, "is for PNG"),
        ({"spacing": "1,0,2"}, "three sizes"),
        ({"spacing": "0,9,0,9,5"}, "three sizes"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        built(tree(tmp_path, "P1/a.nii P1/m1.nii"), **options)
    assert [path.name for path in tmp_path.iterdir()] == ["P1"]


def test_with_no_pattern_the_table_is_what_the_folder_was_read_as(tmp_path):
    folder = tree(tmp_path, "A/MR_T1/a.nii A/PET/a.nii A/seg.nii B/MR_T1/a.nii B/mask_1.nii B/mask_2.nii")
    assert rows(built(folder)) == [
        "A A/MR_T1/a.nii A/PET/a.nii A/seg.nii",
        "B B/MR_T1/a.nii - CHOOSE: B/mask_1.nii | B/mask_2.nii",
    ]
    assert read_cohort(folder / "cohort.csv").cases[0].images == read_cohort(folder).cases[0].images


def test_only_an_unedited_table_is_replaced(tmp_path):
    folder, path = tree(tmp_path, "007/a.nii 007/b.nii"), tmp_path / "cohort.csv"
    assert "write .xlsx" in said(built(folder, image="{patient}/a.nii"))
    assert built(folder, image="{patient}/b.nii").attrs["unmatched"] == ["007/a.nii"]
    path.write_text(edited := path.read_text().replace("007,", "P7,"))
    with pytest.raises(InputError, match="--overwrite"):
        built(folder, image="{patient}/a.nii")
    assert path.read_text() == edited
    assert rows(built(folder, image="{patient}/a.nii", overwrite=True)) == ["007 007/a.nii"]


def test_an_export_is_listed_and_its_common_series_are_paired(export):
    table = built(export)
    assert list(table) == ["patient", "image_t1-tse-tra", "image_t2-tse-tra", "mask"]
    assert rows(table)[:2] == ["P01 P01/DICOM#2 P01/DICOM#3 P01/RS.dcm", "P02 P02/DICOM#3 P02/DICOM#4 P02/RS.dcm"]
    *_, diffusion, contours = (line for line in table.attrs["series"] if line["patient"] == "P02")
    assert (diffusion["size"], diffusion["description"]) == ("40×40×12 (#1 b = 0, #2 b = 800)", "DWI")
    assert (contours["modality"], contours["drawn_on"], contours["segments"]) == ("RTSTRUCT", "#3", "GTV")
    assert "Secret" not in repr(table.attrs) and not table.attrs["problems"]
    for pattern in table.attrs["offers"]:
        assert len(built(export, image=pattern)) in (1, 2, 3)


@pytest.mark.parametrize(
    ("pattern", "cell", "problem"),
    [
        ("{patient}", "P02/DICOM#3", ""),
        ("{patient}#t2*", "P02/DICOM#4", ""),
        ("{patient}/DICOM/IM2*.dcm", "P02/DICOM#4", ""),
        ("{patient}/DICOM/IM{slice}.dcm#T2*", "P02/DICOM#4", ""),
        ("{patient}#3", "P02/DICOM#3", ""),
        ("{patient}#DWI#2", "P02/DICOM#5#2", ""),
        ("{patient}#DWI", "P02/DICOM#5", "has 2 volumes"),
        ("t={patient}#*tra", "CHOOSE: P02/DICOM#3 | P02/DICOM#4", "several files fit"),
        ("{patient}/DICOM/IM21*.dcm", "CHOOSE: P02/DICOM#4", "only a part of the series"),
    ],
)
def test_a_series_is_chosen_by_description_number_files_or_mask(export, pattern, cell, problem):
    table = built(export, image=pattern)
    assert table.iloc[1].tolist() == ["P02", cell, "P02/RS.dcm"]
    assert problem in said(table, "problems") and bool(problem) == bool(table.attrs["problems"])


def test_a_description_that_no_series_has_gets_the_choices(export):
    with pytest.raises(InputError, match=r"'T2 TSE tra' \(MR\)"):
        built(export, image="{patient}#FLAIR")


def test_the_patients_are_found_below_folders_of_classes_and_a_copied_one_is_pointed_out(export, tmp_path):
    for patient, place in (("P01", "x/P01"), ("P02", "x/P02"), ("P03", "y/P03"), ("P01", "y/P04")):
        shutil.copytree(export / patient, tmp_path / "all" / place)
    table = built(tmp_path / "all")
    assert table[["patient", "class"]].sum(axis=1).tolist() == ["P01x", "P02x", "P03y", "P04y"]
    assert "one patient ID in their headers: P01 and P04" in said(table)


def test_folders_of_sequences_are_one_case_and_each_takes_the_mask_drawn_on_it(tmp_path):
    for patient in "AB":
        for number, name in enumerate(("MR_T1", "PET"), 1):
            frame = f"1.9.{number}"
            write_series(slices(volume(), "MR", number=number, FrameOfReferenceUID=frame), tmp_path / patient / name)
            contours = [("GTV", [square(1, 2, 2, 5, 5)])]
            write_rtstruct(tmp_path / patient / f"rs{3 - number}.dcm", volume(), contours, series=number, frame=frame)
    expected = {"image_mr-t1": "A/MR_T1", "image_pet": "A/PET", "mask_mr-t1": "A/rs2.dcm", "mask_pet": "A/rs1.dcm"}
    assert read_cohort(tmp_path).cases[0].cells == expected
    image = ["mr-t1={patient}/MR*", "pet={patient}/PET"]
    for options in ({}, {"image": image}, {"image": image, "mask": "{patient}/rs*.dcm"}):
        assert built(tmp_path, **options).iloc[0].to_dict() == {"patient": "A"} | expected
    (tmp_path / "B" / "rs1.dcm").unlink()
    assert built(tmp_path, image=image).attrs["problems"] == [
        "B: there is no mask for pet. Add one, or remove the row."
    ]


def test_patients_may_share_a_folder_if_their_files_are_named_after_them(export, tmp_path):
    flat = tmp_path / "flat"
    flat.mkdir()
    for file in export.rglob("*.dcm"):
        file.rename(flat / f"{file.relative_to(export).parts[0]}_{file.name}")
    table = built(flat, tmp_path / "c.csv", image="{patient}_IM*#T2*")
    assert rows(table)[:2] == ["P01 flat#1.2.3.3 flat/P01_RS.dcm", "P02 flat#1.2.3.14 flat/P02_RS.dcm"]
    assert [line["patient"] for line in table.attrs["series"] if line["column"] == "image"] == ["P01", "P02", "P03"]
    assert "several files fit" in said(built(flat, image="t={patient}_IM*"), "problems")


def test_a_linked_folder_beside_the_table_keeps_its_name(tmp_path):
    (tmp_path / "work").mkdir()
    disk, link = tree(tmp_path / "disk", "P/a.nii"), tmp_path / "work" / "scans"
    assert rows(built(disk, tmp_path / "work" / "c.csv")) == ["P ../disk/P/a.nii"]
    with suppress(OSError):
        link.symlink_to(disk, target_is_directory=True)
    if os.name == "nt" and not link.exists():
        pytest.skip("Windows makes a link only for an administrator or in developer mode, and Wine makes none")
    assert rows(built(link, tmp_path / "work" / "c.csv")) == ["P scans/P/a.nii"]


def refiled(export, folder, place):
    """The export's DICOM files, each where `place` puts it, given its header and a running number."""
    for number, file in enumerate(sorted(export.rglob("*.dcm"))):
        header = pydicom.dcmread(file)
        header.PatientID = file.relative_to(export).parts[0]
        header.StudyInstanceUID = f"1.7.{header.PatientID[-1]}"
        header.setdefault("SeriesInstanceUID", f"1.8.{number}")
        if name := place(header, number):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            header.save_as(folder / name)
    return folder


def means(table, sequence):
    cases = read_cohort(table).cases
    found = (read_segmented(case.images[sequence], case.masks[""], shared=True) for case in cases)
    return {case.patient: one.raster.volume.array.mean() for case, one in zip(cases, found, strict=True)}


@pytest.mark.parametrize(
    "place",
    [
        lambda header, number: f"IM{number}",
        lambda header, number: f"DICOM/IM{number}",
        lambda header, number: f"{header.SeriesInstanceUID}/{number}.dcm",
        lambda header, number: f"all/S{header.SeriesInstanceUID}/{number}.dcm",
    ],
)
def test_where_the_paths_have_no_ids_the_headers_give_them(original, tmp_path, place):
    folder, path = refiled(original, tmp_path / "x", place), tmp_path / "c.csv"
    (folder / "labels.csv").touch()
    expected = {f"P0{number + 1}": scan(number, 1).mean() for number in range(3)}
    table = built(folder, path)
    assert means(path, "t2-tse-tra") == expected
    assert "IDs in the DICOM headers" in said(table) and table.attrs["unmatched"] == ["labels.csv"]
    built(folder, path, image="b0={patient}#DWI#1")
    assert means(path, "b0") == expected
    assert len(source_files(read_cohort(path).cases[0].images["b0"])) == 24


def test_the_headers_give_the_ids_on_request(original, tmp_path):
    folder = refiled(original, tmp_path / "x", lambda header, number: f"{number % 2}/{number}.dcm")
    with pytest.raises(InputError, match="--patient header"):
        built(folder)
    assert list(built(folder, patient="header")["patient"]) == ["P01", "P02", "P03"]
    with pytest.raises(InputError, match="a pattern has no path"):
        built(folder, patient="header", image="0/{patient}")


@pytest.mark.parametrize("image", [None, "t2-tse-tra=images/{patient}#T2*"])
def test_masks_that_are_filed_apart_are_found_by_the_series_that_they_name(original, tmp_path, image):
    def place(header, number):
        return f"contours/{number}.dcm" if header.Modality == "RTSTRUCT" else f"images/{header.PatientID}/{number}.dcm"

    table = built(refiled(original, tmp_path, place), image=image and [image, "t1=images/{patient}#T1*"])
    assert [pydicom.dcmread(tmp_path / mask).PatientID for mask in table["mask"]] == ["P01", "P02", "P03"]


@pytest.mark.parametrize("options", [{"patient": "header"}, {"image": "images/{patient}#T1*"}])
def test_masks_under_other_ids_do_not_leave_the_images_to_be_measured_whole(original, tmp_path, options):
    def place(header, number):
        if header.Modality != "RTSTRUCT":
            return f"images/{header.PatientID}/{number}.dcm"
        header.PatientID = "anonymous"
        return f"contours/{number}.dcm"

    with pytest.raises(InputError, match="patient ID of its image"):
        built(refiled(original, tmp_path, place), **options)


@pytest.mark.parametrize("fault", [{"ImageOrientationPatient": [1, 0, 0]}, {"Columns": None}])
def test_a_malformed_series_fails_only_the_case_that_chooses_it(export, fault):
    for file in sorted(export.glob("P02/DICOM/IM2*")):
        header = pydicom.dcmread(file)
        header.update(fault)
        header.save_as(file)
    assert len(built(export, image="{patient}#DWI#2")) == 3
    built(export, image="{patient}#T2*")
    good, bad, _ = (case.images[""] for case in read_cohort(export / "cohort.csv").cases)
    assert read_image(good).array.shape == (12, 40, 40)
    with pytest.raises(InputError, match="malformed"):
        read_image(bad)


def test_folders_of_sequences_above_the_patients_are_no_classes(original, tmp_path):
    def place(header, number):
        kind = "T1" if header.Modality == "RTSTRUCT" else header.SeriesDescription[:2].upper()
        return kind in ("T1", "T2") and f"{kind}/{header.PatientID}/{number}.dcm"

    table = built(refiled(original, tmp_path, place))
    assert list(table) == ["patient", "image_t1-tse-tra", "image_t2-tse-tra", "mask"] and len(table) == 3
    assert len(built(tmp_path, image=list(table.attrs["offers"])[:3:2])) == 3


def test_the_series_that_a_mask_names_outranks_the_masks_file_name(tmp_path):
    for number, (name, mask) in enumerate((("MR_T1", "RS_mr"), ("PET", "RS_ct")), 1):
        write_series(slices(volume(), "MR", number=number), tmp_path / "A" / name)
        write_rtstruct(tmp_path / "A" / f"{mask}.dcm", volume(), [("GTV", [square(1, 2, 2, 5, 5)])], series=number)
    assert rows(built(tmp_path)) == ["A A/MR_T1 A/PET A/RS_mr.dcm A/RS_ct.dcm"]


def test_a_number_that_is_another_b_value_for_some_patients_is_pointed_out(export):
    for file in (export / "P02").rglob("IM4*"):
        header = pydicom.dcmread(file)
        header.DiffusionBValue = 50
        header.save_as(file)
    notes = said(built(export, image="{patient}#DWI#2"))
    assert "b = 800 for 2 patients (P01, P03), b = 50 for 1 patient (P02)" in notes


def test_a_mask_with_a_sign_in_its_name_is_no_image(tmp_path):
    table = built(tree(tmp_path, ["P#1.png", "P#1_mask.png"]), image="{patient}.png", mask="{patient}_mask.png")
    assert rows(table) == ["P#1 P#1.png P#1_mask.png"]


def test_ids_that_start_anew_in_each_folder_are_pointed_out(tmp_path):
    table = built(tree(tmp_path, "A/1.png B/1.png"), image="{site}/{patient}.png")
    assert "differ in site: if those are different people" in said(table)


@pytest.mark.parametrize("options", [{}, {"image": "{patient}#DWI#2"}, {"patient": "header"}])
def test_other_processes_read_an_export_alike(original, tmp_path, options):
    export = refiled(original, tmp_path, lambda header, number: f"{header.PatientID}/{number}.dcm")
    alone, shared = (er.cohort(export, jobs=jobs, **options) for jobs in (1, 2))
    assert shared.equals(alone)
    assert shared.attrs == alone.attrs


def test_a_structure_set_is_parsed_once(export, monkeypatch):
    parsed, read = [], pydicom.dcmread
    monkeypatch.setattr(pydicom, "dcmread", lambda path, **how: parsed.append(path.name) or read(path, **how))
    assert len(er.cohort(export, jobs=1)) == parsed.count("RS.dcm")
