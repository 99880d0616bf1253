"""Filtered images: PyRadiomics' image types, and SimpleITK's Normalize and Median."""

from EntropyRadiomicsLib.filters.images import filtered_images
from EntropyRadiomicsLib.filters.names import image_type_names, missing_reason

__all__ = ["filtered_images", "image_type_names", "missing_reason"]
