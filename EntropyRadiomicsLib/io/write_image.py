"""Volumes out, as NRRD, NIfTI or MHA."""

from __future__ import annotations

import gzip
import os
from pathlib import Path

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.load_image import read_image

_WRITABLE = (".nrrd", ".nii", ".nii.gz", ".mha")
_HEADER_BYTES = 4096


def check_volume_path(path: str | os.PathLike[str]) -> None:
    """Refuse a name that `write_volume` would refuse, before the work that fills the volume."""
    if not Path(path).name.lower().endswith(_WRITABLE):
        raise InputError(f"{path} cannot hold a volume. End its name with one of {listing(_WRITABLE)}.")


def write_volume(volume: Volume, path: str | os.PathLike[str], *, description: str = "") -> None:
    """Write NRRD, NIfTI or MHA, whole or not at all. The `description`, of under 80 letters, goes in the header.

    ITK reports success for some files that a full disk has cut short, so the file is read back.
    """
    import SimpleITK as sitk

    check_volume_path(path)
    image = volume.to_sitk()
    if description:
        image.SetMetaData("ITK_FileNotes" if ".nii" in Path(path).name.lower()[-7:] else "description", description)
    with replacing(Path(path)) as partial:
        lower = partial.with_name(partial.name.lower())
        try:
            sitk.WriteImage(image, str(lower), useCompression=True)
            is_whole = holds_volume(lower, volume)
        except (RuntimeError, InputError):
            is_whole = False
        if not is_whole:
            lower.unlink(missing_ok=True)
            raise OSError("it was cut short. Check the disk's free space")
        lower.replace(partial)


def holds_volume(path: Path, volume: Volume) -> bool:
    """Whether the file has the volume's voxels."""
    return np.array_equal(read_image(path).array, volume.array, equal_nan=True)


def is_described_as(path: Path, description: str) -> bool:
    """Whether the file's header has the description that `write_volume` was given."""
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        return description.encode() in stream.read(_HEADER_BYTES)
