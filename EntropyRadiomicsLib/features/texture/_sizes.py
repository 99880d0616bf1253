"""The features that GLRLM, GLSZM, GLDZM and GLDM share: each counts things by grey level and size."""

from EntropyRadiomicsLib.core.measurements import Feature

# In the order that kernels/size_formulas.py writes them.
_FORMULAS = (
    "Mean over the {things} of 1 / {size}²",
    "Mean over the {things} of {size}²",
    "Mean over the {things} of 1 / level²",
    "Mean over the {things} of level²",
    "Mean over the {things} of 1 / ({size}² × level²)",
    "Mean over the {things} of level² / {size}²",
    "Mean over the {things} of {size}² / level²",
    "Mean over the {things} of {size}² × level²",
    "Sum over the levels of their number of {things} squared, over the number of {things}; grows with the region",
    "Sum over the levels of their share of the {things} squared",
    "Sum over each {size} of its number of {things} squared, over the number of {things}; grows with the region",
    "Sum over each {size} of its share of the {things} squared",
    "Variance of the level over the {things}",
    "Variance of the {size} over the {things}",
    "Entropy of (level, {size}) over the {things}",
    "Number of {things} over the number of voxels",
)


def size_names(small: str, large: str, level: str, uniformity: str, thing: str) -> tuple[str, ...]:
    """Name the quantities, from a family's words for them, such as `ShortRun` and `LongRun`."""
    emphases = (small, large, f"Low{level}", f"High{level}")
    joint = (f"{size}{grey}GrayLevel" for size in (small, large) for grey in ("Low", "High"))
    uniformities = (f"{of}NonUniformity{scaled}" for of in ("GrayLevel", uniformity) for scaled in ("", "Normalized"))
    spreads = ("GrayLevelVariance", f"{thing}Variance", f"{thing}Entropy", f"{thing}Percentage")
    return (*(f"{name}Emphasis" for name in (*emphases, *joint)), *uniformities, *spreads)


def size_tags(matrix: str, small: str, large: str, counted: str, uniformity: str, size: str, thing: str) -> list[str]:
    """Spell IBSI's tags for the quantities, from its letters for them, such as `sr` and `lr`."""
    joint = (f"{extent}{grey}ge" for extent in (small, large) for grey in "lh")
    uniformities = (f"{of}nu{scaled}" for of in ("gl", uniformity) for scaled in ("", "_norm"))
    emphases = f"{small}e", f"{large}e", f"lg{counted}e", f"hg{counted}e"
    spreads = "gl_var", f"{size}_var", f"{size}_entr", f"{thing}_perc"
    return [f"{matrix}_{tag}" for tag in (*emphases, *joint, *uniformities, *spreads)]


def size_columns(
    names: tuple[str, ...], tags: list[str], things: str, size: str, optional: tuple[str, ...] = ()
) -> list[Feature]:
    """Describe the quantities, from a family's words for what it counts and for the size of one."""
    return [
        Feature(name, formula.format(things=things, size=size), "bits" * ("Entropy" in name), name in optional, tag)
        for name, formula, tag in zip(names, _FORMULAS, tags, strict=True)
    ]
