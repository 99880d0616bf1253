"""The score to publish: its formula, its ratios and its nomogram."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.io.tables.values import as_category
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.finding import above_chance, is_confounded
from EntropyRadiomicsLib.learning.model.formula import INTERCEPT
from EntropyRadiomicsLib.learning.results import RADIOMIC_SCORE, PublishedScore, StudyResult
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Span, Table, Text
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.metrics import amount_interval, amounts
from EntropyRadiomicsLib.report.plots.nomogram import nomogram
from EntropyRadiomicsLib.report.sections.nomogram import scales
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.sections.presenter import Presenter
from EntropyRadiomicsLib.report.wording import interval, p_value
from EntropyRadiomicsLib.stats.intervals import REFITTED, design_effect

TITLE = "A score to publish"


def section(findings: Findings) -> Iterator[Section]:
    """Give the formula of the sparse linear model, and what it takes to use and to quote it."""
    result, score = findings.result, findings.result.score
    if score is None:
        return
    presenter = presenter_of(result.data.outcome)
    terms, effects = _terms(score), _effects(score, presenter)
    spelt = _spellings(result.data.covariates)
    names = {each.name: replace(each, level=level).name for each, level in spelt.items()}
    tables = [
        _formula_table(terms.replace({"predictor": names}), score, presenter),
        _effect_table(effects.replace({"term": names}), result, presenter),
    ]
    blocks: list[Block] = [_opening(result, presenter), tables[0], presenter.conversion(score), tables[1]]
    if len(score.formula.outputs) == 1 and not (axes := scales(score, presenter)).empty:
        caption = (
            "For each predictor, read its points off the top scale. Add them up, and read the prediction under the "
            "total. The scales span the middle 95% of the training patients."
        )
        marks = list(map(Input, axes["scale"], axes["label"]))
        axes["label"] = [spelt.get(mark, mark.level) for mark in marks]
        axes["category"] = [mark in spelt for mark in marks]
        blocks.append(Figure("nomogram", "Nomogram", caption, axes, nomogram))
    sums = dict(zip(score.formula.names, score.formula.sums(score.values).T, strict=True))
    yield Section(
        TITLE,
        blocks,
        sheets={
            "Score": terms,
            "Score ratios": effects,
            "Score by patient": pd.DataFrame(score.units.identity() | sums),
        },
        results={"score": {"terms": terms.to_dict("records"), "adjusted": effects.to_dict("records")}},
        scene=tables,
        anchor="score",
    )


def _spellings(covariates: pd.DataFrame) -> dict[Input, str]:
    """Find how the table spells each category, such as stage IIIa. A model has them in lower case."""
    return {
        Input(column, level.casefold()): level
        for column, cells in covariates.select_dtypes(exclude="number").items()
        for level in sorted(set(as_category(cells)))
    }


def _opening(result: StudyResult, presenter: Presenter) -> Text:
    own = result.alternatives["score"].score
    parts: list[str | Span] = [
        "This is a second model, short enough to print and to work out by hand. Its predictors were chosen again in "
        f"each of the study's folds, where it reached {presenter.a_score} of {interval(*own)}, against "
        f"{interval(*result.headline.score)} for the study's model. "
    ]
    if is_confounded(result):
        parts.append(
            Span("The study is confounded, so the formula may describe only how patients were scanned or recorded.")
        )
    elif not above_chance(result, own):
        parts.append(Span("It is not shown to beat chance, so the formula may be noise."))
    return Text(parts)


def _terms(score: PublishedScore) -> pd.DataFrame:
    """Add to the formula each predictor's training `mean` and `sd`, and the `share` of folds that chose it."""
    formula, table = score.formula, score.formula.table()
    names = [each.name for each in formula.inputs]
    spreads = pd.DataFrame(score.values, columns=names).std()[[each.level is None for each in formula.inputs]]
    shares = {each.name: score.shares.get(each.name, 0.0) for each in formula.inputs if not each.covariate}
    facts = {"mean": pd.Series(formula.fill, names), "sd": spreads, "share": shares if any(shares.values()) else {}}
    return table.assign(**{key: table["predictor"].map(values).astype(float) for key, values in facts.items()})


def _formula_table(terms: pd.DataFrame, score: PublishedScore, presenter: Presenter) -> Table:
    shown = pd.DataFrame({"Class": terms["class"]} if "class" in terms else {}).assign(Predictor=terms["predictor"])
    shown["Coefficient"] = [f"{value:.6g}" for value in terms["coefficient"]]
    shown["Mean"] = ["" if math.isnan(value) else f"{value:.6g}" for value in terms["mean"]]
    note = (
        f"Multiply each predictor by its coefficient, and add the intercept: the sum is {presenter.summed}. A category "
        "counts 1 or 0, and the mean stands in for a missing value. score.csv has every digit."
    )
    if "class" not in terms:
        shown["SD"] = ["" if math.isnan(value) else f"{value:.6g}" for value in terms["sd"]]
        is_intercept = terms["predictor"] == INTERCEPT
        steps = terms["coefficient"].mask(is_intercept) * terms["sd"].fillna(1)
        effects = amounts(*(np.exp(steps) if presenter.is_ratio else steps))
        shown[presenter.effect] = np.where(is_intercept, "", effects)
        shown.loc[(terms["coefficient"] == 0) & terms["sd"].isna(), presenter.effect] = "reference"
        note += (
            f" The {presenter.effect.lower()} is for one SD of a number, or against the commonest category. It has no "
            "interval, since these same patients chose the features."
        )
    if terms["share"].notna().any():
        shown["Chosen in folds"] = ["" if math.isnan(share) else f"{share:.0%}" for share in terms["share"]]
    return Table("Formula", shown, note, words=2 if "class" in terms else 1)


def _effects(score: PublishedScore, presenter: Presenter) -> pd.DataFrame:
    """Regress the labels on the out-of-fold score and the covariates. Only the score's interval is widened."""
    units, lines = score.units, []
    for output, columns in score.joint.items():
        steps = [_step(cells) for _, cells in columns.items()]
        values, clustering = columns.to_numpy() / steps, design_effect(units.patients)
        wide, plain = (
            units.outcome.effects(units, values, clustering * each)[output] for each in (REFITTED.at_chance, 1)
        )
        effects = [wide[0], *plain[1:]]
        checks = presenter.effect_checks(units, values, np.array([each.value for each in effects]))
        for place, (term, effect) in enumerate(zip(columns, effects, strict=True)):
            numbers = np.exp(effect) if presenter.is_ratio else effect
            line = {"class": output, "term": term, "per": steps[place]}
            line |= dict(zip(effect._fields, map(float, numbers), strict=True))
            lines.append(line | {name: float(p[place]) for name, p in checks.items()})
    return pd.DataFrame(lines).drop(columns=[] if len(score.joint) > 1 else "class")


def _step(cells: pd.Series) -> float:
    """Give the change that an effect is for: one unit, unless the values span less, as an ADC in mm²/s does."""
    span = float(np.ptp(cells))
    return 10.0 ** math.floor(math.log10(span)) if 0 < span < 1 else 1.0


def _effect_table(effects: pd.DataFrame, result: StudyResult, presenter: Presenter) -> Table:
    shown = effects.filter(["class", "term"]).rename(columns=str.capitalize)
    shown["Term"] = shown["Term"].replace(RADIOMIC_SCORE, "Radiomic score, for one SD")
    shown["Term"] += [f", for {step:g}" if step != 1 else "" for step in effects["per"]]
    shown[f"{presenter.effect} (95% interval)"] = list(
        map(amount_interval, effects["value"], effects["low"], effects["high"])
    )
    for name in effects.filter(regex="_p$"):
        shown[f"{name.removesuffix('_p').replace('_', ' ').capitalize()}, p"] = effects[name].map(p_value)
    note = (
        "The radiomic score is that of the features alone, from a formula that had not seen the patient. So its "
        "interval can be quoted."
    )
    if effects["term"].nunique() > 1:
        note += " All terms are in one unpenalised model; a covariate's figure is for one of its units, or as stated."
    if result.data.covariates.isna().any(axis=None):
        note += " A missing covariate took the mean, which the intervals do not allow for."
    if result.by_site:
        note += " Each site has its own baseline."
    if effects["value"].isna().any():
        note += " A dash is a term that the data do not determine, as when it separates the patients perfectly."
    return Table(f"{presenter.effect}s", shown, note, words=2 if "class" in effects else 1)
