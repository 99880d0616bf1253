"""PyRadiomics parameter files, as protocol settings."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import closest

_SECTIONS = ("setting", "imageType", "featureClass", "voxelSetting")
_IMAGE_TYPES = {
    "Original": "original",
    "Wavelet": "wavelet",
    "LoG": "log",
    "Square": "square",
    "SquareRoot": "squareroot",
    "Logarithm": "logarithm",
    "Exponential": "exponential",
    "Gradient": "gradient",
    "LBP2D": "lbp-2D",
    "LBP3D": "lbp-3D",
}
_FAMILIES = ("shape", "shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm")
_WITHDRAWN = {  # PyRadiomics accepts these names and writes no column for them
    "glcm": ("Dissimilarity", "Homogeneity1", "Homogeneity2", "SumVariance"),
    "gldm": ("GrayLevelNonUniformityNormalized", "DependencePercentage"),
}
_INTERPOLATORS = {  # in the order of SimpleITK's numbers, from 1
    "sitkNearestNeighbor": "nearest",
    "sitkLinear": "linear",
    "sitkBSpline": "bspline",
    "sitkGaussian": "gaussian",
    "sitkLabelGaussian": "label_gaussian",
    "sitkHammingWindowedSinc": "hamming",
    "sitkCosineWindowedSinc": "cosine",
    "sitkWelchWindowedSinc": "welch",
    "sitkLanczosWindowedSinc": "lanczos",
    "sitkBlackmanWindowedSinc": "blackman",
}
_FEATURE_KEYS = {
    "binWidth": "bin_width",
    "binCount": "bin_count",
    "force2D": "force_2d",
    "force2Ddimension": "force_2d_axis",
    "distances": "distances",
    "weightingNorm": "weighting",
    "symmetricalGLCM": "symmetrical_glcm",
    "gldm_a": "gldm_a",
    "voxelArrayShift": "voxel_shift",
}
_FILTER_KEYS = {
    "LoG": {"sigma": "log_sigmas"},
    "Wavelet": {"wavelet": "wavelet", "level": "wavelet_levels", "start_level": "wavelet_start_level"},
    "Gradient": {"gradientUseSpacing": "gradient_uses_spacing"},
    "LBP2D": {"lbp2DRadius": "lbp2d_radius", "lbp2DSamples": "lbp2d_samples", "lbp2DMethod": "lbp2d_method"},
    "LBP3D": {
        "lbp3DLevels": "lbp3d_levels",
        "lbp3DIcosphereRadius": "lbp3d_radius",
        "lbp3DIcosphereSubdivision": "lbp3d_subdivisions",
    },
}
_CASE_KEYS = (
    *("label", "label_channel", "minimumROIDimensions", "minimumROISize", "geometryTolerance", "correctMask"),
    *("normalize", "normalizeScale", "removeOutliers", "resampledPixelSpacing", "interpolator", "padDistance"),
    *("preCrop", "resegmentRange", "resegmentMode", "resegmentShape", "additionalInfo"),
)
_SETTING_KEYS = (*_CASE_KEYS, *_FEATURE_KEYS, *(key for keys in _FILTER_KEYS.values() for key in keys))
_VOXEL_KEYS = ("kernelRadius", "maskedKernel", "initValue", "voxelBatch")
_SWITCHES = ("correctMask", "normalize", "preCrop", "resegmentShape", "additionalInfo")


def is_parameter_file(settings: Mapping[str, Any]) -> bool:
    """Whether the mapping has a section of a PyRadiomics parameter file."""
    return any(section in settings for section in _SECTIONS)


def translate(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The protocol settings that give PyRadiomics' columns and values. They extend the `pyradiomics` preset.

    Raises:
        InputError: For a key that is unknown, or that cannot be followed.
    """
    parameters = _section(parameters, _SECTIONS, "the top level")
    setting = _section(parameters.get("setting"), _SETTING_KEYS, "`setting`")
    voxel_setting = _section(parameters.get("voxelSetting"), _VOXEL_KEYS, "`voxelSetting`")
    if voxel_setting.get("maskedKernel") is False:
        raise _refusal("maskedKernel", "a map's windows always stay inside the mask. Remove it")
    for key in _SWITCHES:
        if not isinstance(setting.get(key) or False, bool):
            raise _refusal(key, f"it must be true or false, not {setting[key]!r}")
    image_types = {
        name: _section(custom, _SETTING_KEYS, f"the image type {name}")
        for name, custom in _section(parameters.get("imageType"), _IMAGE_TYPES, "`imageType`").items()
    } or {"Original": {}}
    return {
        "extends": "pyradiomics",
        "description": "From a PyRadiomics parameter file.",
        "regions": _regions(setting),
        "preprocess": _preprocess(setting),
        "filters": _filters(setting, image_types),
        "features": _families(parameters.get("featureClass")) | _features(setting),
        "overrides": [
            _override(name, custom, setting) for name, custom in image_types.items() if custom.keys() & _FEATURE_KEYS
        ],
        "maps": _given(voxel_setting, {"kernelRadius": "radius"}),
    }


def _section(given: Any, known: Collection[str], where: str) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"In the PyRadiomics parameter file, {where} must hold `key: value` lines, not {given!r}.")
    for key in given:
        if key not in known:
            close = closest(str(key), known)
            hint = f"Did you mean `{close}`?" if close else f"The keys are {', '.join(known)}."
            raise InputError(f"The PyRadiomics parameter file has the unknown key `{key}` under {where}. {hint}")
    return dict(given)


def _refusal(key: str, why: str) -> InputError:
    return InputError(f"`{key}` in the PyRadiomics parameter file cannot be followed: {why}.")


def _given(setting: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """The keys that have a value, under their new names."""
    return {name: setting[key] for key, name in names.items() if setting.get(key) is not None}


def _resamples(setting: Mapping[str, Any]) -> bool:
    return setting.get("resampledPixelSpacing") is not None and setting.get("interpolator", True) is not None


def _regions(setting: Mapping[str, Any]) -> dict[str, Any]:
    if setting.get("label_channel"):
        raise _refusal("label_channel", "every layer is read. Remove it and `label`, and choose the segment by name")
    regions = _given(setting, {"minimumROIDimensions": "minimum_dimensions", "correctMask": "align_masks"})
    if _resamples(setting):  # which in PyRadiomics also carries the mask to the image
        regions["align_masks"] = True
    if setting.get("label") is not None:
        regions["segments"] = [setting["label"]]
    if (size := setting.get("minimumROISize")) is not None:
        if not isinstance(size, int):
            raise _refusal("minimumROISize", f"it must be a whole number, not {size!r}")
        regions["minimum_voxels"] = size + 1  # PyRadiomics refuses a region of exactly that size
    return regions


def _preprocess(setting: Mapping[str, Any]) -> dict[str, Any]:
    preprocess: dict[str, Any] = {}
    margin = _given(setting, {"padDistance": "margin"}).get("margin", 5)
    if setting.get("normalize"):
        preprocess["normalize"] = _given(setting, {"normalizeScale": "scale", "removeOutliers": "clip"})
    if _resamples(setting):
        preprocess["resample"] = {
            "spacing": setting["resampledPixelSpacing"],
            "interpolator": _interpolator(setting.get("interpolator", "sitkBSpline")),
            "mask_interpolator": "nearest",
            "grid": "corner",
            "rounding": "truncate",
            "margin": margin,
        }
    elif setting.get("preCrop"):
        preprocess["crop_margin"] = margin
    if (limits := setting.get("resegmentRange")) is not None:
        numbers = isinstance(limits, list | tuple) and all(isinstance(limit, int | float) for limit in limits)
        if not numbers or len(limits) not in (1, 2):
            raise _refusal("resegmentRange", f"it must be a list of one or two numbers, not {limits!r}")
        mode = setting.get("resegmentMode") or "absolute"
        if mode not in ("absolute", "relative", "sigma"):
            raise _refusal("resegmentMode", f"it must be absolute, relative or sigma, not {mode!r}")
        preprocess["resegment"] = {mode: [*sorted(limits), None][:2], "shape": bool(setting.get("resegmentShape"))}
    return preprocess


def _interpolator(given: Any) -> str:
    for number, (name, ours) in enumerate(_INTERPOLATORS.items(), 1):
        if given in (name, number):
            return ours
    raise _refusal("interpolator", f"it must be one of {', '.join(_INTERPOLATORS)}, not {given!r}")


def _filters(setting: Mapping[str, Any], image_types: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    filters: dict[str, Any] = {"types": [_IMAGE_TYPES[name] for name in image_types]}
    for name, custom in image_types.items():
        own = _FILTER_KEYS.get(name, {})
        for key in custom:
            if key not in own and key not in _FEATURE_KEYS and custom[key] != setting.get(key):
                raise _refusal(key, f"it has no effect under the image type {name}. Move it to `setting`, or remove it")
        filters |= _given({**setting, **custom}, own)
    if "LoG" in image_types and not filters.get("log_sigmas"):  # PyRadiomics has no default width, and makes no image
        logging.getLogger("EntropyRadiomicsLib").warning("LoG has no `sigma` in the parameter file, so no columns.")
        filters["types"].remove("log")
        filters.pop("log_sigmas", None)
    return filters


def _families(given: Any) -> dict[str, Any]:
    chosen = _section(given, _FAMILIES, "`featureClass`") or dict.fromkeys(_FAMILIES)
    families: dict[str, Any] = dict.fromkeys(_FAMILIES, "none")
    for family, names in chosen.items():
        if names and not isinstance(names, list | tuple):
            raise _refusal(family, f"it must be empty or a list of features, not {names!r}")
        families[family] = [name for name in names if name not in _WITHDRAWN.get(family, ())] if names else "all"
    return families


def _features(setting: Mapping[str, Any]) -> dict[str, Any]:
    features = _given(setting, _FEATURE_KEYS)
    if "bin_count" in features:
        features.pop("bin_width", None)
    return features


def _override(name: str, custom: Mapping[str, Any], setting: Mapping[str, Any]) -> dict[str, Any]:
    """Translate one image type's own settings.

    An inherited binCount wins over the image type's own binWidth, as it does in PyRadiomics.
    """
    if "weightingNorm" in custom and custom["weightingNorm"] is None and setting.get("weightingNorm"):
        raise _refusal("weightingNorm", f"{name} cannot switch it off. Set it under each image type that needs it")
    return {"image_type": _IMAGE_TYPES[name]} | _features({**setting, **custom})
