"""Segmentations, as regions on an image's grid."""
