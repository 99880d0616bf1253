"""The library's messages name the command line's options. A panel names its controls, and the console keywords."""

from __future__ import annotations

import re

from EntropyRadiomicsSlicer.i18n import tr as _

_OPTION = re.compile(r"(?<![^\s(])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w/\\-]|\.\w)")
_PATTERN = re.compile(r'--image "([^"]*)"')
_GROUPING = re.compile(r"--patient (\w+)(?= if |\.|,)")
_FEATURES = "`entropy-radiomics features` lists them."
_EXAMPLE = "`entropy-radiomics protocols default` prints an example."


def _options() -> dict[str, tuple[str, str]]:
    """Each option's keyword in the logic, and its control by the caption that it has in Resources/UI."""
    return {
        "covariates": ("covariates", _("Covariates")),
        "event": ("event", _("Event")),
        "exclude": ("exclude", _("Exclude")),
        "external": ("external", _("External cohort")),
        "external-site": ("externalSite", _("External site")),
        "features": ("features", _("Features")),
        "horizon": ("horizon", _("Horizon")),
        "image": ("image", _("Images")),
        "keep": ("keep", _("Keep columns")),
        "label": ("label", _("Label")),
        "labels": ("labels", _("Label table")),
        "mask": ("mask", _("Masks")),
        "patient": ("patientColumn", _("Patient column")),
        "positive": ("positive", _("Positive class")),
        "segment": ("segments", _("Segment")),
        "site": ("site", _("Site")),
        "spacing": ("spacing", _("Spacing (mm)")),
        "subgroups": ("subgroups", _("Subgroups")),
        "time": ("time", _("Time")),
        "value": ("value", _("Value")),
    }


def forPanel(message: str) -> str:
    """The message, with each option that has a control replaced by that control's name."""
    message = message.replace("to `cohort` with a pattern", _("under “Build a cohort”, with a pattern in “Images”"))
    message = message.replace("`cohort` with a pattern", _("“Build a cohort”, with a pattern in “Images”"))
    message = message.replace("or say: --patient", _("or type in “Patient column”, under “Advanced”:") + " --patient")
    message = message.replace("with --patient header", _("by typing ‘header’ in “Patient column”, under “Advanced”"))
    message = _PATTERN.sub(lambda match: _("‘{pattern}’ in “Images”").format(pattern=match[1]), message)
    captions = {name: f"“{caption}”" for name, (_keyword, caption) in _options().items()}
    return _renamed(_GROUPING.sub(r"‘\1’", message), captions)


def forConsole(message: str) -> str:
    """The message, with each option replaced by the logic's keyword."""
    message = message.replace("`cohort` with a pattern", "buildCohort with a pattern")
    message = _GROUPING.sub(r'patientColumn="\1"', _PATTERN.sub(r'image="\1"', message))
    keywords = {name: f"`{keyword}`" for name, (keyword, _caption) in _options().items()}
    return _renamed(message, keywords | {"overwrite": "overwrite=True"})


def _renamed(message: str, names: dict[str, str]) -> str:
    message = message.replace(_FEATURES, _("The manual's page on features lists them."))
    message = message.replace(_EXAMPLE, _("The manual's page on protocols has examples."))
    return _OPTION.sub(lambda match: names.get(match["name"], match[0]), message)
