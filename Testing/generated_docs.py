"""The pages that are made from the code. `python run.py docs` writes them, and a test checks that they are current."""

import inspect
import json
import re
import typing

from pydantic_core import to_jsonable_python

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.filters import STANDARDISED
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.protocol.problems import sections
from EntropyRadiomicsLib.protocol.sequences import SequenceSettings
from Testing.shared_data import ROOT

MADE = "This page is made from the code by `python run.py docs`."
LONGEST_FAMILY = 100
"""A family with more features is a numbered series, of which the catalogue shows both ends."""
MEMBERS = {
    "FeatureTable": "notes failures warnings stamp save load",
    "Model": "predict score",
    "Study": "finding conclusion auc accuracy c_index r2 score predictions failures save",
}
"""What users call on the public classes. Their other members serve the library."""


def catalogue():
    yield f"# Feature catalogue\n\n`entropy-radiomics features` prints the whole list. {MADE}"
    yield "An optional feature is measured only where a protocol names it."
    for family in families():
        yield f"## `{family.name}`: {family.title}\n\nSource: {family.source}"
        rows = [
            (f"`{each.name}`{' (optional)' * each.optional}", each.formula, each.unit, each.ibsi_tag)
            for each in family.features
        ]
        if len(rows) > LONGEST_FAMILY:
            rows = [*rows[:2], ("…", f"`entropy-radiomics features {family.name}` prints all", "", ""), *rows[-2:]]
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


def python():
    """The written guide at the top of the page, and then the reference."""
    yield (ROOT / "docs/python.md").read_text(encoding="utf-8").partition("\n\n## Reference")[0]
    yield "## Reference\n\nThe names of `EntropyRadiomicsLib`. This part is made from the code by `python run.py docs`."
    public = {name: getattr(er, name) for name in er.__all__}
    public |= {f"entropy.{name}": getattr(er.entropy, name) for name in er.entropy.__all__}
    del public["entropy.measure"], public["entropy.usable_scales"]  # they take the library's own types
    for name, item in sorted(public.items(), key=lambda pair: ("." in pair[0], inspect.isclass(pair[1]), pair[0])):
        if inspect.isfunction(item):
            yield f"### `{name}`\n\n{described(name, item)}"
        elif inspect.isclass(item):
            yield f"### `{name}`\n\n{docstring(item)}"
            for member in MEMBERS.get(name, "").split():
                yield described(f"{name}.{member}", getattr(item, member))


def described(name, item):
    if not callable(item):
        return f"`{name}`: {docstring(item)}"
    given = [each for each in inspect.signature(item).parameters.values() if each.name != "self"]
    signature = inspect.Signature([each.replace(annotation=each.empty) for each in given])
    return f"**`{name}{signature}`**\n\n{docstring(item)}"


def docstring(item):
    """In Markdown, with a list of the arguments and without the example."""
    paragraphs = []
    for paragraph in inspect.getdoc(item).split("\n\n"):
        heading, _, body = paragraph.partition("\n")
        if heading in ("Args:", "Attributes:"):
            entries = (" ".join(entry.split()).split(": ", 1) for entry in re.split(r"\n {4}(?=\S)", body))
            paragraphs.append("\n".join(f"- `{names}`: {meaning}" for names, meaning in entries))
        elif heading != "Example:":
            paragraphs.append(" ".join(paragraph.split()))
    return "\n\n".join(paragraphs)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def pages():
    made = (catalogue, settings, python)
    return {ROOT / "docs" / f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in made}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
