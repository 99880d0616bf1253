"""PyRadiomics' published first-order and texture values, each column with its own parameters."""

import ast

import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from Testing.unit.texture.lesions import mismatches

# The lung images in the public data are cropped, and these variants depend on the whole image.
UNUSABLE = {f"lung{number}_{variant}" for number in (1, 2) for variant in ("normalization", "resampling")}


@pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")
@pytest.mark.parametrize("case", ["brain1", "brain2", "breast1", "lung1", "lung2"])
@pytest.mark.parametrize("family", ["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"])
def test_every_usable_baseline_column_matches(data, family, case):
    folder = data / "pyradiomics_baseline"
    baseline = pd.read_csv(folder / "baseline" / f"baseline_{family}.csv", index_col=0, dtype=str)
    columns = [column for column in baseline if column.startswith(case) and column not in UNUSABLE]
    wrong = {}
    for column in columns:
        settings = ast.literal_eval(baseline.at["diagnostics_Configuration_Settings", column])
        expected = baseline[column].filter(regex="^original_").map(float).to_dict()
        parameters = {
            "setting": {key: value for key, value in settings.items() if value is not None},
            "featureClass": {family: [name.split("_")[2] for name in expected]},
        }
        row = er.extract(folder / f"{case}_image.nrrd", folder / f"{case}_label.nrrd", protocol=parameters).iloc[0]
        wrong |= {(column, name): values for name, values in mismatches(row, expected).items()}

    assert columns
    assert wrong == {}
