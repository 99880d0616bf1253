"""Each published study's real analysis gives the figures and tables of its paper."""

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.report.document import figures
from EntropyRadiomicsLib.report.render.workbook import sheets
from Testing.unit.learning.cohorts import cohort, feature_names, protocol, run
from Testing.unit.report.studies import sections_of, tables_of

SMALL = {"explained_rows": 5, "validation": {"folds": 3, "repeats": 1}}


def analysed(table, preset, *, changes=None, **inputs):
    result, _ = run(table, protocol(preset, **SMALL | (changes or {})), **inputs)
    sections = sections_of(result)
    tables = {table.title: table for table in tables_of(sections)}
    return tables, sheets(sections), {name: figure.numbers for name, figure in figures(sections).items()}


def test_nsclc_mri_has_box_plots_and_three_rankings_for_each_image_and_three_tables_of_nine():
    images = ("original", "normalize", "median")
    tables, _, charts = analysed(cohort(patients=18, names=feature_names(6, images)), "nsclc-mri")
    for image in images:
        assert set(charts[f"entropy-{image}"]["scale"]) == {1, 2, 3}
        assert charts[f"importance-{image}"]["feature_set"].nunique() == 3
    found = [tables[title].frame for title in ("Classic features", "Entropy features", "Classic and entropy")]
    assert [len(frame) for frame in found] == [9, 9, 9]
    assert all(sum(" ± " in str(cell) for cell in row) == 6 for frame in found for row in frame.to_numpy())


def test_nsclc_ct_ranks_forty_features_and_tests_against_first_order_and_shape():
    names = feature_names(4)[:4] + [f"wavelet-LLH_glcm_F{number}" for number in range(50)]
    tables, _, charts = analysed(cohort(patients=32, slices=1, classes=4, names=names), "nsclc-ct")
    assert len(charts["importance"]) == 40
    assert "First-order and shape" in set(tables["Differences in AUC"].frame["Against"])


def test_glioblastoma_has_each_classifiers_curves_and_paired_tests_of_the_subregions():
    table = cohort(patients=24, slices=1, classes=4).sort_values("diagnosis")
    table = table.assign(patient=np.tile(list("uvwxyz"), 4), segment=table["diagnosis"])
    _, workbook, charts = analysed(table, "glioblastoma-subregions")
    curves = charts["roc-by-model"].groupby("model")["class"].nunique()
    assert curves[["kNN", "Naive Bayes", "Random forest", "Neural network"]].tolist() == [4] * 4
    assert charts["label-correlations"][["pearson", "spearman"]].notna().all(axis=None)
    assert set(workbook["Group tests"]["test"]) == {"Friedman"}


def test_prostate_has_both_patch_sizes_clusters_a_correlation_matrix_and_shap_with_and_without_selection():
    table = cohort(patients=18, slices=1, names=feature_names(40, ("original", "patch16px_original")))
    forest = {"method": "forest", "trees": 5, "leaf": [2, 4]}
    few_trees = {"classifiers": [forest, forest | {"selectors": [{"method": "none"}]}]}
    _, workbook, charts = analysed(table, "prostate-mpmri", changes=few_trees, augmented=table)
    assert {"configuration-clusters", "correlation-matrix", "shap-violin", "shap-decision"} <= set(charts)
    assert set(workbook["Configurations"]["image_type"]) == {"original", "patch16px original"}
    assert charts["shap-summary-no-selection"]["feature"].nunique() == 50
    ends = charts["shap-decision-no-selection"].groupby("row").agg({"shap": "sum", "baseline": "first"}).sum(axis=1)
    assert ends.between(0, 1).all()


def test_ground_glass_has_both_tests_the_subset_sizes_and_a_baseline_table_of_signs():
    table, external = (
        cohort(patients=count, slices=1, classes=3, names=feature_names(30), prefix=prefix)
        for count, prefix in ((30, "P"), (9, "E"))
    )
    table, external = (each.assign(margin=pd.Series(["clear", "blurred"] * 15)) for each in (table, external))
    few_trees = {"classifiers": [{"method": "forest", "trees": [3, 6, 10]}, {"method": "tree"}]}
    tables, _, charts = analysed(table, "ground-glass-ct", changes=few_trees, covariates=["margin"], external=external)
    assert {"roc-held-out", "roc-external", "subset-size"} <= set(charts)
    assert {"Covariates alone", "Random forest"} <= set(charts["roc-by-model"]["model"])
    for test in ("held-out", "external"):
        drawn = set(charts[f"roc-by-model-{test}"]["model"])
        assert {"The study's model", "Covariates alone", "Classic and entropy", "Decision tree"} <= drawn
        assert set(tables[f"Each model, {test} test"].frame["Model"]) == drawn
    assert list(charts["tuning"]["value"]) == [3, 6, 10]
    selected = {name for name in charts["importance"]["feature"] if name != "margin"}
    assert set(charts["correlation-selected"]["feature"]) == selected
    baseline = tables["Patients by class"]
    assert list(baseline.frame.iloc[1:3, 1]) == ["blurred", "clear"]
    assert "Fisher" in baseline.note
