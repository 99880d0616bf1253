"""Reading a time and an event from a table, and refusing what could be read two ways."""

import re

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.values import SPREADSHEET_DAYS, as_category, number_table

_YES, _NO, _DEATH, _DISEASE, _CENSORED = "yes", "no", "death", "disease", "censored"
_FATES = (_DEATH, _DISEASE, _CENSORED)
_MEANINGS = {
    _YES: "1|yes|y|true",
    _NO: "0|no|n|false",
    _DEATH: "dead|died|death|deceased|expired",
    _DISEASE: "(recur(red|rence)|relapsed?|progress(ed|ion)|event|failure|failed)"
    "( (or )?(recurred|progressed|progression))?",
    _CENSORED: "alive|living|censor(ed)?|lost( to follow ?up)?|(disease|progression|recurrence|relapse|event) ?free"
    "|no (event|recurrence|relapse|progression)",
}
_INVERTED = re.compile(
    r"cens|alive|living|survive[dr]|survivor|(free|control|vital|remission)(?!.*event)|^survival$|^(no|not|ned|without)\b"
)
"""Headings under which 1 may mean no event. Cancer registries write a vital status of 1 for alive."""
_LEGEND = re.compile(r"(?<![\w.])([01]) ?[=:] ?([a-z][a-z /-]*)|([a-z][a-z-]*(?: [a-z]+)*) ?[=:] ?([01])(?![\w.])")
_HOW = "Write 1 or dead for the event, and 0 or alive for a patient who was censored"


def read_labels(times: pd.Series, events: pd.Series) -> pd.Series:
    """Give each row's (time, event), or NaN where it lacks either."""
    days, happened = _times(times), _events(events)
    _refuse_one_sided_gaps(days, happened)
    labels = pd.Series(list(zip(days.tolist(), happened.fillna(0).astype(int).tolist(), strict=True)), times.index)
    return labels.astype(object).where(days.notna().to_numpy() & happened.notna().to_numpy()).rename(times.name)


def _times(cells: pd.Series) -> pd.Series:
    times = number_table(cells.to_frame(), [str(cells.name)]).iloc[:, 0]
    if (times < 0).any():
        raise InputError(f"Column '{cells.name}' has the time {times.min():g}. Correct or empty times below zero.")
    if times.count() and (times.dropna().between(*SPREADSHEET_DAYS).all() or times.min() > 19_000_000):
        raise InputError(f"Column '{cells.name}' seems to hold dates. Give the time from the scan to the last contact.")
    return times


def _events(cells: pd.Series) -> pd.Series:
    """Read 1 for an event, 0 for none, and NaN for an empty cell."""
    text = as_category(cells)
    meanings = {word: _meaning(word) for word in text.unique() if word}
    column, found = f"Column '{cells.name}'", set(meanings.values())
    if unknown := sorted(word for word, meaning in meanings.items() if not meaning):
        raise InputError(f"{column} does not say whether the event happened: it has {listing(unknown)}. {_HOW}.")
    if {_DEATH, _DISEASE} <= found:
        kinds = sorted(word for word, meaning in meanings.items() if meaning in (_DEATH, _DISEASE))
        raise InputError(f"{column} has several kinds of event: {listing(kinds)}. Write 1 for those that count.")
    if found & {_YES, _NO} and _may_be_inverted(str(cells.name)):
        raise InputError(
            f"In a column named '{cells.name}', 1 or yes may mean that the event did not happen. {_HOW}, in a column "
            "named `event`."
        )
    return text.map({word: float(meaning not in (_NO, _CENSORED)) for word, meaning in meanings.items()}).astype(float)


def _may_be_inverted(heading: str) -> bool:
    """Go by a legend such as `(1=dead, 0=alive)` if the heading has one, and otherwise by its words."""
    text = re.sub(r"[\s_]+", " ", heading.casefold())
    codes = [(each[1] or each[4], _meaning((each[2] or each[3]).strip())) for each in _LEGEND.finditer(text)]
    if usual := [(digit == "1") == (meaning != _CENSORED) for digit, meaning in codes if meaning in _FATES]:
        return not all(usual)
    return bool({("1", _NO), ("0", _YES)} & set(codes) or _INVERTED.search(text))


def _meaning(word: str) -> str:
    """Find what a cell says. Of one such as `1:DECEASED`, the words count."""
    plain = re.sub(r"[\s_/-]+", " ", re.sub(r"^[01]:\s*(?=\D)", "", word.casefold())) if word[0] != "-" else word
    return next((meaning for meaning, pattern in _MEANINGS.items() if re.fullmatch(pattern, plain)), "")


def _refuse_one_sided_gaps(times: pd.Series, events: pd.Series) -> None:
    """Refuse empty cells that stand for the censored or for the events: leaving them out would bias every figure."""
    timed, said = times.notna().to_numpy(), events.to_numpy()
    if (timed & np.isnan(said)).any() and events.nunique() == 1:
        raise InputError(f"Column '{events.name}' is empty for some patients and alike for all others. {_HOW}.")
    for kind, who in ((0, "censored patients"), (1, "patients with an event")):
        lacking, others = ~timed[said == kind], timed[said == 1 - kind]
        if lacking.sum() > len(lacking) / 2 and others.sum() > len(others) / 2:
            raise InputError(
                f"Column '{times.name}' is empty for {lacking.sum():,} of the {len(lacking):,} {who}. Give every "
                "patient a time: to the event, or else to the last contact."
            )
