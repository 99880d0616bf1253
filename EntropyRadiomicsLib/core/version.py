"""The release number, and the versions that results are recorded with."""

VERSION = "0.1.0"
_LIBRARIES = (
    *("numpy", "scipy", "numba", "llvmlite", "pandas", "PyWavelets", "scikit-learn"),
    *("SimpleITK", "pydicom", "highdicom", "nibabel", "pillow", "tifffile", "roifile"),
    # Decoders that pydicom and tifffile use where they find them
    *("pyjpegls", "pylibjpeg", "pylibjpeg-libjpeg", "pylibjpeg-openjpeg", "pylibjpeg-rle", "python-gdcm"),
    "imagecodecs",
)
_REFERENCE_ENGINE = ("pyradiomics", "pyradiomics-bhklab", "EntropyHub", "trimesh")


def versions(engine: str = "native") -> dict[str, str]:
    """The versions of this library, of Python and of the installed libraries that its numbers can depend on."""
    import platform
    from contextlib import suppress
    from importlib.metadata import PackageNotFoundError, version

    found = {"entropy-radiomics": VERSION, "python": platform.python_version()}
    for library in _LIBRARIES + (_REFERENCE_ENGINE if engine == "reference" else ()):
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
