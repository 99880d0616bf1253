"""The outcome whose labels are a measured value."""
