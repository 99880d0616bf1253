"""The pages that are made from the code. `python run.py docs` writes them, and a test checks that they are current."""

import inspect
import json
import typing

from pydantic_core import to_jsonable_python

from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.filters import STANDARDISED
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.protocol.problems import sections
from EntropyRadiomicsLib.protocol.sequences import SequenceSettings
from Testing.shared_data import ROOT

MADE = "This page is made from the code by `python run.py docs`."


def catalogue():
    yield f"# Feature catalogue\n\n`entropy-radiomics features` prints the same list. {MADE}"
    yield "An optional feature is measured only where a protocol names it."
    for family in families():
        yield f"## `{family.name}`: {family.title}\n\nSource: {family.source}"
        rows = [
            (f"`{each.name}`{' (optional)' * each.optional}", each.formula, each.unit, each.ibsi_tag)
            for each in family.features
        ]
        yield table(("Name", "Formula", "Unit", "IBSI tag"), rows)
    yield "## The filters of IBSI 2\n\nEach is a choice under `filters.types`; see [Filters](filters.md#ibsi-2)."
    rows = [(f"`{name}`", *standard) for name, standard in STANDARDISED.items()]
    yield table(("Type", "Filter", "IBSI identifier", "Formula"), rows)


def settings():
    yield f"# Settings\n\nEvery key of a [protocol](protocols.md), with its value in the `default` preset. {MADE}"
    yield "In a section that `default` leaves out, the value is the one that a key takes when you add the section."
    yield from section(Protocol, load_protocol(), "")


def section(model, values, path):
    rows, inner = [], []
    for key, field in model.model_fields.items():
        value = getattr(values, key) if values else field.default
        if model is SequenceSettings and field.description is None:
            continue  # the protocol's own sections, which are listed once
        if nested := next(sections(field.annotation), None):
            inner.append((nested, value if isinstance(value, nested) else None, f"{path}.{key}".lstrip(".")))
            continue
        shown = "required" if not values and field.is_required() else f"`{json.dumps(to_jsonable_python(value))}`"
        options = ", ".join(f"`{choice}`" for choice in choices(field.annotation))
        meaning = f"{field.description}{f' One of {options}.' if options else ''}"
        rows.append((f"`{key}`", "" if key == "description" else shown, meaning))
    if path:
        yield f"## `{path}`\n\n{inspect.getdoc(model)}"
    if rows:
        yield table(("Key", "Default", "Meaning"), rows)
    for nested in inner:
        yield from section(*nested)


def choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return typing.get_args(annotation)
    return [choice for argument in typing.get_args(annotation) for choice in choices(argument)]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def pages():
    return {ROOT / "docs" / f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (catalogue, settings)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
