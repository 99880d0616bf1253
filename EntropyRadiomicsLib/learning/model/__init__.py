"""The trained model and its file."""

from EntropyRadiomicsLib.learning import estimators  # noqa: F401  # a model file may hold any of them
