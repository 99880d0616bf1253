"""PyRadiomics' shape baselines, from its files and its settings to our row."""

import ast
import csv

import pytest
import SimpleITK as sitk

from Testing.reference.whole_runs import execute
from Testing.unit.pipeline.lesions import values

CASES = ("brain1", "brain2", "breast1", "lung1", "lung2")
RESAMPLED = [f"{case}_resampling" for case in CASES[:3]]  # the lung images are cropped, which moves the grid
# For brain1, PyRadiomics itself no longer gives these four baseline values, so its live ones stand in.
OUTDATED = [f"original_shape_{name}" for name in ("MeshVolume", "SurfaceArea", "Sphericity", "SurfaceVolumeRatio")]


def baseline(folder, family):
    with (folder / "baseline" / f"baseline_{family}.csv").open() as file:
        lines = {line[0]: line[1:] for line in csv.reader(file)}
    columns = lines.pop("featureName")
    return {column: {key: cells[at] for key, cells in lines.items()} for at, column in enumerate(columns)}


def wanted(column, family):
    """A baseline column's parameter file and values."""
    expected = {name: float(cell) for name, cell in column.items() if name.startswith("original_")}
    setting = ast.literal_eval(column["diagnostics_Configuration_Settings"])
    return {"setting": setting, "featureClass": {family: [name.split("_")[2] for name in expected]}}, expected


@pytest.mark.parametrize("column", [*CASES, *RESAMPLED])
def test_every_usable_3d_shape_baseline_is_reproduced(data, column):
    folder, case = data / "pyradiomics_baseline", column.split("_")[0]
    parameters, expected = wanted(baseline(folder, "shape")[column], "shape")
    files = folder / f"{case}_image.nrrd", folder / f"{case}_label.nrrd"
    if column == "brain1":
        pytest.importorskip("radiomics")
        live = execute(*files, parameters)
        assert all(live[name] != pytest.approx(expected[name], rel=1e-5) for name in OUTDATED)
        expected |= {name: live[name] for name in OUTDATED}
    assert values(*files, parameters) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_the_2d_shape_baseline_is_reproduced_from_a_mask_of_one_slice(data, case):
    folder = data / "pyradiomics_baseline"
    parameters, expected = wanted(baseline(folder, "shape2D")[f"{case}_shape2D"], "shape2D")
    mask = sitk.ReadImage(folder / f"{case}_label.nrrd")
    largest = int(sitk.GetArrayViewFromImage(mask).sum(axis=(1, 2)).argmax())
    found = values(folder / f"{case}_image.nrrd", mask[:, :, largest : largest + 1], parameters)
    assert found == pytest.approx(expected, rel=1e-6)
