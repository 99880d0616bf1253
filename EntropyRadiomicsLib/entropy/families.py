"""The entropies' names and what they mean."""

from EntropyRadiomicsLib.core.measurements import Family, Feature
from EntropyRadiomicsLib.protocol.entropy import EntropySettings

SUMMARIES = {
    "ComplexityIndex": "The sum of {} over the scales.",
    "Slope": "The least-squares slope of {} against the scale.",
}

_LESION = {
    "SampEn": "Minus the log of the chance that two {}s which match at one corner match throughout.",
    "FuzzEn": "Minus the log of the mean similarity of two {}s, each less its own mean.",
    "PermEn": "The entropy of the order of the intensities in a {}, in all its orientations, corrected for size.",
    "DispEn": "The entropy of the intensity classes in a {}, in all its orientations, corrected for size.",
    "DistEn": "The entropy of the histogram of distances between {}s, in bins of a fixed share of the spread.",
    "EspEn": "Minus the log of the share of pairs of {}s that match at most of their positions.",
}
_ENTROPYHUB = {
    "SampEn": "Minus the log of the chance that two matching {}s still match when each grows by a pixel.",
    "FuzzEn": "The log of how far the mean similarity of two {}s, each less its own mean, falls when each grows.",
    "PermEn": "The entropy of the order of the intensities in a {}.",
    "DispEn": "The entropy of the pattern of intensity classes in a {}.",
    "DistEn": "The entropy of the histogram of distances between {}s, in bins that span the observed distances.",
    "EspEn": _LESION["EspEn"],
}


def _features(formulas: dict[str, str]) -> tuple[Feature, ...]:
    features = []
    for dimensions, template in ((2, "square template"), (3, "cubic template")):
        for measure, formula in formulas.items():
            name, unit = f"{measure}{dimensions}D", "" if measure in ("PermEn", "DistEn") else "nat"
            features.append(Feature(name, formula.format(template), unit, dimensions == 3 or measure == "EspEn"))
            features += [Feature(f"{name}_{key}", text.format(name), unit, True) for key, text in SUMMARIES.items()]
    return tuple(features)


FAMILIES = (
    Family(
        name="entropy",
        title="Multiscale entropy, lesion convention",
        label="entropy",
        source="The published 2D entropies, adapted here to irregular regions; see docs/entropy.md",
        features=_features(_LESION),
    ),
    Family(
        name="entropyhub",
        title="Multiscale entropy, EntropyHub convention",
        label="entropy",
        source="Flood and Grimm, PLOS ONE 2021, 16(11):e0259448",
        features=_features(_ENTROPYHUB),
    ),
)


def column_name(settings: EntropySettings, measure: str, scale: int | str) -> str:
    """The name of a measure at a scale, or of one of its summaries: `entropy_SampEn2D_s1`."""
    return f"{settings.family}_{measure}{settings.dimensions}D_{scale if scale in SUMMARIES else f's{scale}'}"


def column_names(settings: EntropySettings) -> list[str]:
    """The names of all that the settings measure, in order."""
    scales: list[int | str] = [*range(1, settings.scales + 1), *(SUMMARIES if settings.summaries else ())]
    return [column_name(settings, measure, scale) for measure in settings.measures for scale in scales]
