"""PyRadiomics' published baselines, from its files and its settings to our row."""

import ast
import csv

import pytest

from Testing.unit.pipeline.lesions import values

CASES = ("brain1", "brain2", "breast1", "lung1", "lung2")
MATRIX = ("", "_2d", "_FBN", "_flatRegion", "_normalization", "_resampling", "_resegmentation")
CONFIGURATIONS = {
    "firstorder": ("", "_normalization", "_resampling", "_resegmentation"),
    "glcm": (*MATRIX, "_combined"),
    "glrlm": (*MATRIX, "_combined"),
    "gldm": MATRIX,
    "glszm": MATRIX,
    "ngtdm": MATRIX,
    "shape": ("", "_resampling"),
    "shape2D": ("_shape2D",),
}
# The lung images are cropped, and these two depend on the whole image.
UNUSABLE = {f"{case}_{step}" for case in ("lung1", "lung2") for step in ("normalization", "resampling")}


def baseline(folder, family):
    with (folder / "baseline" / f"baseline_{family}.csv").open() as file:
        lines = {line[0]: line[1:] for line in csv.reader(file)}
    columns = lines.pop("featureName")
    return {column: {key: cells[at] for key, cells in lines.items()} for at, column in enumerate(columns)}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("family", [family for family in CONFIGURATIONS if family != "shape2D"])
def test_every_usable_baseline_column_is_reproduced(data, family, case):
    folder = data / "pyradiomics_baseline"
    table = baseline(folder, family)
    assert set(table) == {name + ending for name in CASES for ending in CONFIGURATIONS[family]}
    for column in sorted({case + ending for ending in CONFIGURATIONS[family]} - UNUSABLE):
        expected = {name: float(cell) for name, cell in table[column].items() if name.startswith("original_")}
        parameters = {
            "setting": ast.literal_eval(table[column]["diagnostics_Configuration_Settings"]),
            "featureClass": {family: [name.split("_")[2] for name in expected]},
        }
        found = values(folder / f"{case}_image.nrrd", folder / f"{case}_label.nrrd", parameters)
        assert found == pytest.approx(expected, rel=1e-6), column
