"""Workbooks whose cells are merged or were never calculated."""

import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.cohort.table import read_cohort
from EntropyRadiomicsLib.io.tables.features import read_features, read_table
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.values import as_category

ROWS = [
    ["Lesions"],
    ["patient", "label", "note", "size", "image"],
    ["A", "a", "fine", 1.5, "a.nii"],
    ["B", "b", "blurred", 2.5, "b.nii"],
    ["C", "b", "fine", 4, "c.nii"],
    ["Sizes are in ml"],
]


def workbook(folder, *merged, **cells):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for span in ("A1:E1", "A6:E6", *merged):
        book.active.merge_cells(span)
    for name, value in cells.items():
        book.active[name] = value
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def rewritten(path, *changes):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_name("b.xlsx"), "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            for pattern, replacement in changes:
                content = re.sub(pattern, replacement, content)
            new.writestr(name, content)
    return path.with_name("b.xlsx")


def labels_of_features(path):
    return as_category(read_features(path)["label"]).tolist()


def labels_of_cohort(path):
    return as_category(pd.Series([case.cells["label"] for case in read_cohort(path).cases])).tolist()


def joined_labels(path):
    return as_category(join_labels(pd.DataFrame({"patient": [*"ABC"]}), path)[0]["label"]).tolist()


@pytest.mark.parametrize("labels", [labels_of_features, labels_of_cohort, joined_labels])
def test_ids_and_labels_need_a_value_in_each_cell_and_titles_and_notes_do_not(tmp_path, labels):
    assert labels(workbook(tmp_path, "C3:C4", C5="=A5", A1="=TODAY()")) == ["a", "b", "b"]
    for column in "AB":
        with pytest.raises(InputError, match=rf"Cell {column}5 in {column}4:{column}5 of a.xlsx is merged"):
            labels(workbook(tmp_path, f"{column}4:{column}5"))
        with pytest.raises(InputError, match=rf"Cell {column}4 of a.xlsx holds a formula"):
            labels(workbook(tmp_path, **{f"{column}4": "=C4"}))


def test_so_do_features_and_paths(tmp_path):
    with pytest.raises(InputError, match="Cell D4 in D3:D5"):
        read_features(workbook(tmp_path, "D3:D5"))
    with pytest.raises(InputError, match=r"Cell D3 .* formula"):
        read_features(workbook(tmp_path, D3="=1", D4="=2", D5="=3"))
    with pytest.raises(InputError, match=r"Cell E4 .* formula"):
        read_cohort(workbook(tmp_path, E4='=A4&".nii"'))
    with pytest.raises(InputError, match="Cell D2 in C2:D2"):
        read_features(workbook(tmp_path, "C2:D2"))


def test_a_formula_gives_the_value_that_a_spreadsheet_stored(tmp_path):
    path, empty = workbook(tmp_path, D3="=1-1", B4='=""'), r"<v ?/>|<v></v>"
    stored = [(rf"(1-1</f>)({empty})", r"\1<v>0</v>"), ('<c r="B4"', '<c r="B4" t="str"')]
    found = read_features(rewritten(path, *stored, ('fullCalcOnLoad="1"', "")))
    assert (found["size"].tolist(), found["label"].tolist()) == ([0, 2.5, 4], ["a", "", "b"])
    with pytest.raises(InputError, match=r"Cell D3 .* formula"):  # the 0 that XlsxWriter stores for any formula
        read_features(rewritten(path, *stored))


@pytest.mark.parametrize(
    "change",
    [(r"<dimension [^>]*>", ""), (r'ref="A1:E6"', 'ref="A1:XFD1048576"'), (r'ref="A1:E6"', 'ref="A1"')],
    ids=["none", "too large", "too small"],
)
def test_the_size_that_a_sheet_states_is_not_believed(tmp_path, change):
    assert labels_of_features(rewritten(workbook(tmp_path), change)) == ["a", "b", "b"]


def test_a_coloured_cell_far_to_the_right_does_not_count_towards_the_limit(tmp_path):
    book = openpyxl.Workbook()
    for row in [("patient", "value"), *((f"P{number}", number) for number in range(3500))]:
        book.active.append(row)
    book.active["XFD2"].fill = openpyxl.styles.PatternFill("solid", fgColor="FFFF00")
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").shape == (3500, 2)
