"""The sections of a study of survival."""
