"""report.html: one file, with its pictures inside it, and no script."""

import base64
from collections.abc import Mapping, Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from EntropyRadiomicsLib.report import palette
from EntropyRadiomicsLib.report.document import Section, figures
from EntropyRadiomicsLib.report.overlays import thumbnail
from EntropyRadiomicsLib.report.plots.files import Pictures
from EntropyRadiomicsLib.report.wording import cell_text


def report_html(title: str, sections: Sequence[Section], pictures: Mapping[str, Pictures]) -> str:
    """Render the page. `pictures` has each figure, under the name that `figures` gives it."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "base64": lambda content: base64.b64encode(content).decode(),
        "by_kind": lambda blocks: groupby(blocks, key=lambda block: type(block).__name__),
        "cell_text": cell_text,
        "thumbnail": thumbnail,
    }
    environment.globals["drawn"] = {figure: (name, pictures[name]) for name, figure in figures(sections).items()}
    heading, *others = (section for section in sections if section.blocks)
    parts = groupby(others, key=lambda section: section.under)
    return environment.get_template("report.html").render(title=title, heading=heading, parts=parts, palette=palette)
