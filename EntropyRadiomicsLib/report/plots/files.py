"""A figure as SVG and PNG."""

import io
import logging
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple, cast

from matplotlib import font_manager, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Drawn
from PIL import Image

from EntropyRadiomicsLib.core.garbage import collection_paused
from EntropyRadiomicsLib.report.charts import Bars, Lines
from EntropyRadiomicsLib.report.document import Figure
from EntropyRadiomicsLib.report.plots import charts
from EntropyRadiomicsLib.report.plots.canvas import DPI, STYLE, lay_out

_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Arial Unicode MS"),
)


class Pictures(NamedTuple):
    svg: bytes
    png: bytes
    inches: float


@collection_paused()
def render(figure: Figure) -> Pictures:
    """Draw a figure as SVG and PNG. The same figure gives the same bytes."""
    svg, png = io.BytesIO(), io.BytesIO()
    with drawn(figure) as drawing:
        canvas = cast(FigureCanvasAgg, drawing.canvas)
        canvas.draw()
        pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
        drawing.savefig(svg, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None, "Type": None})
    pixels.save(png, "PNG", dpi=(DPI, DPI), compress_type=zlib.Z_RLE)
    return Pictures(svg.getvalue(), png.getvalue(), drawing.get_figwidth())


@contextmanager
def drawn(figure: Figure) -> Iterator[Drawn]:
    """Yield a figure laid out in our style, whatever the user's matplotlib settings are."""
    with style.context(["default", STYLE | _fonts()]), _quiet_about_fonts():
        if callable(figure.drawing):
            drawing = figure.drawing(figure.numbers)
        elif isinstance(figure.drawing[0], Lines):
            drawing = charts.lines(cast(Sequence[Lines], figure.drawing))
        else:
            drawing = charts.bars(cast(Sequence[Bars], figure.drawing))
        FigureCanvasAgg(drawing)
        lay_out(drawing)
        yield drawing


@contextmanager
def _quiet_about_fonts() -> Iterator[None]:
    """Silence complaints of a missing glyph or bold face: the SVG holds text, and its viewer finds a font."""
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
