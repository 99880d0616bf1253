"""Multiscale pattern entropies inside a mask."""
