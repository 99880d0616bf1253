"""The sample case: a synthetic lesion that ships with the extension, so that it needs no download."""

from __future__ import annotations

import hashlib
from typing import Any

from EntropyRadiomicsSlicer.locations import RESOURCES

NAME = "EntropyPhantom"
_FILES = (RESOURCES / "SampleData" / f"{NAME}.nrrd", RESOURCES / "SampleData" / f"{NAME}.seg.nrrd")


def register() -> None:
    import SampleData

    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        category="Entropy Radiomics",
        sampleName=NAME,
        uris=[file.as_uri() for file in _FILES],
        fileNames=[file.name for file in _FILES],
        nodeNames=["Phantom", "Phantom segmentation"],
        loadFileTypes=["VolumeFile", "SegmentationFile"],
        checksums=[f"SHA256:{hashlib.sha256(file.read_bytes()).hexdigest()}" for file in _FILES],
        thumbnailFileName=str(RESOURCES / "Icons" / f"{NAME}.png"),
    )


def load() -> list[Any]:
    """The volume node and the segmentation node."""
    import SampleData

    register()
    return SampleData.SampleDataLogic().downloadSamples(NAME)
