"""The commands that list what there is: protocols and features."""

import textwrap
from typing import Annotated

from typer import Argument

from EntropyRadiomicsLib.cli.output import say
from EntropyRadiomicsLib.core.errors import InputError


def protocols(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A preset or a file to print in full.")] = None,
) -> None:
    """List the presets, or print one as a protocol file."""
    from EntropyRadiomicsLib.protocol import load_protocol, preset_names, protocol_yaml

    if name is not None:
        print(protocol_yaml(load_protocol(name)), end="")
        return
    for preset in preset_names():
        _entry(preset, load_protocol(preset).description, column=26)


def features(
    family: Annotated[str | None, Argument(metavar="[FAMILY]", help="Only this family, such as glcm.")] = None,
) -> None:
    """List every feature, with its formula, unit, IBSI tag and source."""
    from EntropyRadiomicsLib.extraction.catalogue import families

    chosen = [entry for entry in families() if family is None or entry.name.lower() == family.lower()]
    if not chosen:
        raise InputError(f"There is no family {family}. There are {', '.join(entry.name for entry in families())}.")
    for entry in chosen:
        say(f"{entry.name}: {entry.title}\n{textwrap.fill(f'Source: {entry.source}', 110)}")
        for feature in entry.features:
            tag = feature.ibsi_tag and f"IBSI {feature.ibsi_tag}"
            remarks = ", ".join(filter(None, (feature.unit, "optional" if feature.optional else "", tag)))
            _entry(f"  {feature.name}", f"{feature.formula} [{remarks}]" if remarks else feature.formula, column=40)
        say("")
    if family is None:
        _standard_filters()


def _standard_filters() -> None:
    from EntropyRadiomicsLib.filters import STANDARDISED

    say("The filters of IBSI 2, for filters.types in a protocol")
    for name, (title, identifier, formula) in STANDARDISED.items():
        _entry(f"  {name}", f"{title}. {formula} [{identifier}]", column=40)


def _entry(name: str, text: str, *, column: int) -> None:
    say(textwrap.fill(text, 110, initial_indent=f"{name} ".ljust(column), subsequent_indent=" " * column) or name)
