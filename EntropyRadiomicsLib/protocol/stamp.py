"""The stamp that says which settings measured a table's rows: `<protocol name>:<digest>`.

Stored tables and models carry stamps, so a protocol must keep its digest in every release. The digest covers each
setting that format 1 had. A later setting enters it only where it differs from its default, so that default must change
no value, and must itself never change. The exception is `entropy.lesion.fewest_cubes`, whose default does change 3D
values: it enters the digest wherever it applies and is not 0.

A setting of a filter or a family that is off changes no value either, and counts as its default. Release 0.1.0 hashed
it as written, so that digest stays valid too.
"""

import hashlib
from collections.abc import Collection
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel

Section = TypeVar("Section", bound=BaseModel)

# The measuring settings of format 1, by section. Never edit this: a new setting does not belong here.
FORMAT_1 = {
    "": "regions preprocess filters features overrides entropy",
    "regions": """rows segments align_masks minimum_voxels minimum_dimensions outer_rings inner_rings ring_entropy
        patch_size perturbation""",
    "preprocess": "orientation normalize resample crop_margin resegment",
    "preprocess.normalize": "method over clip scale",
    "preprocess.resample": "spacing interpolator mask_interpolator grid rounding margin",
    "preprocess.resegment": "absolute relative sigma shape",
    "filters": """types median_radius wavelet wavelet_levels wavelet_start_level log_sigmas gradient_uses_spacing
        lbp2d_radius lbp2d_samples lbp2d_method lbp3d_levels lbp3d_radius lbp3d_subdivisions""",
    "features": """shape shape2D firstorder glcm gldm glrlm glszm ngtdm haralick lbp sift convention bin_count bin_width
        bin_start force_2d force_2d_axis distances weighting symmetrical_glcm gldm_a voxel_shift lbp_radius sift_scale
        sift_points""",
    "overrides": """image_type bin_count bin_width force_2d force_2d_axis distances weighting symmetrical_glcm gldm_a
        voxel_shift""",
    "entropy": "convention dimensions plane scales measures summaries exact lesion entropyhub",
    "entropy.lesion": """delay sample_m sample_r fuzzy_m fuzzy_r dispersion_classes dispersion_width distribution_m
        distribution_bins distribution_width espinosa_m espinosa_r espinosa_share""",
    "entropy.entropyhub": """delay log_base sample_m sample_r sample_r_unit fuzzy_m fuzzy_membership fuzzy_r fuzzy_r2
        fuzzy_r_unit permutation_m permutation_normalised dispersion_m dispersion_classes dispersion_mapping
        dispersion_normalised distribution_m distribution_bins distribution_normalised espinosa_m espinosa_r
        espinosa_r_unit espinosa_share""",
}


def digest(protocol: BaseModel, sections: Collection[str]) -> str:
    """Hash the settings in these sections of a protocol."""
    text = protocol.model_dump_json(include=set(sections), exclude=_later_defaults(protocol, sections, ""))
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def without_idle(settings: Section, units: Collection[str], used: Collection[str]) -> Section:
    """Reset the settings of the units that are not used. Each starts with its unit's name, as `lbp2d_radius` does."""
    idle = {unit.lower().replace("-", "") for unit in units if unit not in used}
    fields = type(settings).model_fields.items()
    return settings.model_copy(
        update={key: field.get_default(call_default_factory=True) for key, field in fields if key.split("_")[0] in idle}
    )


def stamps_differ(one: str | None, other: str | None) -> bool:
    """Whether two stamps are known to come from other settings. The protocols' names do not count.

    Example:
        >>> stamps_differ("mri:4be1c07a9d", "mine:4be1c07a9d"), stamps_differ("mri:4be1c07a9d", None)
        (False, False)
    """
    return bool(one and other and one.rpartition(":")[2] != other.rpartition(":")[2])


def _later_defaults(model: BaseModel, keys: Collection[str], section: str) -> dict[str, Any]:
    """Find the settings that came after format 1 and are at their defaults, as pydantic's `exclude` takes them."""
    found: dict[str, Any] = {}
    for key in keys:
        setting = getattr(model, key)
        if key not in FORMAT_1.get(section, "").split() and setting == type(model).model_fields[key].default:
            found[key] = True
        elif inner := _later_defaults_inside(setting, f"{section}.{key}" if section else key):
            found[key] = inner
    return found


@lru_cache(maxsize=1024)
def _later_defaults_inside(setting: object, section: str) -> dict[Any, Any]:
    if isinstance(setting, tuple):
        return {index: inner for index, item in enumerate(setting) if (inner := _later_defaults_inside(item, section))}
    if not isinstance(setting, BaseModel):
        return {}
    found = _later_defaults(setting, type(setting).model_fields, section)
    if (fewest := getattr(setting, "fewest_cubes", None)) is not None and section.endswith("entropy"):
        others = found.get("lesion")
        found["lesion"] = (others if isinstance(others, dict) else {}) | {"fewest_cubes": True}
        if fewest:
            del found["lesion"]["fewest_cubes"]
    return found
