"""Columns that name a person reach no output unless they are asked for."""

import io
import zipfile

import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.workflows.people import names_a_person
from Testing.workflow.running import QUICK, contents

PERSONAL = """name, Name, PatientName, Patient's Name, patient_full_name, first name, LastName, SURNAME, pt_name,
name.1, Name_x, Last, BRTHDTC, initials, PatientID, patient_number, Patientennummer, PatientBirthName,
DOB, D.O.B., dob (dd/mm/yyyy), Date of Birth, PatientBirthDate, birth_year, MRN, patient_mrn, MRN#, MR No.,
Medical Record Number, record_no, hospital number, NHS number, AccessionNumber, accession_ct, SSN, address, E-mail,
ReferringPhysicianName, Nachname, Vorname, Geburtsdatum, Geb.-Datum, Fallnummer, Nom, Prénom, Nom du patient,
Date de naissance, N° dossier, Nombre, Apellidos, Fecha de nacimiento, Nome do paciente, Cognome, Data di nascita,
Geboortedatum, Doğum Tarihi, ФИО, Дата рождения, 姓名, 患者姓名, 出生日期, 住院号, 氏名, 生年月日, 이름, 생년월일"""
HARMLESS = """patient, hospital_id, segment_name, site_name, hospital, hospital_name, file_name, filename, scanner name,
age, age_at_first_birth, birth_weight, sex, diagnosis, label, scan_date, record, slice, exam, Unnamed: 0,
mrN, pT_N, IPP (mm), DOB_stress, SSN_size,
dobutamine, mRNA, nombre de lésions, nominal, initial_size, accuracy, phenotype, 年龄, name_original_glcm_Contrast"""


def test_headings_of_persons_are_told_from_others():
    assert [name for name in map(str.strip, PERSONAL.split(",")) if not names_a_person(name)] == []
    assert [name for name in map(str.strip, HARMLESS.split(",")) if names_a_person(name)] == []


@pytest.fixture
def named(own_cohort):
    rows = pd.read_csv(own_cohort)
    rows.assign(Name="Secret " + rows["patient"], birth_year=1940 + rows.index).to_csv(own_cohort, index=False)
    labels = own_cohort.with_name("labels.csv")
    rows[["patient"]].assign(MRN=7654321000 + rows.index).to_csv(labels, index=False)
    return own_cohort, labels


def test_a_feature_table_carries_them_only_if_they_are_kept_or_are_the_ids(named):
    cohort, labels = named
    table = er.extract_table(cohort, labels=labels, protocol=QUICK)
    assert {"age", "diagnosis"} <= set(table.frame) and not {"Name", "birth_year", "MRN"} & set(table.frame)
    assert "Name, birth_year, MRN" in table.warnings[0]
    kept = er.extract_table(cohort, patient="name", keep="Birth Year", protocol=QUICK)
    assert (kept.frame["patient"][0], kept.frame["birth_year"][0]) == ("Secret phantom01", "1940")
    with pytest.raises(er.InputError, match="no column 'nmae'"):
        er.extract(cohort, keep="nmae")


def test_the_cells_decide_where_a_heading_does_not(own_cohort):
    rows = pd.read_csv(own_cohort)[:4].rename(columns={"patient": "StudyID"})
    personal = {"Patient": "Secret Person", "Hospital ID": rows.index + 7654321}
    for cells, is_kept in ((personal, False), ({"Patient": "P-7", "Hospital ID": [1, 1, 2, 2]}, True)):
        rows.assign(**cells).to_csv(own_cohort, index=False)
        frame = er.extract_table(own_cohort, patient="StudyID", protocol=QUICK).frame
        assert ("cohort_Patient" in frame, "Hospital ID" in frame) == (is_kept, is_kept)


def test_no_file_of_a_study_holds_them_and_a_record_number_is_no_predictor(named, study_folder, tmp_path):
    cohort, labels = named
    numbers = pd.read_csv(study_folder / "features.csv").filter(like="glcm").iloc[:, :3].set_axis(list("abc"), axis=1)
    foreign = pd.read_csv(cohort).merge(pd.read_csv(labels))[["patient", "diagnosis", "Name", "birth_year", "MRN"]]
    options = {"protocol": QUICK, "covariates": "birth_year", "output": tmp_path / "out"}
    study = er.run_study(foreign.join(numbers), "diagnosis", **options)
    assert (list(study.result.data.features), list(study.result.data.covariates)) == (list("abc"), ["birth_year"])
    files = contents(tmp_path / "out")
    assert b"Name, MRN" in files["report.html"] and b"Name, MRN" in files["features.notes.csv"]
    for archive in [zipfile.ZipFile(io.BytesIO(files[name])) for name in ("results.xlsx", "model.ermodel")]:
        files |= {name: archive.read(name) for name in archive.namelist()}
    assert [name for name, content in files.items() if b"Secret" in content or b"76543210" in content] == []
