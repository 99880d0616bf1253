"""Saying once what is wrong with many cases."""

from __future__ import annotations

import re
from collections.abc import Iterable

from EntropyRadiomicsLib.core.wording import counted, listing

_FEWEST = 3
_OWN = re.compile(r"(?<!\S)\S*[/\\]\S*|(?<![^\W\d_])\d[\d,.]*")  # a path, or a number that is no part of a word


def once_each(messages: Iterable[str]) -> list[str]:
    """Of messages such as `P1 (a.png): text` that differ only in their case, paths and numbers, the first and a count.

    Example:
        >>> once_each(f"P{n}: scans/{n}.png is empty." for n in range(1, 5))
        ['P1: scans/1.png is empty. The same in 4 rows, of 4 patients: P1, P2, P3, P4.']
    """
    groups: dict[str, list[tuple[str, str]]] = {}
    for message in messages:
        case, _, text = message.partition(": ")
        patient = case.partition(" (")[0]
        anonymous = re.sub(rf"(?<!\w){re.escape(patient)}(?![^\W_])", "", text)
        groups.setdefault(_OWN.sub("", anonymous) or message, []).append((patient, message))
    lines = []
    for group in groups.values():
        if len(group) < _FEWEST:
            lines += [message for _, message in group]
            continue
        patients = dict.fromkeys(patient for patient, _ in group)
        count = f"The same in {len(group):,} rows, of {counted(len(patients), 'patient')}: {listing(patients)}."
        lines.append(f"{group[0][1].rstrip('.')}. {count}")
    return lines
