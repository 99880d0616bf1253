"""CSV and TSV files: row by row as text or, where they are plain, by pandas."""

from __future__ import annotations

import csv
import gzip
import itertools
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.formats import damaged, head
from EntropyRadiomicsLib.io.limits import MAX_LINE_CHARACTERS, check_table
from EntropyRadiomicsLib.io.tables.escaping import cleaned
from EntropyRadiomicsLib.io.tables.numbers import plain_numbers, readings
from EntropyRadiomicsLib.io.tables.values import BLANK, NO_NUMBER
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse

_SAMPLE = 80
_BLOCK_BYTES = 2**18
_DELIMITERS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?\s*')
EXACT_FLOATS = {"float_precision": "round_trip"} if pd.__version__.startswith("3.0.") else {}
"""The option with which pandas parses every bit. From 3.1 it always does, and warns of the option."""


def text_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's number and cells."""
    with closing(_lines(path)) as lines:
        sample = list(itertools.islice(lines, _SAMPLE))
        delimiter = delimiter_of(sample)
        if sample and _DECLARED.fullmatch(sample[0]):
            sample[0] = "\n"
        reader = csv.reader(itertools.chain(sample, lines, ["\0"]), delimiter=delimiter, skipinitialspace=True)
        number = 0
        try:
            for cells in reader:
                if cells and cells[-1].endswith("\0"):  # the mark of the end, alone unless a quote swallowed it
                    if cells != ["\0"]:
                        raise csv.Error("a quote is never closed")
                    return
                number += 1
                if number == _SAMPLE:
                    _count(path, delimiter)
                yield number, cells
        except csv.Error as error:
            raise InputError(f"Row {number + 1} of {path} cannot be read: {error}. Check its quotes.") from error


def plain_columns(path: Path, numeric: Callable[[list[str]], set[str]]) -> dict[str, Any] | None:
    """The columns, as arrays of floats or as text, if the table is as programs write them; otherwise None.

    Such a table has its header on the first line, a full row on each line below, and no decimal commas.

    Args:
        numeric: Gives those of the column names that may hold numbers.
    """
    with closing(_lines(path)) as lines:
        start = list(itertools.islice(lines, 2))
    delimiters = [mark for mark in _DELIMITERS if mark in start[0]] if len(start) == 2 else []
    if len(delimiters) != 1:
        return None
    height, separators = _count(path, delimiters[0])
    try:
        header, first = map(cleaned, csv.reader(start, delimiter=delimiters[0], skipinitialspace=True))
        wanted = numeric(list(header))
        is_text = [
            name not in wanted or (cell.lower() not in NO_NUMBER and plain_numbers([cell]) is None)
            for name, cell in zip(header, first, strict=True)
        ]
        texts, values = _by_pandas(path, delimiters[0], np.array(is_text))
    except (ValueError, csv.Error):
        return None
    cells = list(itertools.chain(*texts))
    separators -= "".join(cells).count(delimiters[0])
    is_whole = values.shape[1] + 1 == height and separators == height * (len(header) - 1)
    is_named = all(header[1:]) and len(set(header)) == len(header)
    if not (is_whole and is_named and len(values)) or any("," in cell and readings(cell.strip()) for cell in cells):
        return None
    if any(all(column[at].strip() in BLANK for column in texts) for at in np.flatnonzero(np.isnan(values).all(axis=0))):
        return None  # an empty row
    if texts and header[is_text.index(True)] in cleaned(texts[0]):
        return None  # the header again
    empty = np.array(header)[~np.array(is_text)][np.isnan(values).all(axis=1)]
    if not all(parse(name) or name.startswith(DIAGNOSTICS) for name in empty):
        return None  # its dashes may mean negative
    text_columns, number_columns = map(cleaned, texts), iter(values)
    return {name: next(text_columns if text else number_columns) for name, text in zip(header, is_text, strict=True)}


def _by_pandas(path: Path, delimiter: str, is_text: np.ndarray) -> tuple[list[list[str]], np.ndarray]:
    """The columns of text, and the others as columns × rows. ValueError if one of those holds a word."""
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            path.absolute(),  # given a path, pandas 3.1 parses on all cores
            compression="gzip" if _is_gzip(path) else None,
            sep=delimiter,
            header=0,
            names=range(len(is_text)),
            skipinitialspace=True,
            converters=dict.fromkeys(np.flatnonzero(is_text).tolist(), lambda cell: [cell]),  # a list is never NaN
            keep_default_na=False,
            na_values=["NaN", *(spelling for word in NO_NUMBER for spelling in (word, word.upper(), word.title()))],
            **EXACT_FLOATS,
        )
    if any(dtype.kind not in "iuf" for dtype in set(frame.dtypes.to_numpy()[~is_text])):
        raise ValueError("not only numbers")
    texts = [[cell for (cell,) in frame[at].to_numpy()] for at in np.flatnonzero(is_text)]
    frame.isetitem(np.flatnonzero(is_text), np.zeros((len(frame), len(texts))))  # selecting the others is far slower
    return texts, frame.to_numpy(np.float64).T[~is_text]


def _count(path: Path, delimiter: str) -> tuple[int, int]:
    """The lines, up to the last that is not blank, and their separators. Refuses a table past the limit."""
    height = separators = ends = unended = 0
    with _opened(path, "rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            end = b"\n" if b"\n" in block else b"\r"
            unended = len(block) - block.rindex(end) if end in block else unended + len(block)
            _check_text(path, has_null=b"\0" in block, length=unended)
            separators += _occurrences(block, delimiter.encode())
            ends += _occurrences(block, end)
            if filled := len(block.rstrip()):
                height = ends + 1 - block.count(end, filled)
            check_table(str(path), ends - 1, separators // (ends + 1) + 1)
    return height, separators


def _occurrences(block: bytes, mark: bytes) -> int:
    """Count a character by its last byte. This is several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == mark[-1]))


def _lines(path: Path) -> Any:
    with _opened(path, "rt", encoding="utf-8-sig", newline="") as stream:
        while line := stream.readline(MAX_LINE_CHARACTERS):
            _check_text(path, has_null="\0" in line, length=len(line))
            yield line


def _check_text(path: Path, *, has_null: bool, length: int) -> None:
    if has_null:
        raise _not_text(path)
    if length >= MAX_LINE_CHARACTERS:
        raise InputError(f"{path} has a line past the limit of {MAX_LINE_CHARACTERS:,} characters. Split it.")


def _not_text(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or as xlsx.")


def _is_gzip(path: Path) -> bool:
    return head(path, 2) == b"\x1f\x8b"


@contextmanager
def _opened(path: Path, mode: str, **options: str) -> Iterator[Any]:
    opener: Any = gzip.open if _is_gzip(path) else open
    try:
        with opener(path, mode, **options) as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise _not_text(path) from error
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(path, str(error)) from error


def delimiter_of(lines: list[str]) -> str:
    """The separator that is declared, or that most lines hold equally often. Commas lose a tie, as decimal marks."""
    sample = lines[:_SAMPLE]
    if sample and (declared := _DECLARED.fullmatch(sample[0])):
        return declared[1]
    lines = [line for line in re.sub(r'"[^"]*"', "x", "".join(sample)).splitlines() if line.strip()]

    def agreement(delimiter: str) -> tuple[int, int, bool, int]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        count, agreeing = counts.most_common(1)[0] if counts else (0, 0)
        return agreeing, counts.total(), bool(count) and delimiter != ",", count

    return max(_DELIMITERS, key=agreement)
