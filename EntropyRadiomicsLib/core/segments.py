"""Which of a new patient's segments a model scores, where the user names none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing

_ADVICE = "Choose the lesion's segment alone, or name each one to score with --segment."
_UNNAMED = re.compile(r"Segment_\d+")  # as Slicer calls a new one


class TrainedSegments(NamedTuple):
    """The segments that a model was trained on.

    Attributes:
        names: Empty if each patient's had a name of its own.
        are_pooled: Whether a patient's segments share one prediction.
    """

    names: tuple[str, ...]
    are_pooled: bool

    def knows(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.names)

    def among(self, offered: Sequence[str]) -> tuple[list[str], list[str]]:
        """The segments to score, and any warning. A lone one is the lesion, whatever it is called.

        Raises:
            InputError: If several would be pooled, and nothing tells the lesion from an organ beside it.
        """
        known = list(filter(self.knows, offered))
        others = [name for name in offered if name not in known]
        if not others or (len(offered) == 1 and not self._contradicts(others[0])):
            return list(offered), []
        which = f"the segment {listing(self.names)}" if self.names else "segments of other names"
        start = f"The model was trained on {which}"
        if len(offered) == 1:
            return others, [f"{start}, but scored {others[0]}, the only one here. Check that it is the lesion."]
        if known:
            return known, [f"{start}, so it left out {listing(others)}. {_ADVICE}"]
        if self.are_pooled:
            raise InputError(f"{start}, and cannot tell which of these is the lesion: {listing(others, 30)}. {_ADVICE}")
        return others, [f"{start}, but scored {listing(others)}. {_ADVICE}"]

    def _contradicts(self, unknown: str) -> bool:
        """Label 1 contradicts label 2, and BODY contradicts GTV. A number says nothing against a name."""
        telling = [name for name in self.names if not _UNNAMED.fullmatch(name)]
        return not _UNNAMED.fullmatch(unknown) and any(name.isdecimal() == unknown.isdecimal() for name in telling)
