"""The library's messages name the command line's options. In a panel, they name its controls."""

from __future__ import annotations

import re

from EntropyRadiomicsSlicer.i18n import tr as _

_OPTION = re.compile(r"(?<![^\s(])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w/\\-]|\.\w)")
_PATTERN = re.compile(r'--image "([^"]*)"')
_GROUPING = re.compile(r"--patient (\w+)(?= if )")


def _controls() -> dict[str, str]:
    """Each option's control, by the caption that it has in Resources/UI."""
    return {
        "covariates": _("Covariates"),
        "event": _("Event"),
        "exclude": _("Exclude"),
        "external": _("External cohort"),
        "external-site": _("External site"),
        "features": _("Features"),
        "horizon": _("Horizon"),
        "image": _("Images"),
        "keep": _("Keep columns"),
        "label": _("Label"),
        "labels": _("Label table"),
        "mask": _("Masks"),
        "patient": _("Patient column"),
        "positive": _("Positive class"),
        "segment": _("Segment"),
        "site": _("Site"),
        "spacing": _("Spacing (mm)"),
        "subgroups": _("Subgroups"),
        "time": _("Time"),
        "value": _("Value"),
    }


def forPanel(message: str) -> str:
    """The message, with each option that has a control replaced by that control's name."""
    controls = _controls()

    def alone(match: re.Match[str]) -> str:
        return f"“{controls[match['name']]}”" if match["name"] in controls else match[0]

    message = message.replace("to `cohort` with a pattern", _("under “Build a cohort”, with a pattern in “Images”"))
    message = message.replace("or say: --patient", _("or type in “Patient column”, under “Advanced”:") + " --patient")
    message = message.replace("with --patient header", _("by typing ‘header’ in “Patient column”, under “Advanced”"))
    message = _PATTERN.sub(lambda match: _("‘{pattern}’ in “Images”").format(pattern=match[1]), message)
    return _OPTION.sub(alone, _GROUPING.sub(r"‘\1’", message))
