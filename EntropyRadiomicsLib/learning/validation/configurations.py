"""The configurations of a study: which predictors, which selector, and which classifier with which parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings, Selector
from EntropyRadiomicsLib.protocol.names import ENTROPY_FAMILIES, SHAPE_FAMILIES, FeatureName, parse

HEADLINE = "headline"
ALL_IMAGE_TYPES = "all"
CLASSIFIER_NAMES = {
    "logistic": "logistic regression",
    "knn": "kNN",
    "svm": "SVM",
    "forest": "random forest",
    "extra-trees": "extra trees",
    "tree": "decision tree",
    "bayes": "naive Bayes",
    "network": "neural network",
}
SELECTOR_NAMES = {
    "univariate": "the F statistic",
    "forest": "forest importance",
    "lasso": "LASSO",
    "floating": "backward floating selection",
}


@dataclass(frozen=True)
class View:
    """Predictors, by their places among the inputs. Views with the same predictors are equal, and share their fits.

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
    view: View
    selector: Selector
    size: int
    classifier: str
    parameters: tuple[tuple[str, Any], ...]

    @property
    def selects(self) -> bool:
        return self.selector.method != "none" and self.size < len(self.view.features)

    @property
    def selector_text(self) -> str:
        return f"top {self.size} by {SELECTOR_NAMES[self.selector.method]}" if self.selects else "none"

    @property
    def parameter_text(self) -> str:
        shown = [(name, value) for name, value in self.parameters if value is not None]
        return ", ".join(
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}" for name, value in shown
        )


def searches(data: StudyData, inputs: Sequence[Input], settings: AnalysisSettings) -> dict[str, list[Configuration]]:
    """The configurations of the headline and of each comparison for which the table has predictors."""
    names = [parse(column) for column in data.features.columns]
    covariates = tuple(place for place, each in enumerate(inputs) if each.covariate)
    size = tuple(place for place, each in enumerate(inputs) if each.column in data.size.columns and not each.covariate)
    headline = [view for name in settings.feature_sets for view in _views(names, name, settings, covariates)]
    if not headline:
        raise InputError(
            f"The table has no feature of the set '{settings.feature_sets[0]}'. Extract such features, or change "
            "`analysis.feature_sets`."
        )
    views = {HEADLINE: headline}
    for name in settings.comparisons:
        if name in ("size", "covariates"):
            fixed = size if name == "size" else covariates
            views[name] = [View("", name, (), fixed)] if fixed else []
        elif name not in ("classifiers", "selectors"):
            views[name] = _views(names, name, settings, ())
    if len({_in_set(name, "entropy") for name in names}) == 1:
        # One kind of feature: there is nothing to set against it, but it may be set against the covariates.
        for name in ("classic", "entropy", "both") if not covariates else ("both",):
            views.pop(name, None)
    found = {name: _configurations(each, settings) for name, each in views.items() if each}
    if "classifiers" in settings.comparisons:
        found |= _divided(found[HEADLINE], lambda each: CLASSIFIER_NAMES[each.classifier])
    if "selectors" in settings.comparisons:
        found |= _divided(found[HEADLINE], lambda each: SELECTOR_NAMES.get(each.selector.method, "no selection"))
    return found


def _divided(search: list[Configuration], name: Callable[[Configuration], str]) -> dict[str, list[Configuration]]:
    parts: dict[str, list[Configuration]] = {}
    for configuration in search:
        parts.setdefault(name(configuration), []).append(configuration)
    return parts if len(parts) > 1 else {}


def _in_set(name: FeatureName | None, feature_set: str) -> bool:
    if feature_set == "firstorder-shape":
        plain = name is not None and name.image_type == "original" and not name.ring
        return plain and name is not None and name.family in ("firstorder", *SHAPE_FAMILIES)
    is_entropy = name is not None and name.family in ENTROPY_FAMILIES
    return feature_set == "both" or is_entropy == (feature_set == "entropy")


def _views(
    names: Sequence[FeatureName | None], feature_set: str, settings: AnalysisSettings, fixed: tuple[int, ...]
) -> list[View]:
    """Shape belongs to no image type, so it goes with each."""
    chosen = {place: name for place, name in enumerate(names) if _in_set(name, feature_set)}
    types = {place: name.image_type for place, name in chosen.items() if name and name.family not in SHAPE_FAMILIES}
    if settings.image_types == "together" or not types:
        return [View(ALL_IMAGE_TYPES, feature_set, tuple(chosen), fixed)] if chosen else []
    return [
        View(
            image_type,
            feature_set,
            tuple(place for place in chosen if types.get(place, image_type) == image_type),
            fixed,
        )
        for image_type in dict.fromkeys(types.values())
    ]


def _configurations(views: list[View], settings: AnalysisSettings) -> list[Configuration]:
    """Without repeats: a selector that would keep every feature is no selector."""
    found = []
    for view in views:
        for classifier in settings.classifiers:
            for selector in classifier.selectors or settings.selectors:
                for size in selector.size:
                    selects = selector.method != "none" and size < len(view.features)
                    selection = (selector, size) if selects else (Selector(), Selector().size[0])
                    found += [
                        Configuration(view, *selection, classifier.method, tuple(parameters.items()))
                        for parameters in classifier.grid()
                    ]
    return list(dict.fromkeys(found))
