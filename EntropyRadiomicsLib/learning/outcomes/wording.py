"""The words that an outcome lends to text which all outcomes share."""

from collections.abc import Sequence
from typing import NamedTuple


class Wording(NamedTuple):
    """An outcome's words in warnings and in the methods text.

    Attributes:
        criterion: What `Outcome.best` judges by.
        test: What `score`s are compared by.
        importance: What shuffling a predictor measures, such as "mean change in the risk".
        sentences: How predictions were decided and evaluated.
        weighing: What `Outcome.weights` goes by, and `imagined` what `Outcome.imagined_strata` adds.
        within_sites: What `Outcome.score_within` does with sites, if it does not average their scores.
    """

    stratum: str
    strata: str
    outputs: str
    estimators: str
    score: str
    criterion: str
    test: str
    importance: str
    sentences: Sequence[str]
    weighing: str = "score"
    imagined: str = "one pseudo-patient"
    within_sites: str = ""
