"""What the heading of another tool's column says that it holds."""

from __future__ import annotations

import re

from EntropyRadiomicsLib.protocol.names import SHAPE_FAMILIES, parse

IDENTIFIER, DATE, OUTCOME, CLINICAL = "identifiers", "dates", "outcomes", "clinical"

# These patterns are searched for in a heading's `words`.
_TEXTURE = re.compile(
    r"\b(gl(cm|rlm|szm|zlm|dzm|dm)|ng[tl]dm|lbp|haralick|gabor|wavelet|first ?order|histogram|entropy|skewness|kurtosis"
    r"|emphasis|sphericity|compactness|elongation|flatness|percentile|(non)?uniformity|coarseness|busyness|homogeneity"
    r"|autocorrelation)"
)
_MEASUREMENT = re.compile(
    r"\b(mean|median|mode|sd|std|variance|min|minimum|max|maximum|range|sum|energy|intensity|contrast|correlation"
    r"|voxels?|pixels?|area|surface|diameter|suv[a-z]*|adc|peak|transit|relaxation|arrival|doubling|filter|texture"
    r"|tlg|hu|p (10|25|75|90|95)|morph|shape|feature|feat)\b"
)
_UNIT = "(days?|weeks?|months?|mos?|years?|yrs?)"
_ENDPOINT = "(os|pfs|dfs|rfs|dss|css|efs|dmfs|lrfs|mfs|lrc|pfi|dfi|bcr|fu|surv|vital|dm|lr)"
_FATE = re.compile(
    r"surviv|death|\b(dead|died|deceased|alive\b|mortality|censor|overleving|survie)|recurr(?!ence (rate|plot|quant))"
    r"|relapse|progress|follow ?up|outcome|prognos|last (contact|seen|visit)|(local|regional|distant|disease) control"
)
_OUTCOME = re.compile(
    rf"\b({_ENDPOINT}(time|status|event|{_UNIT})|os|pfs|dfs|rfs|dss|efs|dmfs|lrfs|pfi|dfi|bcr|fu|surv|tte|ttp$|events?"
    r"|status|(ground ?)?truth|labels?|targets?|class|diagnos[a-z]*|dx|histolog[a-z]*|patholog[a-z]*|malignan[a-z]*"
    r"|benign|metasta[a-z]*|mets|responders?|recist|pcr|mutation|mutant|toxicity|failure|endpoint|predict(ed|ion)"
    r"|grade|grading|stage|gleason|isup|idh|mgmt|egfr|kras|hpv|risk|rad ?score|remission|complications?|response to)\b"
    rf"|^({_ENDPOINT}( ?(time|{_UNIT}))?|(time|duration)( (in )?{_UNIT})?|{_UNIT}|y|y true|gt|group|cohort|arm|result"
    rf"|category|subtype|type|cancer|disease|pred|prob|(is|has) .*"
    r"|((treatment|tumou?r|best|clinical) )?response)( \d)?$"
    rf"|\b(time|{_UNIT}) (to|until|since|from)\b|\btime {_UNIT}$|\b(days|weeks|months)$|^(days|weeks|months)\b"
)
_DATE = re.compile(r"date\b|\b(date[a-z]*|datum|fecha|timestamp|dob|dos|dt$|year of|(scan|study|exam|surgery) ?year)\b")
_IDENTIFIER = re.compile(
    r"\b((pat|patient|pt|sub|subj|subject|case|study|scan|exam|record|sample|image|series|row|u|uu|p)?id|identifier|mrn"
    r"|accession|barcode)\b"
    r"|^(x|v|index|idx|level|row|rowname|rownames|n|no|nr|num|number|sn|s no|sl no|serial|seq|order|key|code|fold|split"
    r"|unnamed|column|var|obs)( [01])?$"
    r"|^(source )?(patient|subject|case|record|study|exam|scan|series|sample|image|row|slice|visit"
    r"|serial|chart|file|lesion)"
    r"( ?(no|nr|num|number|code|index|key))?$"
)
_CLINICAL = re.compile(r"\b(age|sex|gender|tnm|bmi|smok[a-z]*|ecog|kps|karnofsky|psa)\b|^(weight|height)\b")

_SHAPE_SIZES = ("MeshVolume", "VoxelVolume", "MeshSurface", "PixelSurface")
_SIZE_TAIL = r"( (original|approx|mesh|voxels?|vx|count|total|cc|ml|[cm]m|in|\d+|d))*$"
_SIZE = re.compile(
    r"(volume|\b(total|tumou?r|lesion)?vol|\b(mtv|gtv)|\b(tumou?r|lesion|physical|roi|mask) size|volumetric pixels"
    r"|\b(number ?of|num|no of|n) ?(voxel|pixel)s?|\b(voxel|pixel)s? ?(count|counting|num|number)"
    rf"|\b(pixel|mesh) surface|\b(total|tumou?r|lesion)?area){_SIZE_TAIL}"
)
_NO_SIZE = re.compile(
    r"\b(to|per|over|ratio|dens|density|fraction|frac|ivh|intensity|small|large|under|peak|hull|box|bounding)\b"
    r"|surface (2 |area )?volume|^surface area"
)


def words(column: str) -> str:
    """Give a heading in lower case, with a space between its words and numbers.

    Example:
        >>> words("OS_timeDays2")
        'os time days 2'
        >>> words("Target_SUVmax")
        'target suv max'
    """
    spaced = re.sub(r"(?<=[A-Z]{2})(?=(max|min|mean|median|peak|std)(?![a-z]))", " ", column)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", spaced)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).casefold()


def names_texture(column: str) -> bool:
    """Whether a heading has a word that only a radiomic feature would."""
    return bool(_TEXTURE.search(words(column)))


def names_measurement(column: str) -> bool:
    """Whether a heading is that of something measured in an image."""
    return names_texture(column) or bool(_MEASUREMENT.search(words(column))) or states_size(column)


def stated_role(column: str) -> str:
    """Give `IDENTIFIER`, `DATE`, `OUTCOME` or `CLINICAL`, or "" for a heading that may be a feature's."""
    text = words(column)
    if _FATE.search(text) and not names_texture(column):
        return OUTCOME
    if names_measurement(column):
        return ""
    roles = ((DATE, _DATE), (OUTCOME, _OUTCOME), (IDENTIFIER, _IDENTIFIER), (CLINICAL, _CLINICAL))
    return next((role for role, pattern in roles if pattern.search(text)), "")


def states_metabolic_volume(column: str) -> bool:
    """Whether a column is our metabolic volume. TLG is no size: together, the two would give away SUVmean."""
    return (name := parse(column)) is not None and (name.family, name.name) == ("suv", "MetabolicVolume")


def states_size(column: str) -> bool:
    """Whether a heading is that of a region's volume or area, in PyRadiomics' words or another tool's."""
    if name := parse(column):
        plain = name.name in _SHAPE_SIZES or name.name.casefold() in ("volume", "filledvolume")
        return (name.family in SHAPE_FAMILIES and plain and not name.ring) or states_metabolic_volume(column)
    text = words(re.sub(r"[(\[].*?[)\]]", "", column))
    return bool(_SIZE.search(text)) and not _NO_SIZE.search(text)
