"""A model scores the segments that it was trained on, and never pools an organ with them."""

from pathlib import Path

import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.segments import TrainedSegments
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


def test_an_organ_alone_in_one_of_a_patients_masks_is_not_pooled_with_the_lesion(case, study_folder, tmp_path):
    sitk.WriteImage((sitk.ReadImage(case[1]) > 0) * 3, tmp_path / "organ.nrrd")
    cohort = pd.DataFrame({"patient": "a", "image": case[0], "mask": [case[1], tmp_path / "organ.nrrd"]})
    model = er.load_model(study_folder / "model.ermodel")
    scored = model.score(cohort, jobs=1)
    assert list(scored.predictions["segment"]) == ["1"]
    assert any("left out 3" in warning for warning in scored.warnings)
    assert list(model.predict(cohort.assign(segment=["1", "3"]), jobs=1)["segment"]) == ["1", "3"]


@pytest.mark.parametrize(
    ("trained", "lone", "warns"),
    [
        ("GTV", "BODY", True),
        ("2", "1", True),
        ("GTV", "gtv", False),
        ("GTV", "1", False),
        ("1", "tumour", False),
        ("GTV", "Segment_1", False),
        ("Segment_1", "GTV", False),
    ],
)
def test_a_lone_segment_whose_name_says_that_it_is_another_is_scored_with_a_warning(trained, lone, warns):
    scored = study(segments(0, [trained])).model.score(segments(5, [lone]))
    assert len(scored.predictions) == 24
    assert any(f"scored {lone}, the only one" in warning for warning in scored.warnings) == warns


def test_a_mask_of_another_label_alone_is_scored_with_a_warning(case, study_folder):
    model, mask = er.load_model(study_folder / "model.ermodel"), (sitk.ReadImage(case[1]) > 0) * 3
    assert any("scored 3, the only one" in warning for warning in model.score(case[0], mask).warnings)
    assert not any("the only one" in warning for warning in model.score(case[0], mask, segment=3).warnings)


def test_a_tables_segment_is_named_in_any_letter_case_and_patients_without_it_are_listed(of_gtv):
    new = segments(5, ["GTV", "lungs"])
    for patient, old, name in [("5-0", "GTV", "gtv"), ("5-1", "GTV", "GTV-1"), ("5-2", "lungs", "gtv")]:
        new.loc[(new["patient"] == patient) & (new["segment"] == old), "segment"] = name
    scored = of_gtv.score(new, segment="GTV")
    assert scored.predictions["segment"].value_counts().to_dict() == {"GTV": 22, "gtv": 1}
    assert "Left out for having no segment GTV: 1 patient (5-1)." in scored.warnings


def test_each_sequences_mask_warns_of_its_own_lone_segment(case):
    mask, trained = (sitk.ReadImage(case[1]) > 0) * 3, TrainedSegments(("1",), are_pooled=True)
    both = Case("a", {"t1": case[0], "t2": case[0]}, {"t1": case[1], "t2": mask}, trained_segments=trained)
    warnings = er.extract_table(both, protocol=PROTOCOL, progress=False).warnings
    assert [text[:11] for text in warnings if "scored 3, the only one" in text] == ["sequence t2"]


@pytest.mark.parametrize(("lone", "is_measured"), [(3, False), (4, True)])
@pytest.mark.parametrize("order", [("t1", "t2"), ("t2", "t1")])
def test_an_organ_alone_in_one_sequences_mask_is_not_paired_with_the_lesion(case, order, lone, is_measured):
    masks = {"t1": with_an_organ(case[1]), "t2": (sitk.ReadImage(case[1]) > 0) * lone}
    both = Case("a", dict.fromkeys(order, case[0]), masks, trained_segments=TrainedSegments(("1",), are_pooled=True))
    table = er.extract_table(both, protocol=PROTOCOL, progress=False)
    (row,) = table.frame.filter(regex="original_firstorder_Mean$").to_dict("records")
    assert {name[:2] for name, value in row.items() if pd.notna(value)} == ({"t1", "t2"} if is_measured else {"t1"})
    assert any("t2 mask holds only 3" in note.message for note in table.note_list) != is_measured
