"""Which of two classes is the one to be found."""

import re
from collections.abc import Mapping

_NEGATION = re.compile(
    r"no|non|not|never|without|wo|neg|negative|free|absent|false|[a-z]*(wt|wild|wildtype)|[-–—−]$"
    r"|(non|un)(?!iform|known|der|differentiated|favo|stable|healthy|resectable)[a-z]{4,}"
)
_WELL = re.compile(
    r"healthy|benign|controls?|ctrl|normal|alive|living|surviv(ed|ors?)|censored|stable|remission|intact|indolent"
    r"|low|lgg|early|mild|good|favou?rable|mss|pseudo[a-z]*|nein|nee|gesund|benigne|benigno"
)
_ILL = re.compile(
    r"y|yes|true|pos|positive|present|\+|malign[a-z]*|cancer[a-z]*|tumou?rs?|[a-z]*(carcinoma|sarcoma|blastoma)|gbm"
    r"|dead|deaths?|died|deceased|events?|recur[a-z]*|relapsed?|progress[a-z]*|metasta[a-z]*|[a-z]*mut|[a-z]*muta[a-z]*|methylated"
    r"|[a-z]*deleted|amplified|diseased?|sick|ill|cases?|abnormal|invasive|aggressive|high|hgg|late|advanced|severe"
    r"|poor|bad|unfavou?rable|msi|ja|oui|si|sí|sim"
)
_REFERENCE = re.compile(r"healthy|normal|controls?|ctrl|healed|tissue|subjects?|volunteers?|group")
_NAMED_DISEASE = re.compile(r"(?!(no|not|never|without) |non \w+$).+ (cancer|[a-z]+oma)")
"""Such as "non-small cell lung cancer" or "low-grade glioma", whose other words only say which kind it is."""
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def usual_positive(counts: Mapping[str, int]) -> str:
    """Choose the greater of two numbers, else the class whose name says yes or disease, else the rarer, else the last.

    Example:
        >>> usual_positive({"cancer": 70, "healthy": 30}), usual_positive({"glioma": 70, "meningioma": 30})
        ('cancer', 'meningioma')
    """
    if all(map(_NUMBER.fullmatch, counts)):
        return max(counts, key=float)
    return max(counts, key=lambda name: (_leaning(name), -counts[name], name))


def _leaning(name: str) -> float:
    """Score a name from -3, for the healthy, through -2, for a denial such as "no recurrence", to 1."""
    words = re.findall(r"[^\W\d_]+|\d+|\+|[-–—−]$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    if words and all(map(_REFERENCE.fullmatch, words)):
        return -3
    is_disease = _NAMED_DISEASE.fullmatch(" ".join(words))
    if any(map(_NEGATION.fullmatch, words)):
        return -0.75 if is_disease else -2
    if any(map(_WELL.fullmatch, words)) or words == ["n"] or words[-1:] == ["0"]:
        return -0.5 if is_disease else -1
    return int(any(map(_ILL.fullmatch, words)))
