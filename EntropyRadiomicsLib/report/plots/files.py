"""A figure as SVG and PNG."""

from __future__ import annotations

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from matplotlib import font_manager, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from EntropyRadiomicsLib.report.plots.canvas import STYLE

DPI = 300
_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Arial Unicode MS"),
)


class Pictures(NamedTuple):
    svg: bytes
    png: bytes
    inches: float


def render(draw: Callable[[], Figure]) -> Pictures:
    """Draw in our style, whatever the user's matplotlib settings are. The same figure gives the same bytes."""
    with style.context(["default", STYLE | _fonts()]), _quiet_about_fonts():
        figure = draw()
        svg, png = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None, "Type": None})
        figure.set_dpi(DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    pixels.save(png, "PNG", dpi=(DPI, DPI), compress_level=1)
    return Pictures(svg.getvalue(), png.getvalue(), figure.get_figwidth())


@contextmanager
def _quiet_about_fonts() -> Iterator[None]:
    """A fallback font may lack a glyph or a bold face. The SVG holds text, and its viewer finds a font."""
    log = logging.getLogger(font_manager.__name__)
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            yield
    finally:
        log.setLevel(level)


@cache
def _fonts() -> dict[str, list[str]]:
    installed = font_manager.get_font_names()
    return {
        "font.family": ["sans-serif", *(name for name in _EAST_ASIAN_FONTS if name in installed)],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],  # equally wide, for a viewer that lacks the first
    }
