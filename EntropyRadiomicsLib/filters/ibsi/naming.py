"""The parts of the IBSI filters' names and methods text."""

from collections.abc import Sequence

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.filters.base import FilterInput
from EntropyRadiomicsLib.protocol.filters import Boundary, Pooling


def number(value: float) -> str:
    """Write a number for a column's name: 1.5 is `1-5`, and 2.0 is `2`."""
    return str(float(value)).removesuffix(".0").replace(".", "-")


def numbers_text(values: Sequence[float], unit: str = "") -> str:
    return listed((f"{value:g}{unit}" for value in values), most=len(values))


def pooled_name(pooling: Pooling) -> str:
    return "" if pooling == "none" else f"-{pooling}"


def pooled_text(pooling: Pooling, over: str = "right-angle rotations") -> str:
    return "" if pooling == "none" else f", the {'maximum' if pooling == 'max' else 'mean'} over {over}"


def padding_text(boundary: Boundary) -> str:
    return f"{'nearest-value' if boundary == 'nearest' else boundary} padding"


def fitting(given: FilterInput, setting: str, items: Sequence[str], example: str) -> Sequence[str]:
    """Pass on the items of a setting that suit the filter's dimensions.

    Raises:
        InputError: If there are none.
    """
    if items:
        return items
    reason = "the image is a picture or features.force_2d is on" if len(given.axes) == 2 else "features.force_2d is off"
    raise InputError(
        f"filters.{setting} has nothing for filtering in {len(given.axes)}D ({reason}). Add one such as {example}"
    )
