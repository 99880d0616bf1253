"""Volumes out, as NRRD, NIfTI or MHA."""

from __future__ import annotations

import os
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.core.wording import listing

_WRITABLE = (".nrrd", ".nii", ".nii.gz", ".mha")


def check_volume_path(path: str | os.PathLike[str]) -> None:
    """Refuse a name that `write_volume` would refuse, before the work that fills the volume."""
    if not Path(path).name.lower().endswith(_WRITABLE):
        raise InputError(f"{path} cannot hold a volume. End its name with one of {listing(_WRITABLE)}.")


def write_volume(volume: Volume, path: str | os.PathLike[str]) -> None:
    """Write NRRD, NIfTI or MHA, whole or not at all."""
    import SimpleITK as sitk

    check_volume_path(path)
    with replacing(Path(path)) as partial:
        lower = partial.with_name(partial.name.lower())
        try:
            sitk.WriteImage(volume.to_sitk(), str(lower), useCompression=True)
            lower.replace(partial)
        except RuntimeError as error:
            lower.unlink(missing_ok=True)
            raise OSError(f"{path} could not be written. Check the folder's permissions and free space.") from error
