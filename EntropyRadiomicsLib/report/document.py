"""What a report is made of: sections, and the blocks in them. All text is plain text, never markup."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import pandas as pd

from EntropyRadiomicsLib.report.charts import Bars, Chart, Lines
from EntropyRadiomicsLib.report.overlays import Overlay

Value = TypeVar("Value")


class Span(NamedTuple):
    """Words in bold, or a link if they have a section's `anchor`."""

    words: str
    anchor: str = ""


@dataclass(frozen=True)
class Text:
    """A paragraph with spans in it, or with a class of report.css. Any other paragraph is a plain string."""

    parts: Sequence[str | Span]
    style: str = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str | Text]
    title: str = ""


@dataclass(frozen=True)
class Scores:
    """Estimates in large type. Each name has its value and the two ends of its interval, as text."""

    estimates: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Answers:
    by_question: Mapping[str, str]


@dataclass(frozen=True)
class Gallery:
    overlays: Sequence[Overlay]


@dataclass(frozen=True, eq=False)
class Table:
    """A table. The page and Slicer round its numbers; the workbook and results.json do not.

    Attributes:
        words: How many columns of prose come before the numbers.
        bold: Places, as (row, column).
        exact: Whether Slicer keeps its numbers as numbers, for scripts.
    """

    title: str
    frame: pd.DataFrame
    note: str = ""
    words: int = 1
    bold: frozenset[tuple[int, int]] = frozenset()
    exact: bool = False

    def __post_init__(self) -> None:
        if any(self.frame.index.names):  # no renderer shows an index
            object.__setattr__(self, "frame", self.frame.reset_index())


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure before it is drawn.

    Attributes:
        name: What its files are named after.
        numbers: All that it shows, which is saved beside it.
        drawing: Its panels, or a function that makes a matplotlib figure of `numbers` and can be pickled.
    """

    name: str
    title: str
    caption: str
    numbers: pd.DataFrame
    drawing: Sequence[Lines] | Sequence[Bars] | Callable[[pd.DataFrame], Any]


@dataclass(frozen=True)
class Summary:
    """Sentences for Slicer's panel: those that it shows, those that it folds away, and its warnings."""

    lead: Sequence[str] = ()
    details: Sequence[str] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Section:
    """One subject of a report. Its blocks reach all four renderings, unless it says what one shows in their place.

    Attributes:
        blocks: What the page shows. With none, the page has no heading for it. A section among them is folded.
        hint: A few words beside the title: a badge, or what a folded section is for.
        sheets: The workbook's sheets, by name. An empty table gets no sheet.
        results: The keys of results.json.
        scene: Slicer's tables, charts and sentences.
        style: A class of report.css.
        under: The heading that it is folded under, which `contents` fills in.

    Example:
        >>> ages = pd.DataFrame({"site": ["A", "B"], "age": [61.5, 58.0]})
        >>> list(Section("Ages", [Table("Age by site", ages)]).frames())
        ['Age by site']
    """

    title: str
    blocks: Sequence[Block]
    hint: str = ""
    sheets: Mapping[str, pd.DataFrame] | None = None
    results: Mapping[str, Any] | None = None
    scene: Sequence[Table | Chart | Summary] | None = None
    style: str = ""
    anchor: str = ""
    under: str = ""

    def walk(self) -> Iterator[Block]:
        """Yield every block, with a folded section's own blocks in its place."""
        for block in self.blocks:
            yield from block.walk() if isinstance(block, Section) else [block]

    def frames(self) -> dict[str, pd.DataFrame]:
        """Give the numbers of each table and figure by title, and the words under "<title> text"."""
        frames, sentences = [], []
        for block in self.walk():
            if isinstance(block, Table):
                frames.append((block.title or self.title, block.frame))
            elif isinstance(block, Figure):
                frames.append((block.title, block.numbers))
            else:
                sentences += _sentences(block)
        if sentences:
            frames.append((f"{self.title} text", pd.DataFrame({"text": sentences})))
        return by_name(frames)


Block: TypeAlias = str | Text | Bullets | Scores | Answers | Gallery | Table | Figure | Section


def _sentences(block: Block) -> list[str]:
    match block:
        case str():
            return [block]
        case Text():
            return ["".join(part if isinstance(part, str) else part.words for part in block.parts)]
        case Bullets():
            return [sentence for item in block.items for sentence in _sentences(item)]
        case Scores():
            return [f"{name}: {value} ({low} to {high})" for name, (value, low, high) in block.estimates.items()]
        case Answers():
            return [f"{question} {answer}" for question, answer in block.by_question.items()]
        case Gallery():
            return [". ".join([overlay.caption, *overlay.lines]) for overlay in block.overlays]
    raise TypeError(f"{type(block).__name__} is not a block of a report")


def by_name(items: Iterable[tuple[str, Value]], order: Sequence[str | tuple[str, ...]] = ()) -> dict[str, Value]:
    """Gather named things, first those whose names begin as in `order`. ValueError if one would hide another."""

    def place(item: tuple[str, Value]) -> int:
        return next((index for index, start in enumerate(order) if item[0].startswith(start)), len(order))

    named = {}
    for name, value in sorted(items, key=place):
        if name in named:
            raise ValueError(f"two parts of the report are named {name!r}")
        named[name] = value
    return named


def figures(sections: Iterable[Section]) -> dict[str, Figure]:
    """Give every figure under the stem of its files: short, distinct, and valid whatever users' text it holds."""
    named: dict[str, Figure] = {}
    for figure in (block for section in sections for block in section.walk() if isinstance(block, Figure)):
        name = stem = re.sub(r"\W+", "-", figure.name.casefold())[:50].strip("-")
        copies = 1
        while name in named:
            copies += 1
            name = f"{stem}-{copies}"
        named[name] = figure
    return named
