"""The SIFT family."""
