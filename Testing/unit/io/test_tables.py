import codecs
import csv
import gzip
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.tables.columns import find_column
from EntropyRadiomicsLib.io.tables.delimited import plain_columns
from EntropyRadiomicsLib.io.tables.features import read_features, read_table
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.write import write_table, write_workbook

CLEAN = "patient,label,mean,count\n007,a,1.5,1200\n07,b,-0.25,\nNA,a,1234.125,3\n"
EXPECTED = pd.DataFrame(
    {"patient": ["007", "07", "NA"], "label": ["a", "b", "a"], "mean": [1.5, -0.25, 1234.125], "count": [1200, None, 3]}
)
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'patient,label,mean,count\n007,a,"1,5",1200\n07,b,"-0,25",\nNA,a,"1234,125",3\n',
    "thousands": "patient;label;mean;count\n007;a;1,5;1.200\n07;b;−0,25;n/a\nNA;a;1.234,125;3\n",
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows and columns": "\n,,,,,\n" + CLEAN.replace("\n", ",,\n\n"),
    "title": "Lesions\nExported on Monday, by the lab\n\n" + CLEAN,
    "padded title": "Lesions, all;;;\n" + CLEAN.replace(",", ";"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "a row of dashes": CLEAN.replace("007", ",,-,-\n007"),
    "header again": CLEAN.replace("NA,", "patient,label,mean,count\nNA,"),
}
FORMULAS = [
    "=1+1",
    "+cmd|' /C calc'!A0",
    "-2+3",
    "@SUM(A1)",
    "'=quoted",
    "a;=1",
    'say "a,b"',
    "two\nlines",
    "é\x01_x0041_",
]


def table(folder, text, name="table.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("form", FORMS)
def test_a_table_is_the_same_however_it_was_saved(tmp_path, form):
    pd.testing.assert_frame_equal(read_features(table(tmp_path, FORMS[form])), EXPECTED, check_exact=True)


def test_so_is_one_that_is_gzipped_or_in_a_data_frame(tmp_path):
    (tmp_path / "A.CSV.GZ").write_bytes(gzip.compress(CLEAN.encode()))
    for source in (tmp_path / "A.CSV.GZ", EXPECTED, read_table(table(tmp_path, CLEAN))):
        pd.testing.assert_frame_equal(read_features(source), EXPECTED, check_exact=True)


def test_so_is_a_workbook_with_a_cover_sheet_a_title_and_ids_shown_with_zeros(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Lesions"], [], list(EXPECTED), [7, "a", 1.5, 1200], ["07", "b", -0.25], ["NA", "a", 1234.125, 3]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.XLSX")
    pd.testing.assert_frame_equal(read_features(tmp_path / "a.XLSX"), EXPECTED, check_exact=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("-0.25", "O.25"), r"Row 3, column 'mean'.*'O.25' is not a number"),
        (CLEAN.replace("-0.25", "1_0"), r"Row 3, column 'mean'"),
        (CLEAN.replace("-0.25", '"0,25"'), r"Row 3, column 'mean'.*decimal mark"),
        ("Title\n\npatient,original_glcm_Idm\na,x\nb,y\n", r"Row 4, column 'original_glcm_Idm'"),
        ('patient,size\na,"1,234"\n', r"could be 1.234 or 1234"),
        (CLEAN.replace("-0.25", "-0,25,1"), "Row 3 .* has 5 cells"),
        (CLEAN[:-8], "Row 4 .* truncated"),
        (CLEAN.replace(",b,", ',"b,'), "Row 3 .* quote"),
        (CLEAN.replace("count", "mean"), "two columns named 'mean'"),
        ("patient,a,b,c,d,e\n" + "P1,1,2,3,4,5\n" * 2, r"Row 3 .*patient P1.* duplicate of row 2"),
        ("patient;a;b;c\nP;1.200;0,5;0.5\n", r"column 'a'.*could be 1200 or 1.200"),
        (CLEAN + "Total,,1235.375,1203\n", "Row 5 .* summary"),
        ("patient,mean\n", "no rows"),
        ("\n\n", "is empty"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named_by_row_and_column(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_features(table(tmp_path, text))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("patient\né".encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16-le"), "CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0 old Excel", "as xlsx"),
        (gzip.compress(CLEAN.encode())[:-12], "truncated"),
        (b"PK\x03\x04 half a workbook", "truncated"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_decoded_says_how_to_save_it(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv")


def test_beside_named_features_other_columns_stay_text(tmp_path):
    text = "patient;age;slice;diagnostics_voxels;diagnostics_protocol;original_glcm_Idm\n1,1;63,5;02;10;12e4;0,5\n"
    assert read_features(table(tmp_path, text)).iloc[0].tolist() == ["1,1", "63.5", "02", 10, "12e4", 0.5]


def test_ids_labels_and_a_row_index_are_never_numbers(tmp_path):
    found = read_features(table(tmp_path, ",ID,y,x\n0,01,0,2.5\n1,1,1,3\n"), text_columns=["id", "Y"])
    assert found.to_dict("list") == {"Unnamed: 0": ["0", "1"], "ID": ["01", "1"], "y": ["0", "1"], "x": [2.5, 3]}


def test_a_class_called_patient_does_not_mark_the_header(tmp_path):
    assert list(read_table(table(tmp_path, "ID,group,x\nA,control,1\nB,patient,2\n"))) == ["ID", "group", "x"]


def test_a_column_is_found_in_other_letter_case_unless_that_is_ambiguous():
    assert find_column(["Patient ID", "x"], "patient_id") == "Patient ID"
    assert find_column(["Label", "label"], "label") == "label"
    with pytest.raises(InputError, match="could each be"):
        find_column(["Label", "label"], "LABEL")
    with pytest.raises(InputError, match="Choose from: a, b"):
        find_column(["a", "b", "original_glcm_Idm"], "c")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".csv.gz"])
def test_our_own_tables_read_back_bit_for_bit(tmp_path, suffix):
    texts = [*FORMULAS, "007", "07", "7", "NA", "-5", "1e3", "TRUE", "#N/A", "'plain", "patient"]
    values = np.random.default_rng(0).integers(0, 2**63 - 2**52, len(texts)).view(float)
    values[:4] = np.nan, -0.0, 0.1 + 0.2, 5e-324
    frame = pd.DataFrame({"patient": texts, "=note": ["", *texts[:0:-1]], "original_glcm_Idm": values})
    write_table(frame, tmp_path / "new" / f"a{suffix}")
    found = read_features(tmp_path / "new" / f"a{suffix}")
    pd.testing.assert_frame_equal(found, frame, check_exact=True)
    assert found["original_glcm_Idm"].to_numpy()[1:].tobytes() == values[1:].tobytes()


def test_numbers_of_any_size_keep_their_bits_and_their_columns(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**64, (70_000, 2), np.uint64).view(float)
    values[:2] = (np.inf, np.nan), (1e-5, -np.inf)
    frame = pd.DataFrame({"a": values[:, 0], "word": "NaN Infinity", "whole": 2**60 + 1, "b": values[:, 1]})
    write_table(frame, tmp_path / "a.csv")
    header, *rows = (line.split(",") for line in (tmp_path / "a.csv").read_text().splitlines())
    assert (header, rows[0]) == (list(frame), ["inf", "NaN Infinity", str(2**60 + 1), ""])
    np.testing.assert_array_equal([[float(row[0] or "nan"), float(row[3] or "nan")] for row in rows], values)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("'=+-@,;|\t\"\n\r a1é", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4))
def test_any_text_reads_back_the_same(tmp_path_factory, texts):
    frame, path = pd.DataFrame({"patient": texts, "note": "x"}), tmp_path_factory.getbasetemp() / "any.csv"
    write_table(frame, path)
    pd.testing.assert_frame_equal(read_table(path), frame)


def outcome(path):
    try:
        return read_features(path).map(lambda cell: cell + 0.0 if isinstance(cell, float) else cell).map(repr).to_dict()
    except InputError as error:
        return str(error)


NUMBERS = st.sampled_from(["1", "2.5", "-0.1", "1e-320", "1.200", "", "NA", "-", "inf", " 7", "12345678901234567891"])
ODD = st.sampled_from(["x", "True", "nA", "1_0", "1,5", '"1,234"', '"a;b,c"', '"', '"a\nb"', "\n", "'-", "1 200", "3 "])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["patient,a,b", ",a,b", "a,b,c", "patient,a,original_glcm_Idm"]),
    st.lists(st.lists(NUMBERS, min_size=3, max_size=3), min_size=1, max_size=3),
    st.lists(st.tuples(st.integers(0, 8), ODD), max_size=2),
    st.sampled_from(",;\t"),
)
def test_pandas_reads_a_table_as_the_row_by_row_reader_does(tmp_path_factory, header, rows, changes, delimiter):
    for at, cell in changes:
        rows[at // 3 % len(rows)][at % 3] = cell
    text = "\n".join(map(delimiter.join, [header.split(","), *rows]))
    path = table(tmp_path_factory.getbasetemp(), text)
    found = outcome(path)
    with mock.patch("EntropyRadiomicsLib.io.tables.sheets.plain_columns", return_value=None):
        assert found == outcome(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block", [16, 17, 2**18])
def test_a_short_row_or_a_blank_line_is_seen_wherever_a_block_of_the_file_ends(tmp_path, monkeypatch, end, block):
    monkeypatch.setattr("EntropyRadiomicsLib.io.tables.delimited._BLOCK_BYTES", block)
    lines = ["patient,a,b", *(f"P{number},{number}.5,7" for number in range(9))]

    def plain(lines):
        (tmp_path / "a.csv").write_bytes(end.join(lines).encode())
        return plain_columns(tmp_path / "a.csv", lambda names: {"a", "b"})

    for tail in ([], [""], [""] * 3):
        assert plain(lines + tail)["a"].tolist() == [number + 0.5 for number in range(9)]
    for at in range(2, 10):
        assert plain([*lines[:at], "P,1", *lines[at:]]) is plain([*lines[:at], "", *lines[at:]]) is None


def test_our_own_tables_are_plain_enough_for_pandas(tmp_path):
    write_table(EXPECTED.assign(label=["é, b", "", "=1"]), tmp_path / "a.csv")
    found = plain_columns(tmp_path / "a.csv", lambda names: {"mean", "count"})
    assert (found["label"], found["mean"].tolist()) == (("é, b", "", "=1"), [1.5, -0.25, 1234.125])


@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
def test_accents_get_the_byte_order_mark_that_excel_needs(tmp_path, suffix, delimiter):
    path = tmp_path / f"a{suffix}"
    for frame in (EXPECTED.assign(label="méningiome"), EXPECTED.rename(columns={"patient": "âge, ans"}), EXPECTED):
        write_table(frame, path)
        assert path.read_bytes().startswith(codecs.BOM_UTF8) == (frame is not EXPECTED)
        options = {"dtype": {frame.columns[0]: str}, "keep_default_na": False, "na_values": [""]}
        pd.testing.assert_frame_equal(pd.read_csv(path, sep=delimiter, **options), frame)
        pd.testing.assert_frame_equal(read_features(path, text_columns=frame.columns[:1]), frame)


def test_no_text_becomes_a_formula(tmp_path):
    frame = pd.DataFrame({"=heading": [*FORMULAS, "\t=1", " =1"]})
    write_table(frame, tmp_path / "a.csv")
    for delimiter in ",;\t":
        with (tmp_path / "a.csv").open(newline="", encoding="utf-8-sig") as stream:
            assert not any(cell[0] in "=+-@\t " for row in csv.reader(stream, delimiter=delimiter) for cell in row)
    write_workbook({"a/b": frame, "other": frame}, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert {cell.data_type for sheet in book for (cell,) in sheet} == {"s"}
    assert book["other"]["A2"].value == "=1+1"


def test_a_table_with_no_rows_keeps_its_columns(tmp_path):
    write_table(pd.DataFrame(columns=["a", "b"]), tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv").shape == (0, 2)


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    path = table(tmp_path, CLEAN)
    with pytest.raises(UnicodeError):
        write_table(pd.DataFrame({"a": ["fine", "\ud800"]}, dtype=object), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (CLEAN, [path])
    with pytest.raises(InputError, match=r"\.csv, \.tsv"):
        write_table(EXPECTED, tmp_path / "a.json")


def test_labels_are_joined_on_the_exact_id_and_the_unmatched_are_listed(tmp_path):
    frame = pd.DataFrame({"patient": ["P1", "P10", "007", "P1", "NA"]}, index=[5, 5, 3, 2, 1])
    labels = table(tmp_path, "Grade;PATIENT;age\nlow;P1;61,5\nhigh;7;70\nhigh;NA;\nlow;P1;61,5\n")
    joined, warnings = join_labels(frame, labels)
    assert joined["Grade"].tolist() == ["low", "", "", "low", "high"]
    assert joined["age"].tolist() == ["61.5", "", "", "61.5", ""]
    assert [warning.split(": ")[-1] for warning in warnings] == ["P10, 007.", "7."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patient,y\n007,a\n007,b\n", "Rows 2 and 3 .* patient 007"),
        ("patient,y\n7,a\n", "leading zeros"),
        ("patient,y\n,a\n007,a\n", "Row 2 .* no ID"),
        ("patient,label\n007,b\n", "Patient 007 has 'a' as label, but 'b'"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        join_labels(EXPECTED, table(tmp_path, text))


def test_labels_are_never_joined_on_a_saved_row_index(tmp_path):
    patients = pd.DataFrame({"patient": ["1", "2"]})
    pd.DataFrame({"PatientID": [1, 2, 3], "label": list("abc")}).to_csv(tmp_path / "labels.csv")
    with pytest.raises(InputError, match="saved row index"):
        join_labels(patients, tmp_path / "labels.csv")


@pytest.mark.parametrize("line", ["", "a title\n"])
def test_a_table_that_pandas_saved_twice_has_no_index_among_its_numbers(tmp_path, line):
    (tmp_path / "t.csv").write_text(line + ",Unnamed: 0,patient,a,b\n0,0,P1,0.5,2\n1,1,P2,0.25,7\n")
    assert list(read_features(tmp_path / "t.csv").select_dtypes(float)) == ["a", "b"]
