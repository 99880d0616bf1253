"""A model scores the segments that it was trained on, and never pools an organ with them."""

from pathlib import Path

import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from Testing.workflow.test_study_safeguards import PROTOCOL, segments, study

RELEASED = Path(__file__).parents[1] / "released" / "models" / "images.ermodel"
pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


@pytest.fixture(scope="module")
def of_gtv():
    return study(segments(0, ["GTV"])).model


def with_an_organ(mask, lesion=1):
    """Label 2 is too small to measure, so reading it would fail."""
    labels = (sitk.ReadImage(mask) > 0) * lesion
    labels[0, 0, 0] = 2
    labels[1:5, :4, :4] = 3
    return labels


@pytest.mark.parametrize("options", [{}, {"segment": "GTV"}])
def test_a_tables_other_segments_are_left_out(options):
    model = study(segments(0, ["GTV", "oedema"] if options else ["GTV"]), **options).model
    new = segments(5, ["oedema", "gtv", "cord"])
    scored = model.score(new)
    assert scored.predictions.equals(model.predict(new, segment="gtv"))
    assert any("left out oedema, cord" in warning for warning in scored.warnings)
    assert set(model.predict(new, segment=["oedema", "cord"])["segment"]) == {"oedema", "cord"}
    assert len(model.predict(segments(5, ["1"]))) == 24


def test_several_unknown_segments_are_refused(of_gtv):
    unknown = segments(5, ["GTV-1", "lungs"])
    with pytest.raises(er.InputError, match="GTV, and cannot tell which of these is the lesion: GTV-1, lungs"):
        of_gtv.predict(unknown)
    scored = of_gtv.score(pd.concat([unknown[unknown["patient"] == "5-0"], segments(9, ["GTV"])]))
    assert (len(scored.predictions), [failure[:4] for failure in scored.failures]) == (24, ["5-0:"])


def test_an_organ_does_not_stand_in_for_a_lesion_that_failed(tmp_path):
    model = study(segments(0, ["GTV"]).assign(diagnostics_protocol=PROTOCOL.stamp)).model
    new = segments(5, ["GTV"]).assign(diagnostics_protocol=PROTOCOL.stamp)
    new.loc[0, "segment"] = "lungs"
    FeatureTable(new, PROTOCOL, [Note(None, "5-0", "failed", "", "5-0: GTV is empty.")]).save(tmp_path / "new.csv")
    assert set(model.predict(tmp_path / "new.csv")["segment"]) == {"GTV"}


def test_a_model_of_one_segment_a_patient_pools_none_though_it_knows_no_name():
    frame = segments(0, ["GTV"])
    with pytest.raises(er.InputError, match="cannot tell which"):
        study(frame.assign(segment=frame["patient"])).model.predict(segments(5, ["GTV", "lungs"]))


def test_a_model_whose_labels_are_segment_names_scores_unnamed_lesions():
    frame = segments(0, [""])
    model = er.run_study(frame.assign(segment=frame["label"]), "segment", protocol=PROTOCOL, progress=False).model
    assert len(model.predict(segments(5, ["Segment_1", "Segment_2"]))) == 48


@pytest.mark.parametrize("released", [False, True])
def test_a_masks_other_segments_are_not_measured(released, case, study_folder):
    model = er.load_model(RELEASED if released else study_folder / "model.ermodel")
    scored = model.score(case[0], with_an_organ(case[1]))
    assert scored.predictions.equals(model.predict(*case))
    assert not scored.failures
    assert any("left out 2, 3" in warning for warning in scored.warnings)
    with pytest.raises(er.InputError, match="which of these is the lesion: 2, 3, 4"):
        model.predict(case[0], with_an_organ(case[1], lesion=4))


def test_a_row_that_names_its_segment_does_not_choose_for_the_others(case, study_folder, tmp_path):
    for name in "ab":
        sitk.WriteImage(with_an_organ(case[1]), tmp_path / f"{name}.nrrd")
    rows = {"patient": ["a", "b"], "image": case[0], "mask": [tmp_path / "a.nrrd", tmp_path / "b.nrrd"]}
    found = er.load_model(study_folder / "model.ermodel").predict(pd.DataFrame(rows).assign(segment=["3", ""]), jobs=1)
    assert list(found["segment"]) == ["3", "1"]


def test_a_reference_segment_is_no_rival_of_a_lone_lesion(case):
    protocol = er.load_protocol(PROTOCOL, {"preprocess": {"normalize": {"over": "segment", "segment": "3"}}})
    model = study(segments(0, ["GTV"]).assign(diagnostics_protocol=protocol.stamp), protocol).model
    mask = with_an_organ(case[1])
    mask[0, 0, 0] = 0
    assert list(model.predict(case[0], mask)["segment"]) == ["1"]


@pytest.mark.parametrize("as_site", [False, True])
def test_an_external_test_scores_the_same_segments(as_site):
    def tested(external):
        own = segments(0, ["GTV"])
        if as_site:
            return study(pd.concat([own.assign(site="A"), external.assign(site="B")]), external_site="B")
        return study(own, external=external)

    mixed, plain = tested(segments(5, ["GTV", "lungs"])), tested(segments(5, ["GTV"]))
    assert mixed.result.tests["external"].predictions.equals(plain.result.tests["external"].predictions)
    assert any("left out lungs" in warning for warning in mixed.table.warnings)
