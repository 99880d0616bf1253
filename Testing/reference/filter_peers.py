"""The peers' filtered images of a whole image, for tests and benchmarks to compare with ours."""

import warnings
from unittest import mock

import numpy as np
import scipy.special
import SimpleITK as sitk

from EntropyRadiomicsLib.protocol.filters import FilterSettings

_PYRADIOMICS_TYPES = {
    "original": "Original",
    "wavelet": "Wavelet",
    "log": "LoG",
    "square": "Square",
    "squareroot": "SquareRoot",
    "logarithm": "Logarithm",
    "exponential": "Exponential",
    "gradient": "Gradient",
    "lbp-2D": "LBP2D",
    "lbp-3D": "LBP3D",
}


def peer_images(volume, mask, settings, *, flat_axis=None):
    """Each name and whole image, from PyRadiomics or else from SimpleITK. A picture goes in as 2D."""
    image, labels = volume.to_sitk(), volume.with_array(mask).to_sitk()
    if volume.is_picture:
        image, labels = image[:, :, 0], labels[:, :, 0]
    for kind in settings.types:
        for filtered, name, _ in _peer(kind, image, labels, settings, flat_axis):
            yield name, sitk.GetArrayFromImage(filtered).reshape(mask.shape)


def _peer(kind, image, labels, settings, flat_axis):
    if kind == "normalize":
        return [(sitk.Normalize(image), kind, None)]
    if kind == "median":
        radii = [0 if axis == flat_axis else settings.median_radius for axis in (2, 1, 0)]
        return [(sitk.Median(image, radii), kind, None)]

    from radiomics import imageoperations

    options = {
        "force2D": flat_axis is not None,
        "force2Ddimension": flat_axis or 0,
        "sigma": settings.log_sigmas,
        "wavelet": settings.wavelet,
        "level": settings.wavelet_levels,
        "start_level": settings.wavelet_start_level,
        "gradientUseSpacing": settings.gradient_uses_spacing,
        "lbp2DRadius": settings.lbp2d_radius,
        "lbp2DSamples": settings.lbp2d_samples,
        "lbp2DMethod": settings.lbp2d_method,
        "lbp3DLevels": settings.lbp3d_levels,
        "lbp3DIcosphereRadius": settings.lbp3d_radius,
        "lbp3DIcosphereSubdivision": settings.lbp3d_subdivisions,
    }
    with mock.patch.object(scipy.special, "sph_harm", _sph_harm, create=True), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(getattr(imageoperations, f"get{_PYRADIOMICS_TYPES[kind]}Image")(image, labels, **options))


def _sph_harm(order, degree, azimuth, polar):
    """The function that PyRadiomics' LBP 3D needs and SciPy has removed. It read only the polar angle's cosine."""
    return scipy.special.sph_harm_y(degree, order, np.abs(polar), azimuth)


def only(kind, **settings):
    """One filter, with its settings named without their prefix."""
    return FilterSettings(types=[kind], **{f"{kind}_{key}": value for key, value in settings.items()})
