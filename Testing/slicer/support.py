"""What the Slicer tests share."""

import csv
import json
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE

import numpy as np
import slicer

from Testing.host import mrml
from Testing.host.session import LIBRARY_PYTHON
from Testing.shared_data import ROOT

COMMANDS = """
import json, sys
from EntropyRadiomicsLib.cli import app
replies, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    print(app(json.loads(line), standalone_mode=False) or 0, file=replies, flush=True)
"""


@cache
def _commands():
    """One process runs them all, since starting one takes longer than a command does. It ends with its input."""
    return subprocess.Popen([LIBRARY_PYTHON, "-c", COMMANDS], cwd=ROOT, stdin=PIPE, stdout=PIPE, text=True)


def command_line(*arguments):
    print(json.dumps(list(map(str, arguments))), file=_commands().stdin, flush=True)
    if (status := _commands().stdout.readline()) != "0\n":
        _commands.cache_clear()
    assert status == "0\n"


def read_rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def picture_cohort(scans, path, patients=slice(0, 8)):
    """One slice each of some patients of every class, with a made-up age and site."""
    folder, by_class = scans / "pictures", {}
    for row in read_rows(folder / "cohort.csv"):
        by_class.setdefault(row["diagnosis"], []).append(row)
    chosen = [row for rows in by_class.values() for row in rows[patients]]
    rows = [
        {"patient": row["patient"], "image": folder / row["image"], "mask": folder / row["mask"]}
        | {"diagnosis": row["diagnosis"], "age": 40 + 7 * number % 31, "site": "AB"[number % 2]}
        for number, row in enumerate(chosen)
    ]
    return write_rows(path, rows)


def columns(tableNode):
    table = tableNode.GetTable()
    arrays = map(table.GetColumn, range(table.GetNumberOfColumns()))
    return {array.GetName(): [array.GetValue(row) for row in range(table.GetNumberOfRows())] for array in arrays}


def is_feature(name):
    return "original_" in name


def features_of_node(tableNode):
    return {name: cells for name, cells in columns(tableNode).items() if is_feature(name)}


def features_of_file(path):
    rows = read_rows(path)
    return {name: [float(row[name] or "nan") for row in rows] for name in rows[0] if is_feature(name)}


def assert_identical(first, second):
    assert list(first) == list(second) and first
    differing = [name for name in first if not np.array_equal(first[name], second[name], equal_nan=True)]
    assert not differing, {name: (first[name], second[name]) for name in differing[:5]}


def add_segment(segmentationNode, volumeNode, name, box):
    """A box of voxels, as slices in (k, j, i) order."""
    segmentId = segmentationNode.GetSegmentation().AddEmptySegment("", name)
    labelmap = slicer.vtkOrientedImageData()
    labelmap.SetExtent([index for side in box[::-1] for index in (side.start, side.stop - 1)])
    labelmap.AllocateScalars(3, 1)
    labelmap.GetPointData().GetScalars().Fill(1)
    matrix = slicer.util.vtkMatrixFromArray(np.eye(4))
    volumeNode.GetIJKToRASMatrix(matrix)
    labelmap.SetImageToWorldMatrix(matrix)
    segment = segmentationNode.GetSegmentation().GetSegment(segmentId)
    segment.AddRepresentation("Binary labelmap", labelmap)
    segment.SetLabelValue(1)
    return segmentId


def load_mask(path, volumeNode):
    """A mask file as a segmentation, imported as the Segmentations module does."""
    labelmap = mrml.load_volume(path, labels=True)
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", f"{volumeNode.GetName()} mask")
    assert slicer.vtkSlicerSegmentationsModuleLogic.ImportLabelmapToSegmentationNode(labelmap, node)
    slicer.mrmlScene.RemoveNode(labelmap)
    return node


def job_folders():
    return list(Path(tempfile.gettempdir()).glob("EntropyRadiomics-private-job-*"))


def worker_session():
    from EntropyRadiomicsSlicer.process.queue import sharedQueue

    return sharedQueue().worker.child.pid


def processes_in(session):
    """The living processes of a session, with their command lines."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _parent, _group, own_session = (folder / "stat").read_text().rpartition(")")[2].split()[:4]
            if int(own_session) == session and state != "Z":
                found[int(folder.name)] = (folder / "cmdline").read_text()
    return found


def pool_children(session):
    return [pid for pid, command in processes_in(session).items() if "popen_loky" in command]
