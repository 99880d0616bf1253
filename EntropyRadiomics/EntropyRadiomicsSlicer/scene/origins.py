"""What the files that a mask and an image were loaded from say about whose they are."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

_COMMON_WORDS = re.compile(
    r"(?:image|img|im|scan|volume|vol|series|data|raw|derivative|dicom|dcm|nifti|nii|nrrd|mha|mhd|gz|png|tiff?|tr|ts"
    r"|mask|label|labelmap|segmentation|segment|seg|roi|voi|contour|annotation|rtstruct|gt|gtv|ctv|truth|manual|reader"
    r"|ct|mri?|pet|pt|suv|flair|dwi|adc|dce|ce|gd|pre|post|contrast|native|arterial|portal|venous|delayed|phase"
    r"|tumou?r|lesion|nodule|node|brain|breast|chest|kidney|liver|lung|pancreas|prostate|patient|case|sub)s?"
)
"""They say what a file holds, and not whose it is."""

_measuredOn: dict[tuple[Path, int], Path] = {}
"""The image file that each mask file, as it then was, was first measured on. This outlasts the scene."""


def fileOf(node: Any) -> Path | None:
    storageNode = node.GetStorageNode()
    return Path(storageNode.GetFullNameFromFileName()) if storageNode and storageNode.GetFileName() else None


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
    pattern = rf"(?<![^\W_]){re.escape(patient)}(?![^\W_])"
    return any(re.search(pattern, part, re.IGNORECASE) for part in _parts(node)[-2:])


def namedApart(segmentationNode: Any, volumeNode: Any) -> bool:
    """Whether their paths, from where they part, could be those of two patients.

    They could if their numbers differ, as in P01_2 and P02_1; if each has a name of its own, as Ito and Roy_mask do;
    or if they are in two folders and only one has a name or number, as with P02 and Downloads/mask.
    """
    first, second = _parts(segmentationNode), _parts(volumeNode)
    if not (fileOf(segmentationNode) and fileOf(volumeNode)):
        first, second = (segmentationNode.GetName(),), (volumeNode.GetName(),)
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
