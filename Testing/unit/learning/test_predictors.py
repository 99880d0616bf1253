"""Which columns of a table predict."""

import numpy as np
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.learning.data.headings import states_size
from EntropyRadiomicsLib.learning.data.predictors import Wanted
from Testing.unit.learning.cohorts import cohort, feature_names, quick
from Testing.unit.learning.test_data import roles

NAMES = [f"f{number}" for number in range(12)]
RANDOM = np.random.default_rng(0)
WHOLE = RANDOM.integers(1, 900, 40)


def foreign(names=NAMES):
    table = cohort(40, slices=1, names=list(names))
    return table.drop(columns=table.filter(like="diagnostics_").columns)


def left_out(table, column):
    data = roles(table)
    assert list(data.features) == NAMES
    return next(reason for reason in data.exclusions["reason"] if column in reason)


@pytest.mark.parametrize(
    ("reason", "names"),
    [
        (
            "outcomes",
            "survival_days Survival.time deadstatus.event OS OS_months OStime PFS time event FollowUp fu_days",
        ),
        ("outcomes", "recurrence time_to_relapse days_to_last_contact Target label class y vital_status is_cancer"),
        ("outcomes", "WHO_grade Overall.Stage IDH1 risk_score"),
        ("identifiers", "X X.1 ID case_id StudyID record_no index level_0 row Case subject_number SeriesUID"),
        ("dates", "date scan_date StudyDate date_of_surgery timestamp"),
    ],
)
def test_a_heading_keeps_a_column_out(reason, names):
    for name in names.split():
        assert left_out(foreign().assign(**{name: WHOLE}), name).startswith(reason), name


@pytest.mark.parametrize(
    ("reason", "values"),
    [
        ("identifiers", RANDOM.permutation(40)),
        ("identifiers", WHOLE.cumsum()),
        ("identifiers", RANDOM.integers(10**6, 10**7, 40)),
        ("dates", 43000 + WHOLE),
        ("dates", 20190100 + WHOLE % 28 + 1),
        ("dates", 2005 + WHOLE % 15),
        ("the label", (foreign()["diagnosis"] == "a") * 0.7 - 0.2),
        ("the label", (foreign()["diagnosis"] == "a") ^ (np.arange(40) < 2)),
        ("the label", (foreign()["diagnosis"] == "a") * 2 + WHOLE % 2),
    ],
)
def test_values_keep_a_column_out_whatever_it_is_called(reason, values):
    assert left_out(foreign().assign(zahl=values), "zahl").startswith(reason)


def test_features_that_resemble_such_columns_stay():
    names = ["Id", "Id.original", "X", "TimeToPeak", "mean_transit_time", "gabor_response", "MaximumProbability", "age"]
    table = foreign(names).assign(VoxelCount=np.sort(RANDOM.integers(10**4, 10**5, 40)), peaks=WHOLE, rim=WHOLE % 2)
    assert list(roles(table).features) == [*names, "VoxelCount", "peaks", "rim"]


@pytest.mark.parametrize("standard", [1, 12, 60])
def test_standard_names_do_not_hide_other_features(standard):
    names = [*feature_names(60)[:standard], *NAMES, "GLZLM_SZE"]
    assert list(roles(foreign(names).assign(age=WHOLE)).features) == names


def test_one_standard_name_does_not_hide_features_of_any_name():
    names = ["original_shape_VoxelVolume", "alpha", "beta", "gamma"]
    assert list(roles(foreign(names)).features) == names


def test_clinical_columns_do_not_predict_beside_radiomic_ones():
    clinical = dict.fromkeys(["age", "albumin", "dose", "crop_row"], WHOLE)
    assert list(roles(foreign(feature_names(20)).assign(**clinical)).features) == feature_names(20)
    renamed = [f"Entropy.wavelet.{letter}" for letter in "abcdefghijkl"]
    assert list(roles(foreign(renamed).assign(age=WHOLE)).features) == renamed
    assert list(roles(cohort(names=[*feature_names(2), *NAMES])).features) == feature_names(2)


@pytest.mark.parametrize(
    ("features", "exclude", "expected"),
    [
        (("F1*",), (), ["f1", "f10", "f11"]),
        (("f2, f1*", "f3"), ("f1?",), ["f1", "f2", "f3"]),
        ((), ("f?",), ["f10", "f11", "Volume [mm3]"]),
        (("*",), ("f*",), ["Volume [mm3]"]),
        (("f2,time", "Volume [mm3]"), (), ["f2", "Volume [mm3]", "time"]),
    ],
)
def test_patterns_choose_the_features_and_size_stays_known(features, exclude, expected):
    data = roles(foreign([*NAMES, "Volume [mm3]", "time"]), wanted=Wanted(features, exclude))
    assert (list(data.features), list(data.size)) == (expected, ["Volume [mm3]"])


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (Wanted(("g*",)), "No column matches 'g\\*' of --features"),
        (Wanted((), ("f1,g",)), "No column matches 'g' of --exclude"),
        (Wanted(("diagnosis",)), "another role"),
        (Wanted((), ("*",)), "no feature.*--exclude"),
    ],
)
def test_a_pattern_that_chooses_nothing_is_refused(wanted, message):
    with pytest.raises(er.InputError, match=message):
        roles(foreign(), wanted=wanted)


def test_an_external_cohort_has_the_chosen_features_of_its_study():
    external = cohort(20, 1, names=[*NAMES, "time"], seed=3, prefix="X").drop(columns="diagnostics_size")
    options = {"features": ["f1*", "time"], "exclude": "f10", "external": external, "jobs": 1, "progress": False}
    done = er.run_study(foreign([*NAMES, "time"]), "diagnosis", protocol=quick(), **options)
    assert list(done.result.data.features) == ["f1", "f11", "time"]


def test_size_is_known_under_other_tools_names():
    sizes = (
        "MeshVolume.original VoxelVolume.original morph_volume morph_vol_approx SHAPE_Volume(mL) SHAPE_Volume(#vx) "
        "MORPHOLOGICAL_Volume(IBSI:RNU0)[mm3] MORPHOLOGICAL_voxelsCounting(IBSI:No)[#vx] shapeS_filledVolume "
        "Original_shape_volume F1-ShapeNumberOfVoxel F1-ShapeVolume T1_ED_Volumetric_Volume T1_Volumetric_Pixels "
        "T1_Morphologic_PhysicalSize totalvol VolumeCC VolumeMM T2_original_Total_Volume PixelSurface.original MTV"
    )
    others = (
        "SurfaceVolumeRatio.original surface2volumeratio morph_vol_dens_aabb morph_av ivh_v10 surfToVolRatio "
        "SmallAreaEmphasis LargeArea ConvexHullVolume surface_to_volume FrequencySize SizeZoneVariability"
    )
    assert [name for name in f"{sizes} {others}".split() if states_size(name)] == sizes.split()
