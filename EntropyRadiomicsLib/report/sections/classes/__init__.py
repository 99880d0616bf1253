"""The sections of a study that predicts classes."""
