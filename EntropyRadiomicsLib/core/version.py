"""The release number, and the versions that results are recorded with."""

VERSION = "0.1.0"
_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "SimpleITK", "PyWavelets", "scikit-image", "pydicom", "scikit-learn")


def versions() -> dict[str, str]:
    """The versions of this library, of Python and of the libraries that its numbers depend on."""
    import platform
    from importlib.metadata import version

    return {"entropy-radiomics": VERSION, "python": platform.python_version()} | {
        library: version(library) for library in _LIBRARIES
    }
