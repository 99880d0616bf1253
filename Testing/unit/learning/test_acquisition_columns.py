import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.learning.data.acquisition import acquisition_columns, acquisition_table
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.outcomes import Classification
from Testing.unit.learning.cohorts import cohort, feature_names, quick


def data_of(table, label="diagnosis"):
    return study_data(table, Classification(label), settings=quick().analysis)


@pytest.mark.parametrize(
    "name",
    [
        *("Scanner", "scanner_id", "ManufacturerModelName", "MagneticFieldStrength", "Slice thickness (mm)", "kernel"),
        *("ConvolutionKernel", "KVP", "spacing_z", "diagnostics_t1_intensity_scale", "diagnostics_Image-original_Mean"),
        *("CenterID", "siteName", "Centre_no", "StudySite", "CT_thickness", "kV", "kVp", "TR"),
    ],
)
def test_a_column_of_acquisition_is_known_by_its_name(name):
    assert acquisition_columns([name]) == [name]


def test_measurements_of_the_lesion_are_not_acquisition():
    names = [
        "diagnostics_size",
        "diagnostics_Image-original_Maximum",
        "kernel_density",
        "tumour_site",
        "wall_thickness",
    ]
    assert not acquisition_columns([*names, "glcm_contrast_voxel_size_2_bins_32"])


def test_acquisition_is_read_and_never_predicts():
    table = cohort(slices=1, names=["u", "v"]).assign(field_strength=[1.5, 3] * 15, Vendor=["GE", "ge", "Philips"] * 10)
    data = data_of(table.assign(**{"diagnostics_Image-original_Spacing": "(0.5, 0.75, 3.0)"}))
    assert list(data.features) == ["u", "v"]
    assert set(data.acquisition["Vendor"]) == {"ge", "philips"}
    assert data.acquisition.filter(like="original_Spacing").iloc[0].tolist() == [0.5, 0.75, 3]
    assert "Vendor" not in data_of(table.assign(Vendor=table["diagnosis"]), "Vendor").acquisition


def test_numbered_scanners_are_categories_and_numbered_settings_are_not():
    data = data_of(cohort(slices=1).assign(scanner=[*range(15)] * 2, kvp=[100, 120, 140] * 10))
    assert list(data.acquisition[["scanner", "kvp"]].select_dtypes("number")) == ["kvp"]
    assert data.acquisition["scanner"].nunique() == 15


def test_headings_tell_a_target_lesions_features_from_what_became_of_the_patient():
    features = ["Target_SUVmax", "Target_TLG", "Target_ADCmean", "Metastasis_HU_p90"]
    table = cohort(slices=1, names=[*features, "days_last_contact", "Local_control_time"])
    assert list(data_of(table).features) == features


@pytest.mark.parametrize(
    "names", [feature_names(2, sequences=("t1", "adc")), ["t1.Mean", "t1.SD", "adc.Mean", "adc.SD", "adc.Energy"]]
)
def test_a_missing_sequence_is_acquisition(names):
    table = cohort(slices=1, names=names)
    table.loc[:3, table.columns.str.startswith("adc")] = np.nan
    assert data_of(table).acquisition.filter(like="missing").sum().to_dict() == {"missing adc": 4}


@pytest.mark.parametrize(("sizes", "counts"), [([256, 512, None], True), ([160, 160, None], False)])
def test_the_size_of_pictures_is_acquisition_where_it_varies(sizes, counts):
    cells = pd.DataFrame({"diagnostics_us_picture_size": sizes}, dtype=float)
    found = acquisition_table(cells[acquisition_columns(cells)], cells[[]])
    assert ("diagnostics_us_picture_size" in found) == counts


@pytest.mark.parametrize("dtype", [object, str, "category"])
def test_a_word_for_no_value_is_read_as_an_empty_cell(dtype):
    columns = {"scanner": ["Unknown", "Other Inc", "none"], "slice_thickness": ["1.5", "5", "not recorded"]}
    cells = pd.DataFrame(columns, dtype=dtype)
    found = acquisition_table(cells, cells[[]])
    assert found["scanner"].tolist() == ["", "other inc", "none"]
    np.testing.assert_array_equal(found["slice_thickness"], [1.5, 5, np.nan])


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("column", "values", "codes"),
    [
        ("slice_thickness", [1, 2.5, 9], [0, -1, -999, 99, 999.9]),
        ("slice_thickness", ["0.5 mm", "5 mm"], ["0 mm", "0.0mm", "-1 mm", "−1", "999 mm"]),
        ("echo_time", [80, 99], [9999]),
        ("pixel_spacing", ["(0.5, 0.5)", "(1, 1)"], ["(0, 0)", "(-1, -1)", "-1", "999"]),
        ("scanner", [0, 1, 2], [-1, 9, 99, 888]),
        ("scanner", [4711, 4712], [0]),
        ("scanner", ["GE", "Siemens"], ["0", "-1", "9", "999"]),
        ("scanner", list(range(1, 10)), []),
        ("scanner", list(range(1, 12)), [99]),
        ("scanner", [-1, 1], []),
        ("field_strength_3T", [0, 1], []),
        ("slice_thickness", [-1.2, -1, 0, 0.7], []),
        ("spacing_between_slices", [-3, -5], []),
        ("diagnostics_intensity_offset", [-1024, -1, 0, 12, 999], []),
    ],
)
def test_a_number_for_no_value_is_read_as_an_empty_cell(column, values, codes, as_text):
    cells = pd.DataFrame({column: values + codes}, dtype=str if as_text else None)
    found = acquisition_table(cells, cells[[]])
    assert (found.isna() | (found == "")).all(axis=1).tolist() == [False] * len(values) + [True] * len(codes)
