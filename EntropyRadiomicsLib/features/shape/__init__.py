"""The shape families."""
