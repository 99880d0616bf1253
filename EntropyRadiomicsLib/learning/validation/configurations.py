"""The configurations of a study: which predictors, which selector, and which estimator with which parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.estimators import ESTIMATORS
from EntropyRadiomicsLib.learning.estimators.base import Estimator
from EntropyRadiomicsLib.learning.steps.selection import SELECTORS
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings, FeatureSet
from EntropyRadiomicsLib.protocol.estimators import EstimatorSettings, Selector
from EntropyRadiomicsLib.protocol.names import ENTROPY_FAMILIES, SHAPE_FAMILIES, FeatureName, parse

HEADLINE = "headline"
ALL_IMAGE_TYPES = "all"
SEQUENCE = "sequence "
"""What starts the name of the search that has one sequence alone."""


@dataclass(frozen=True)
class PredictorSet:
    """Predictors, by their places among the inputs. Sets with the same predictors are equal, and share their fits.

    Attributes:
        features: Those that are screened and selected from.
        fixed: Those that are always kept.
    """

    image_type: str = field(compare=False)
    feature_set: str = field(compare=False)
    features: tuple[int, ...]
    fixed: tuple[int, ...] = ()


@dataclass(frozen=True)
class Configuration:
    predictors: PredictorSet
    selector: Selector
    size: int
    method: str
    parameters: tuple[tuple[str, Any], ...]

    @property
    def estimator(self) -> Estimator:
        return ESTIMATORS[self.method]

    @property
    def selects(self) -> bool:
        return self.selector.method != "none" and self.size < len(self.predictors.features)

    @property
    def selector_text(self) -> str:
        return f"top {self.size} by {SELECTORS[self.selector.method].title}" if self.selects else "none"

    @property
    def parameter_text(self) -> str:
        shown = [(name, value) for name, value in self.parameters if value is not None]
        return ", ".join(
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}" for name, value in shown
        )


def searches(data: StudyData, inputs: Sequence[Input], settings: AnalysisSettings) -> dict[str, list[Configuration]]:
    """List the configurations of the headline, and of each feature set or method that it is compared with."""
    names = [parse(column) for column in data.features.columns]
    covariates = covariate_places(inputs)
    headline = [
        predictors
        for name in settings.feature_sets
        for predictors in _predictor_sets(names, name, settings, covariates)
    ]
    if not headline:
        raise InputError(
            f"The table has no feature of the set '{settings.feature_sets[0]}'. Extract such features, or change "
            "`analysis.feature_sets`."
        )
    sets = {HEADLINE: headline}
    for name in settings.comparisons:
        if name in get_args(FeatureSet):
            sets[name] = _predictor_sets(names, name, settings, ())
    if "sequences" in settings.comparisons:
        sets |= _by_sequence(names, headline)
    if len({_in_set(name, "entropy") for name in names}) == 1:
        # One kind of feature: there is nothing to set against it, but it may be set against the covariates.
        for name in ("classic", "entropy", "both") if not covariates else ("both",):
            sets.pop(name, None)
    estimators = data.outcome.estimators(settings)
    found = {name: configurations(each, estimators, settings) for name, each in sets.items() if each}
    if "classifiers" in settings.comparisons:
        found |= _divided(found[HEADLINE], lambda each: each.estimator.title)
    if "selectors" in settings.comparisons:
        found |= by_selector(found[HEADLINE])
    return found


def covariate_places(inputs: Sequence[Input]) -> tuple[int, ...]:
    """Find the covariates that models take. Of two categories that is one: both would count the column twice."""
    places: dict[str, list[int]] = {}
    for place, each in enumerate(inputs):
        if each.covariate:
            places.setdefault(each.column, []).append(place)
    return tuple(place for own in places.values() for place in (own[1:] if len(own) == 2 else own))


def by_selector(search: list[Configuration]) -> dict[str, list[Configuration]]:
    """Divide a search by its kinds of selection, if it has several."""
    return _divided(search, lambda each: SELECTORS[each.selector.method].title if each.selects else "no selection")


def _by_sequence(names: Sequence[FeatureName | None], headline: list[PredictorSet]) -> dict[str, list[PredictorSet]]:
    """Narrow the headline's sets to each sequence, if it has several.

    Another tool's `t1_wavelet_LLH_glcm_Contrast` reads as a sequence `t1_wavelet`. So where there are unfiltered
    features, they name the sequences, and a column belongs to the longest of those that it starts with.
    """
    used = {place: name for each in headline for place in each.features if (name := names[place])}
    unfiltered = [name for name in used.values() if name.image_type == "original"]
    sequences = list(dict.fromkeys(name.sequence for name in unfiltered or used.values()))
    if len(sequences) < 2 or "" in sequences:
        return {}
    owners = {
        place: max((each for each in sequences if f"{name.sequence}_".startswith(f"{each}_")), key=len, default="")
        for place, name in used.items()
    }
    return {
        SEQUENCE + sequence: [
            replace(each, features=own)
            for each in headline
            if (own := tuple(place for place in each.features if owners.get(place) == sequence))
        ]
        for sequence in sequences
    }


def _divided(search: list[Configuration], name: Callable[[Configuration], str]) -> dict[str, list[Configuration]]:
    parts: dict[str, list[Configuration]] = {}
    for configuration in search:
        parts.setdefault(name(configuration), []).append(configuration)
    return parts if len(parts) > 1 else {}


def _in_set(name: FeatureName | None, feature_set: str) -> bool:
    if feature_set == "firstorder-shape":
        if name is None or name.ring:
            return False
        return name.image_type == "original" and name.family in ("firstorder", *SHAPE_FAMILIES)
    is_entropy = name is not None and name.family in ENTROPY_FAMILIES
    return feature_set == "both" or is_entropy == (feature_set == "entropy")


def _image_type(name: FeatureName) -> str:
    """A patch of a further size is an image of its own."""
    return f"{name.ring} {name.image_type}" if name.ring.startswith("patch") else name.image_type


def _predictor_sets(
    names: Sequence[FeatureName | None], feature_set: str, settings: AnalysisSettings, fixed: tuple[int, ...]
) -> list[PredictorSet]:
    """Gather a feature set's columns, together or by image type. Shape belongs to no type, so it goes with each."""
    chosen = {place: name for place, name in enumerate(names) if _in_set(name, feature_set)}
    types = {place: _image_type(name) for place, name in chosen.items() if name and name.family not in SHAPE_FAMILIES}
    if settings.image_types == "together" or not types:
        return [PredictorSet(ALL_IMAGE_TYPES, feature_set, tuple(chosen), fixed)] if chosen else []
    columns = {
        kind: [place for place in chosen if types.get(place, kind) == kind] for kind in dict.fromkeys(types.values())
    }
    return [PredictorSet(kind, feature_set, tuple(places), fixed) for kind, places in columns.items()]


def configurations(
    sets: list[PredictorSet], estimators: Sequence[EstimatorSettings], settings: AnalysisSettings
) -> list[Configuration]:
    """Combine the sets, estimators, selectors and parameters. A selector that keeps every feature counts as none."""
    found = []
    for predictors in sets:
        for estimator in estimators:
            for selector in estimator.selectors or settings.selectors:
                for size in selector.size:
                    selects = selector.method != "none" and size < len(predictors.features)
                    selection = (selector, size) if selects else (Selector(), Selector().size[0])
                    found += [
                        Configuration(predictors, *selection, estimator.method, tuple(parameters.items()))
                        for parameters in estimator.grid()
                    ]
    return list(dict.fromkeys(found))
