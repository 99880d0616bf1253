"""Nested cross-validation, grouped by patient."""
