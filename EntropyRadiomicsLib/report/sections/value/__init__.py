"""The sections of a study of a measured value."""
