"""Adapters to the real PyRadiomics and EntropyHub."""
