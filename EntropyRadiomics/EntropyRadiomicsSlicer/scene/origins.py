"""What the files that a mask and an image were loaded from say about whose they are."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from EntropyRadiomicsSlicer.scene.grids import headerOf, shareVoxels
from EntropyRadiomicsSlicer.scene.nodes import fileOf

_COMMON_WORDS = re.compile(
    r"(?:image|img|im|scan|volume|vol|series|data|raw|derivative|dicom|dcm|nifti|nii|nrrd|mha|mhd|gz|png|tiff?|tr|ts"
    r"|mask|label|labelmap|segmentation|segment|seg|roi|voi|contour|annotation|rtstruct|gt|gtv|ctv|truth|manual|reader"
    r"|ct|mri?|pet|pt|suv|flair|dwi|adc|dce|ce|gd|pre|post|contrast|native|arterial|portal|venous|delayed|phase"
    r"|stir|swi|tse|fs|water|fat|map|ax|axial|cor|coronal|sag|sagittal|cropped|registered|resampled|jpe?g|bmp|nhdr"
    r"|tumou?r|lesion|nodule|node|brain|breast|chest|kidney|liver|lung|pancreas|prostate|patient|case|sub)s?"
)
"""They say what a file holds, and not whose it is."""
_MASK_WORDS = re.compile(r"mask|label|seg|contour|(?<![a-z])(?:roi|voi|gtv?|ctv)(?![a-z])", re.IGNORECASE)
_VOLUME_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd")

_measuredOn: dict[tuple[Path, int], Path] = {}
"""The image file that each mask file, as it then was, was first measured on. This outlasts the scene."""


def folderOf(node: Any) -> Path | None:
    return file.parent if (file := fileOf(node)) else None


def noteMeasured(segmentationNode: Any, volumeNode: Any) -> None:
    if (version := _version(segmentationNode)) and (file := fileOf(volumeNode)):
        _measuredOn.setdefault(version, file)


def wentWithAnother(segmentationNode: Any, volumeNode: Any) -> bool:
    """Whether the mask's file was measured on another image since Slicer started."""
    version = _version(segmentationNode)
    return version is not None and version in _measuredOn and _measuredOn[version] != fileOf(volumeNode)


def _version(node: Any) -> tuple[Path, int] | None:
    """A file's name alone would not do, since some save every patient's mask under the same one."""
    if file := fileOf(node):
        with suppress(OSError):
            return file, file.stat().st_mtime_ns
    return None


def names(node: Any, patient: str) -> bool:
    """Whether the patient's ID stands whole in the name of the node's file, or of that file's folder."""
    return any(_standsIn(patient, part) for part in _parts(node)[-2:])


def _standsIn(word: str, name: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", name, re.IGNORECASE))


def namedApart(segmentationNode: Any, volumeNode: Any) -> bool:
    """Whether their paths, from where they part, could be those of two patients.

    They could if their numbers differ, as in P01_2 and P02_1; if each has a name of its own, as Ito and Roy_mask do;
    or if they are in two folders and only one has a name or number, as with P02 and Downloads/mask.
    """
    first, second = _parts(segmentationNode), _parts(volumeNode)
    if not (fileOf(segmentationNode) and fileOf(volumeNode)):
        first, second = (segmentationNode.GetName(),), (volumeNode.GetName(),)
    return _areApart(first, second)


def rivalFile(maskNode: Any, volumeNode: Any) -> Path | None:
    """Where the two come from one folder, another patient's image there that the mask could as well be for."""
    mask, image = fileOf(maskNode), fileOf(volumeNode)
    if mask and image and mask.parent == image.parent:
        with suppress(OSError):
            return _rivalFile(mask, image, mask.parent.stat().st_mtime_ns)
    return None


@lru_cache(maxsize=256)
def _rivalFile(mask: Path, image: Path, _folderTime: int) -> Path | None:
    """There is none if the mask has the image's number, or if the folder has it and so is that patient's."""
    ours, theirs = set(_words(mask.name)), set(_words(image.name))
    isOwnFolder = re.search(r"\d", image.parent.name) and _standsIn(image.parent.name, image.name)
    if isOwnFolder or any(map(str.isdecimal, ours & theirs)):
        return None
    suffixes = _VOLUME_SUFFIXES if image.suffix.lower() in (".dcm", "") else (*_VOLUME_SUFFIXES, image.suffix.lower())
    for other in sorted(set(image.parent.iterdir()) - {mask, image}):
        if not other.name.lower().endswith(suffixes) or other.name.startswith(".") or _MASK_WORDS.search(other.name):
            continue
        isLikelier = (ours - theirs) & set(_words(other.name))
        isAnothers = isLikelier or _areApart((image.name,), (other.name,))
        if isAnothers and not _areApart((mask.name,), (other.name,)) and _mayShareVoxels(image, other):
            return other
    return None


def _mayShareVoxels(*files: Path) -> bool:
    first, second = map(headerOf, files)
    return first is None or second is None or shareVoxels(first[0].matrix, second[0].matrix)


def _areApart(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    while len(first) > 1 and len(second) > 1 and first[0] == second[0]:
        first, second = first[1:], second[1:]
    ours, theirs = _words(" ".join(first)), _words(" ".join(second))
    numbers = (filter(str.isdecimal, words) for words in (ours, theirs))
    if any(one != other for one, other in zip(*numbers, strict=False)):
        return True
    if first[:-1] != second[:-1] and bool(ours) != bool(theirs):
        return True
    return bool(set(ours) - set(theirs) and set(theirs) - set(ours))


def _parts(node: Any) -> tuple[str, ...]:
    return file.parts if (file := fileOf(node)) else (node.GetName(),)


def _words(text: str) -> list[str]:
    """The numbers, and the words that could be a patient's."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    text = re.sub(r"(?<![^\W_])t[12](?:w|c|ce|gd)?(?![^\W_])", " ", text)
    words = re.findall(r"\d+|[^\W\d_]+", text)
    return [word.lstrip("0") or "0" for word in words if not _COMMON_WORDS.fullmatch(word)]
