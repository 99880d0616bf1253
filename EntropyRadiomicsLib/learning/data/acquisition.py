"""The columns of a table that say how its images were acquired."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.extraction.units import settled_units
from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers, as_text
from EntropyRadiomicsLib.learning.data import headings
from EntropyRadiomicsLib.learning.data.encoding import MAX_LEVELS
from EntropyRadiomicsLib.learning.data.unrecorded import measurement_codes, said_missing, unrecorded
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.stats.arrays import Floats

_DIAGNOSTIC = re.compile(
    rf"(.+_)?{DIAGNOSTICS}((.+_)?(spacing_[xyz]|modality|intensity_(scale|offset)|picture_size)"
    r"|Image.original_(Spacing|Mean|Minimum)|Configuration_Settings|Versions_PyRadiomics)(_.+)?"
)
"""Our diagnostics, and those of PyRadiomics. An image's maximum is left out, since it may well be the lesion's."""
_ANYWHERE = re.compile(
    r"scanner|manufacturer|vendor|field ?strength|slice ?thickness|(pixel|voxel|slice) ?(spacing|size)"
    r"|spacing ?between ?slices|(convolution|recon|reconstruction) ?(kernel|algorithm|method|diameter)"
    r"|tube ?(voltage|current)|(echo|repetition|inversion) ?time|flip ?angle|station ?name|institution ?name"
    r"|(acquisition|imaging|scan) ?(protocol|site|cent(er|re))|contrast ?phase|software ?version"
)
_WHOLE = re.compile(
    r"((ct|mri?|pet|image|imaging|scan|study|clinical) )?"
    r"(kernel|modality|spacing|resolution|kvp?|tesla|coil|machine|device|batch|site|cent(er|re)|institution|hospital"
    r"|clinic)( ?(name|id|code|type|model|number|num|no|nr|mm))?|(spacing|resolution) ?[xyz]( mm)?|[xyz] spacing"
    r"|model ?name|(ct|mri?|pet) thickness( mm)?|t[re]( ms)?"
)
_CODED = re.compile(
    r"scanner|manufacturer|vendor|kernel|station|institution|hospital|site|cent(er|re)|batch|machine|device|coil|model"
    r"|protocol|modality|phase|clinic(?!al)"
)
"""Whole numbers under such a heading are names, in no order."""
_MOST_WORDS = 4
"""A longer name is that of a feature, which may state the spacing that it was measured at."""
_FEWEST_FEATURES = 3
_FEW_VALUES = 8
_BANDS = 4
_NUMBER = r"-?\d+\.?\d*(?:e-?\d+)?"
_VECTOR = re.compile(rf"[(\[]?{_NUMBER}(?:\s*[,;\\x× ]\s*{_NUMBER}){{1,2}}[)\]]?")


def acquisition_columns(columns: Iterable[str]) -> list[str]:
    """Find the columns whose names say that they describe the scan and not the patient."""
    return [column for column in columns if _DIAGNOSTIC.fullmatch(column) or _names_acquisition(column)]


def _names_acquisition(column: str) -> bool:
    if column.startswith(DIAGNOSTICS) or parse(column):
        return False
    return any(
        _WHOLE.fullmatch(words) or (len(words.split()) <= _MOST_WORDS and _ANYWHERE.search(words))
        for words in (re.sub(r"[\W_]+", " ", column).strip().casefold(), headings.words(column))
    )


def tissue_columns(table: pd.DataFrame) -> list[str]:
    """Find the intensity scales and offsets of the sequences whose scans all have one physical unit.

    Such scans have no gain or offset of their own, so these columns measure the tissue around the lesion.
    """
    found = []
    for column in table.columns:
        if column.startswith(DIAGNOSTICS) and column.endswith("_unit"):
            start = column.removesuffix("unit")
            own = [name for name in (f"{start}intensity_scale", f"{start}intensity_offset") if name in table.columns]
            measured = [as_numbers(table[name])[0].notna() for name in own]
            units = set(settled_units(as_text(table[column])[np.any(measured, axis=0)])) if own else set()
            found += own if len(units) == 1 and "" not in units else []
    return found


def acquisition_table(cells: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Read columns of acquisition as floats or as text, and add whether each sequence is missing."""
    found = dict(part for name, own in cells.items() for part in _read(str(name), own.mask(said_missing(own))))
    sequences = np.array([_sequence(column) for column in features.columns])
    for sequence, count in Counter(filter(None, sequences.tolist())).items():
        if count >= _FEWEST_FEATURES and (missing := features.loc[:, sequences == sequence].isna().all(axis=1)).any():
            found[f"missing {sequence}"] = missing.astype(float)
    return pd.DataFrame(found, index=cells.index)


def _sequence(column: str) -> str:
    """Give the sequence in one of our names. In another tool's, it can only be guessed to be the first word."""
    name = parse(column)
    return name.sequence if name else re.split(r"[\W_]", column)[0]


def acquisition_views(cells: pd.Series) -> list[Floats]:
    """Encode a column as arrays of rows × numbers: its categories or bands and, if it is numeric, its ranks.

    Bands let a class lie between two others, as a scanner's spacing may. A constant column gives none.
    """
    if cells.nunique(dropna=False) < 2:
        return []
    views = []
    if pd.api.types.is_numeric_dtype(cells):
        ranks = cells.rank(pct=True)
        if cells.nunique() > 2:
            views.append(ranks.fillna(0.5).to_numpy()[:, None])
        cells = (ranks if cells.nunique() <= _FEW_VALUES else np.ceil(ranks * _BANDS)).fillna(0)
    levels, counts = np.unique(cells.to_numpy(), return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]
    return [*views, (cells.to_numpy()[:, None] == commonest).astype(float)]


def _read(name: str, cells: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Yield the column, or one for each axis of a spacing such as "(0.5, 0.5, 3.0)". An empty one is left out."""
    numbers, words = as_numbers(cells)
    known = numbers.dropna()
    if not words and known.empty:
        return
    if name.endswith("_picture_size") and known.nunique() == 1:
        return  # the rows without one have a large lesion, not another resolution
    if words and all(_VECTOR.fullmatch(word) for word in words):
        vectors = as_text(cells).mask(numbers.notna() & unrecorded(cells), "")
        parts = vectors.str.findall(_NUMBER)
        for place, axis in enumerate("xyz"[: parts.str.len().max()]):
            yield f"{name}_{axis}", _measurements(name, parts.str.get(place).astype(float))
    elif words or (not name.startswith(DIAGNOSTICS) and _CODED.search(name.casefold()) and (known % 1 == 0).all()):
        names = as_category(cells).str.casefold()
        yield name, names.mask(unrecorded(names), "")
    else:
        yield name, _measurements(name, numbers)


def _measurements(name: str, numbers: pd.Series) -> pd.Series:
    """Take out the codes for a missing value. A program's diagnostics have none, and may be below zero."""
    return numbers if DIAGNOSTICS in name else numbers.mask(measurement_codes(numbers))
