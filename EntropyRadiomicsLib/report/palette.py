"""The colours of every figure, in the report and in Slicer."""

import colorsys
from collections.abc import Iterable
from typing import TypeAlias

Colour: TypeAlias = str | tuple[float, float, float]
"""A hex code, or red, green and blue from 0 to 1."""

INK, GREY, PALE, UNDEFINED = "#1d2733", "#7a8594", "#dfe4ea", "#b4bbc4"
HIGHLIGHT, PLAIN = "#c8452f", "#5b84b1"
PALE_HIGHLIGHT, PALE_PLAIN = "#f2b3a6", "#bcd1e8"
LOW, MIDDLING, HIGH = "#2c7bd6", "#9a6bb8", "#e8374f"
_COLOUR_BLIND_SAFE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6a4c93", "#555555")
_GOLDEN_TURN = 0.382


def colour(number: int) -> str:
    """Give the colour of a class or a series, counting from 0. Past eight, hues are spread around the wheel.

    Example:
        >>> colour(1)
        '#e69f00'
    """
    if number < len(_COLOUR_BLIND_SAFE):
        return _COLOUR_BLIND_SAFE[number]
    lightness = (0.7, 0.45, 0.25)[number % 3]
    channels = colorsys.hls_to_rgb(number * _GOLDEN_TURN % 1, lightness, 0.7)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def colours(names: Iterable[str]) -> dict[str, str]:
    """Colour each name by its place."""
    return {name: colour(number) for number, name in enumerate(names)}


def rgb(shade: Colour) -> list[float]:
    """Give red, green and blue from 0 to 1, as Slicer takes them."""
    return [channel / 255 for channel in bytes.fromhex(shade[1:])] if isinstance(shade, str) else list(shade)
