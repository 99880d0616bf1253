"""The compiled loops of the texture families. They are apart so that reading the catalogue does not import numba."""
