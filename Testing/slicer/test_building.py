"""From a download, an export or the DICOM database to a report, by clicks."""

import pydicom
import pytest
import slicer

from Testing.host.pythonqt import real
from Testing.slicer.support import columns, read_rows

STACK = "{patient}_*/TCGA_{site}_*_{slice}"
QUICK = (
    "{entropy: null, regions: {outer_rings: [], inner_rings: []},"
    " analysis: {validation: {repeats: 1}, classifiers: [{method: logistic}]}}"
)


@pytest.fixture
def database(scans):
    rows = real(slicer.dicomDatabase).rows
    for file in sorted((scans / "export").rglob("*.dcm")):
        owner = file.relative_to(scans / "export").parts[0]
        series = pydicom.dcmread(file, specific_tags=["SeriesInstanceUID"]).SeriesInstanceUID
        rows.append((owner, f"study {owner}", str(series), str(file)))
    yield
    rows.clear()


@pytest.fixture
def builder(user):
    user.open_tab("Study")
    user.unfold("BuildSection")
    return user


def shown(title):
    from EntropyRadiomicsSlicer.scene.results import Result

    return columns(Result.latest("Build").tables[title])


def study(user, scans, labels, label):
    user.unfold("StudyAdvanced")
    user.type("StudyLabels", labels)
    user.type("StudyJobs", "1")
    user.wait()
    user.choose("StudyLabel", label)
    user.choose("StudyProtocol", "From a file…")
    (scans / "quick.yaml").write_text(QUICK)
    user.type("StudyProtocolFile", scans / "quick.yaml")
    user.run("StudyRun")
    assert user.read("StudyError") == ""


def test_a_download_of_colour_slices_goes_from_folder_to_report(builder, scans, tmp_path):
    builder.click("BuildFolderFolder", path=scans / "kaggle_3m")
    builder.run("BuildPreview")
    assert "with a pattern in “Images”" in builder.read("BuildError")
    assert "type in “Patient column”, under “Advanced”: ‘folder’ if each" in builder.read("BuildError")
    builder.type("BuildImages", f"flair={STACK}.tif#2; post={STACK}.tif#3")
    builder.type("BuildMasks", f"{STACK}_mask.tif")
    builder.type("BuildSpacing", "0.9, 0.9, 5")
    builder.run("BuildPreview")
    assert builder.read("BuildSummary").startswith("12 cases of 12 patients. 2 files matched nothing")
    assert set(shown("Cohort")["site"]) == {"CS", "DU"}
    assert shown("Files that matched nothing")["File"] == ["README.md", "data.csv"]

    (tmp_path / "cohort.csv").write_text("my own work")
    builder.run("BuildSave", path=tmp_path / "cohort.csv")  # the file dialog has asked
    builder.wait(until=lambda: builder.read("BuildStatus").startswith("Saved"), seconds=120)
    study(builder, scans, scans / "kaggle_3m" / "data.csv", "neoplasm_histologic_grade")
    assert (tmp_path / "cohort-study-1" / "report.html").is_file()
    rows = read_rows(tmp_path / "cohort-study-1" / "features.csv")
    assert len(rows) == 12 and float(rows[0]["diagnostics_flair_spacing_z"]) == 5

    builder.unfold("OpenCaseSection")
    builder.choose("OpenCase", builder.choices("OpenCase")[0])
    builder.wait()
    volumes = slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")
    assert [node.GetSpacing() for node in volumes] == [pytest.approx((0.9, 0.9, 5))] * 2


def test_patients_and_series_are_ticked_in_the_dicom_database(builder, database, scans, tmp_path):
    builder.choose("BuildOrigin", "The DICOM database")
    builder.run("BuildPreview")
    assert "Choose the patients" in builder.read("BuildError")
    builder.click("BuildAllPatients")
    builder.toggle("BuildPatients", "P12")
    builder.run("BuildPreview")
    assert shown("DICOM series")["Description"][:4] == ["Localizer", "t1_tse_tra", "T2 TSE tra", "DWI"]
    builder.toggle("BuildSeries", "MR T2 TSE tra (11 of 11)")
    builder.toggle("BuildSeries", "MR DWI #2 b = 800 (11 of 11)")
    builder.run("BuildSave", path=tmp_path / "cohort.csv")
    assert list(read_rows(tmp_path / "cohort.csv")[0]) == ["patient", "image_t2-tse-tra", "image_dwi-2", "mask"]
    study(builder, scans, scans / "export" / "labels.csv", "diagnosis")
    rows = read_rows(tmp_path / "cohort-study-1" / "features.csv")
    assert len(rows) == 11 and (tmp_path / "cohort-study-1" / "report.html").is_file()
    difference = float(rows[0]["dwi-2_original_firstorder_Mean"]) - float(
        rows[0]["t2-tse-tra_original_firstorder_Mean"]
    )
    assert difference == pytest.approx(25, abs=2)


def test_a_script_builds_a_cohort_from_an_export(logic, scans):
    table = columns(logic.buildCohort(scans / "export", image={"t1": "{patient}#t1*"}))
    assert table["image_t1"][1] == str(scans / "export" / "P02" / "DICOM#3")
    with pytest.raises(RuntimeError, match="no patient with the ID “P01”"):
        logic.buildCohort(["P01"])


def test_adding_a_case_keeps_the_tables_separator_and_columns(user, phantom, tmp_path):
    before = "My study\r\n\r\nID;Age;Image;Mask;label\r\n007;61,5;a.nrrd;m.nrrd;benign\r\n"
    (tmp_path / "cohort.csv").write_bytes(before.encode())
    user.open_tab("Study")
    user.type("StudySource", tmp_path / "cohort.csv")
    for section in ("StudyAdvanced", "AddCaseSection"):
        user.unfold(section)
    for name, text in (("StudyPatient", "ID"), ("AddCasePatient", "008"), ("AddCaseLabel", "malignant")):
        user.type(name, text)
    user.wait()
    user.run("AddCaseRun")
    assert user.read("AddCaseError") == ""
    added = (tmp_path / "cohort.csv").read_bytes().decode().removeprefix(before).split(";")
    assert (added[:2], added[4:]) == (["008", ""], ["malignant\r\n"]) and (tmp_path / added[3]).is_file()
