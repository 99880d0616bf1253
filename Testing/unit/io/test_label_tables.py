"""Label tables as they are found, and rows added to a user's own table."""

import pandas as pd
import pytest

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.io.cohort.table import read_cohort
from EntropyRadiomicsLib.io.tables.features import read_features
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.values import as_category
from EntropyRadiomicsLib.workflows.collect import add_case
from Testing.unit.io.test_cohorts import table, tree


@pytest.mark.parametrize(
    ("patients", "ids", "expected"),
    [
        ("TCGA_CS_4941,P 2,p3", "tcga-cs-4941,P2,P.3", "012"),
        ("A,P-1,P_1", "a,p1", "0--"),
        ("A,P-1,P_1", "a,P_1", "0-1"),
        ("A,p1", "a,P-1,P_1", "0-"),
        ("A,P1_1,P2-1", "a,P11,P2_1", "0-2"),
    ],
)
def test_ids_match_across_separators_and_case_only_where_no_other_could(tmp_path, patients, ids, expected):
    labels = table(tmp_path, "patient,y\n" + "".join(f"{one},{at}\n" for at, one in enumerate(ids.split(","))))
    joined, warnings = join_labels(pd.DataFrame({"patient": patients.split(",")}), labels)
    assert "".join(cell or "-" for cell in joined["y"]) == expected
    assert joined["patient"].tolist() == patients.split(",") and "separators and letter case" in warnings[0]


def test_ids_that_only_start_as_the_labels_do_get_the_way_out(tmp_path):
    with pytest.raises(InputError, match=r"\{patient\}_\*"):
        join_labels(pd.DataFrame({"patient": ["CS_49_1996"]}), table(tmp_path, "patient,y\nCS_49,a\n"))


def test_a_duplicated_column_is_refused_only_where_it_is_used_and_differs(tmp_path):
    labels = table(tmp_path, "patient,y,note,y,note\nP1,a,u,a,v\n")
    joined, _ = join_labels(pd.DataFrame({"patient": ["P1"]}), labels)
    assert as_category(joined["y"]).tolist() == ["a"]
    with pytest.raises(InputError, match="two columns named 'note'"):
        as_category(joined["note"])
    assert read_features(table(tmp_path, "patient,a,note,note\nP1,1,u,v\n"))["a"].tolist() == [1]
    with pytest.raises(InputError, match="two columns named 'patient'"):
        join_labels(joined, table(tmp_path, "patient,patient,z\nP1,P2,a\n"))


def test_an_error_of_many_rows_is_given_once_and_others_stay():
    same = [f"Pat {n} (a{n}.png): sequence t1: /x/Pat {n}/a.png has {n},000 pixels" for n in range(20)]
    other = ["Q: sequence t2: /x/a.png has 3 pixels", "R: it is empty", "S: it is empty"]
    first, *rest = once_each([*same, *other])
    assert first.startswith(same[0]) and "The same in 20 rows, of 20 patients: Pat 0, Pat 1" in first
    assert rest == other


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '\ufeffsep=;\r\nPatient;note;image;mask;y\r\nA;"x\ny";a;m;1,5\r\n',
            '\ufeffsep=;\r\nPatient;note;image;mask;y\r\nA;"x\ny";a;m;1,5\r\nB;;{0}i.nrrd;{0}m.nrrd;\'=1\r\n',
        ),
        (
            "patient\tsegment\timage\tmask\tn\tn\nB\tGTV\ta\tm\t1\t2\nA\tGTV\tb\tm",
            "patient\tsegment\timage\tmask\tn\tn\ty\nA\tGTV\tb\tm\t\t\t\nB\tGTV\t{0}i.nrrd\t{0}m.nrrd\t\t\t'=1\n",
        ),
    ],
)
def test_an_added_case_leaves_the_rest_of_the_table_as_it_was(tmp_path, before, after):
    path = tree(tmp_path, "i.nrrd m.nrrd") / "cohort.csv"
    path.write_bytes(before.encode())
    case = Case("B", {"": tmp_path / "i.nrrd"}, {"": tmp_path / "m.nrrd"})
    assert add_case(path, case, ["GTV"], {"y": "=1"}, replace=True) == 2
    assert path.read_bytes().decode() == after.format("cases/B-1/")
    with pytest.raises(InputError, match="already in the cohort"):
        add_case(path, case, ["GTV"], {}, replace=False)


@pytest.mark.parametrize(("column", "cell"), [("segment", "GTV"), ("picture_spacing", "1 x 1 x 5")])
def test_labels_do_not_pass_for_choosing_what_is_measured(tmp_path, column, cell):
    cohort = pd.DataFrame({"patient": ["a"], "image": ["a.png"], "mask": ["a_mask.png"]})
    labels = table(tmp_path, f"patient,{column.title()}\na,{cell}\n")
    assert any(f"{column} changes no measurement" in text for text in read_cohort(cohort, labels=labels).warnings)
    assert not read_cohort(cohort.assign(**{column: cell}), labels=cohort[["patient"]].assign(y=1)).warnings
