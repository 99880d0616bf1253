"""Features in a clinician's words, and in the order in which one reads them."""

import re

from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.protocol.names import ENTROPY_FAMILIES, FeatureName, parse

_LEADING = {
    ("shape", "VoxelVolume"): "Volume",
    ("shape2D", "PixelSurface"): "Area",
    ("shape", "Maximum3DDiameter"): "Largest diameter",
    ("shape2D", "MaximumDiameter"): "Largest diameter in the slice",
    ("firstorder", "Mean"): "Mean intensity",
}
_ENTROPIES = {
    "Samp": "Sample",
    "Fuzz": "Fuzzy",
    "Perm": "Permutation",
    "Disp": "Dispersion",
    "Dist": "Distribution",
    "Esp": "Espinosa",
}
_ENTROPY = re.compile(rf"({'|'.join(_ENTROPIES)})En(\dD)(?:_(\w+))?")
_WORD = re.compile(r"\dD|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def readable(column: str) -> str:
    """Name a feature's column in words. Any other column keeps its name.

    Example:
        >>> readable("t1_outer3mm_original_entropy_FuzzEn2D_s2")
        'Fuzzy entropy 2D, scale 2 (t1, outer ring 3 mm)'
    """
    name = parse(column)
    if name is None:
        return column
    convention = "EntropyHub" if name.family == "entropyhub" else ""
    ring = re.sub(
        r"(outer|inner)([\d-]+)mm", lambda found: f"{found[1]} ring {found[2].replace('-', '.')} mm", name.ring
    )
    places = (name.sequence, ring, "" if name.image_type == "original" else name.image_type, convention)
    return f"{_quantity(name)} ({', '.join(filter(None, places))})" if any(places) else _quantity(name)


def reading_order(name: FeatureName) -> tuple[bool, bool, int]:
    """The lesion's own image first: size, mean intensity, each entropy at its finest scale, and then the rest."""
    key, rank = (name.family, name.name), len(_LEADING) + 2
    if key in _LEADING:
        rank = list(_LEADING).index(key)
    elif name.family in ENTROPY_FAMILIES:
        rank = len(_LEADING) + (name.scale != 1)
    return bool(name.ring), name.image_type != "original", rank


def _quantity(name: FeatureName) -> str:
    if title := _LEADING.get((name.family, name.name)):
        return title
    if name.family in ENTROPY_FAMILIES and (parts := _ENTROPY.fullmatch(name.name)):
        detail = _words(parts[3]) if parts[3] else f"scale {name.scale}"
        return f"{_ENTROPIES[parts[1]]} entropy {parts[2]}, {detail}"
    label = next((family.label for family in families() if family.name == name.family), name.family)
    return f"{label[0].upper()}{label[1:]}: {_words(name.name)}"


def _words(name: str) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in _WORD.findall(name))
