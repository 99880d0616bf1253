"""The gallery of a study of images."""

import re

import pandas as pd

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.workflows import overlays
from EntropyRadiomicsLib.workflows.sources import read_cases
from Testing.workflow.running import QUICK


def worst_first(predictions):
    lines = predictions.to_dict("records")
    return sorted(lines, key=lambda line: line[f"p_{line['label']}"])


def test_each_picture_has_its_patients_class_and_prediction(study_folder):
    page = (study_folder / "report.html").read_text("utf-8")
    shown = re.findall(r"<b>(\w+)</b><br> Class: (.+?)<br> Predicted: (.+?) \(", page)
    lines = worst_first(pd.read_csv(study_folder / "predictions.csv"))
    assert shown == [(line["patient"], line["label"], line["predicted"]) for line in lines]


def test_a_large_cohort_draws_its_worst_errors(cohort, study_folder, monkeypatch):
    study = er.run_study(study_folder / "features.csv", "diagnosis", protocol=QUICK, jobs=1, progress=False)
    monkeypatch.setattr(overlays, "MOST_CASES", 6)
    drawn = overlays.mask_overlays(read_cases(cohort).cases, study.result, study.protocol, Workers(1))
    worst = [line["patient"] for line in worst_first(study.predictions)]
    assert [each.caption for each in drawn] == [*worst[:4], worst[11], worst[-1]]
