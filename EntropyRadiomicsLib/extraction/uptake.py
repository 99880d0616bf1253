"""A lesion's SUV columns. They come from the voxels as they were read, since interpolation lowers a maximum."""

from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.extraction.units import why_not_suv
from EntropyRadiomicsLib.features import suv
from EntropyRadiomicsLib.features.families import chosen
from EntropyRadiomicsLib.preprocess.intensities import resegmented
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings


def measure_uptake(image: Volume, region: Region, protocol: Protocol) -> Measurements:
    """Measure the chosen features of the `suv` family, which are undefined unless the image is in SUV."""
    names = [name for _, names in chosen(protocol.features, suv.UptakeFamily) for name in names]
    names = [name for name in names if name in suv.IN_PICTURES or not image.is_picture]
    result, settings = Measurements(), protocol.preprocess
    if not names:
        return result
    if reason := why_not_suv(image) or _conflict(settings):
        found = Measurements.missing(names, reason)
        found.warnings.append(f"the SUV features are missing, because {reason}")
    else:
        kept = resegmented(image, region, settings.resegment) if settings.resegment else region
        found = suv.measure(image, kept).only(names)
    result.include(found, f"original_{suv.FAMILY.name}_")
    return result


def _conflict(settings: PreprocessSettings) -> str:
    if settings.bias_correction:
        return "preprocess.bias_correction changes the SUV"
    if settings.normalize and settings.resegment and (settings.resegment.absolute or settings.resegment.relative):
        return "the limits of preprocess.resegment are in normalised units, not in SUV"
    return ""
