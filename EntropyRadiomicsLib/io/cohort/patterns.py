"""A cohort pattern: a path with `*`, `{patient}`, `{slice}` and other `{name}`s, and perhaps a choice after `#`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TypeAlias

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.addresses import SLICE
from EntropyRadiomicsLib.io.cohort.layout import FILE_COLUMN, SPACING_COLUMN

Patterns: TypeAlias = "str | Sequence[str] | Mapping[str, str | Sequence[str]] | None"
Parts = tuple[str, ...]
"""A path under the cohort's folder."""

_NAMED = re.compile(r"\s*([\w-]+)\s*=\s*(.*)", re.DOTALL)
_WILD = re.compile(r"(\*+|\{[^{}/]*\})")
_BREAK = "\0"  # joins a path's names, since a name that is an ID from a database may hold a slash
_MOST_WILD = 8  # in one name; the time to match grows with their number


def named_patterns(given: Patterns) -> list[tuple[str, str]]:
    """Each pattern with its sequence's name, or "". A name may come with several, for scans that are filed unlike."""
    if isinstance(given, Mapping):
        return [
            (name, text) for name, texts in given.items() for text in ([texts] if isinstance(texts, str) else texts)
        ]
    texts = filter(str.strip, [given] if isinstance(given, str) else given or ())
    return [(match[1], match[2]) if (match := _NAMED.fullmatch(text)) else ("", text) for text in texts]


def readings(text: str) -> Iterator[Pattern]:
    """The ways to read a pattern, as a file's own name may have a `#`. The first that matches a path is meant."""
    text = text.strip().strip("'\"")
    cuts = [at for at, character in enumerate(text) if character == "#" and "{" not in text[at:]]
    yield Pattern(text)
    yield from (Pattern(text[:at], text[at + 1 :]) for at in reversed(cuts))


@dataclass(frozen=True)
class Pattern:
    """`choice` is what follows `#`: a number, or a series' description or modality, and perhaps a volume's number."""

    path: str
    choice: str = ""

    @cached_property
    def parts(self) -> Parts:
        return tuple(part for part in re.split(r"[/\\]", self.path) if part not in ("", "."))

    @cached_property
    def names(self) -> list[str]:
        """Those in braces, in order, `slice` too."""
        return list(dict.fromkeys(_name(token) for token in _WILD.findall(self.path) if token.startswith("{")))

    @property
    def patient_depth(self) -> int:
        """How many names lead to the one that gives the ID."""
        return next(at for at, part in enumerate(self.parts, 1) if "patient" in Pattern(part).names)

    def check(self) -> None:
        whole = f"The pattern '{self.path}'"
        if re.match(r"[/\\]|[A-Za-z]:[/\\]", self.path) or ".." in self.parts:
            raise InputError(f"{whole} leaves the folder. Write it from the folder on, as in {{patient}}/t1.nii.gz.")
        if re.search("[{}]", _WILD.sub("", self.path)) or "" in self.names:
            raise InputError(f"{whole} has a brace with no name or no partner. Write names as in {{site}}.")
        if "patient" not in self.names:
            raise InputError(f"{whole} does not say which part is the ID. Put {{patient}} in its place.")
        if taken := [n for n in self.names if FILE_COLUMN.fullmatch(n) or n.casefold() == SPACING_COLUMN]:
            raise InputError(f"{whole} has {{{taken[0]}}}, and the table keeps that name for itself. Use another.")
        if any(len(_WILD.findall(part)) > _MOST_WILD for part in self.parts):
            raise InputError(f"{whole} has more than {_MOST_WILD} * and braces in one name. One * can stand for many.")

    def values(self, parts: Parts, *, shortest_id: bool = False) -> dict[str, str] | None:
        """What each name stands for in a path, or None if the path does not match."""
        match = (self._shortest if shortest_id else self._longest).fullmatch(_BREAK.join(parts))
        return match and {name: match[f"n{at}"] for at, name in enumerate(self.names)}

    def stack(self, parts: Parts) -> Parts:
        """A path that matches, with `{slice}` in the place of its number."""
        text = _BREAK.join(parts)
        match = self._longest.fullmatch(text)
        assert match
        own = f"n{self.names.index('slice')}"
        spans = [match.span(group) for group in match.groupdict() if group.partition("_")[0] == own]
        for start, end in sorted(spans, reverse=True):
            text = text[:start] + SLICE + text[end:]
        return tuple(text.split(_BREAK))

    @cached_property
    def _longest(self) -> re.Pattern[str]:
        return self._compiled("[^\0]+")

    @cached_property
    def _shortest(self) -> re.Pattern[str]:
        return self._compiled("[^\0]+?")

    def _compiled(self, patient: str) -> re.Pattern[str]:
        """`{slice}` takes a whole number. Other names and `*` take as little as they can."""
        pieces, seen = [], set()
        for place, token in enumerate(_WILD.split(_BREAK.join(self.parts))):
            if place % 2 == 0 or token.startswith("*"):
                pieces.append("[^\0]*?" if place % 2 else re.escape(token))
                continue
            name = _name(token)
            group = f"n{self.names.index(name)}"
            body = {"patient": patient, "slice": "[0-9]+"}.get(name, "[^\0]+?")
            piece = f"(?P<{group}_{place}>(?P={group}))" if name in seen else f"(?P<{group}>{body})"
            pieces.append(f"(?<![0-9]){piece}(?![0-9])" if name == "slice" else piece)
            seen.add(name)
        return re.compile("".join(pieces), re.IGNORECASE)


def fits(pattern: str, text: str) -> bool:
    """Whether the text is the pattern, in any letter case, where `*` stands for anything."""
    return fnmatchcase(text.casefold(), re.sub(r"[?[]", r"[\g<0>]", " ".join(pattern.casefold().split())))


def _name(token: str) -> str:
    name = token[1:-1].strip()
    return name.lower() if name.lower() in ("patient", "slice") else name
