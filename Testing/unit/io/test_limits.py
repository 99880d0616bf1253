"""Input past a limit is refused by a process that may use little memory and processor time."""

import gzip
import struct
import subprocess
import sys
import zipfile
import zlib

import openpyxl
import pytest
from PIL import Image

from EntropyRadiomicsLib.io import limits
from Testing.unit.io.samples import noise, save, slices, volume, write_series

CAPPED = """
import resource, sys
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io import formats
from EntropyRadiomicsLib.io.cohort import table as cohort
from EntropyRadiomicsLib.io.images import itk, nifti
from EntropyRadiomicsLib.io import load_image as images, load_mask as regions
import numpy, pydicom
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 600 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    kind = formats.split_suffix(path)[1]
    try:
        if kind == "imagej":
            regions.read_regions(path, images.read_image(numpy.ones((9, 9))))
        else:
            (cohort.read_cohort if kind == "table" else images.read_image)(path)
        print("accepted")
    except InputError as error:
        print(error)
"""


def patched(path, offset, layout, *values):
    content = bytearray(path.read_bytes())
    struct.pack_into(layout, content, offset, *values)
    path.write_bytes(content)
    return path


def huge_images(folder):
    (folder / "a.nrrd").write_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2000 2000 2000\nencoding: gzip\n\nx")
    (folder / "a.mha").write_text(
        "NDims = 3\nDimSize = 2000 2000 2000\nElementType = MET_SHORT\nElementDataFile = LOCAL\n"
    )
    yield from (folder / "a.nrrd", folder / "a.mha")
    yield patched(save(volume(), folder / "a.nii"), 42, "<3h", 30000, 30000, 30000)
    for side in (10_000, 60_000):
        for suffix in ("png", "bmp"):
            Image.fromarray(noise((9, 9), "uint8")).save(folder / f"{side}.{suffix}")
        path = patched(folder / f"{side}.png", 16, ">2I", side, side)
        yield patched(path, 29, ">I", zlib.crc32(path.read_bytes()[12:29]))
        yield patched(folder / f"{side}.bmp", 18, "<2i", side, side)
    yield write_series(slices(volume(), Rows=30000, Columns=30000), folder / "series")
    yield write_series(slices(volume(noise((1, 9, 9))), NumberOfFrames=2**31 - 1), folder / "frames")


def huge_tables(folder):
    contents = {
        "rows": b"patient,image\n" + b"P,a.png\n" * (limits.MAX_ROWS + 1),
        "columns": b"a," * (limits.MAX_COLUMNS + 1),
        "cells": b"".join(b"c%d," % n for n in range(10_000)) + b"\n" + (b"12," * 10_000 + b"\n") * 5100,
        "line": b"a" * (limits.MAX_LINE_CHARACTERS + 1),
    }
    for name, content in contents.items():
        (folder / f"{name}.csv.gz").write_bytes(gzip.compress(content, 1))
        yield folder / f"{name}.csv.gz"
    with zipfile.ZipFile(folder / "RoiSet.zip", "w") as archive:
        for number in range(limits.MAX_SEGMENTS + 1):
            archive.writestr(f"{number}.roi", b"")
    yield folder / "RoiSet.zip"


def huge_workbooks(folder):
    """Each has a million shared strings, which must not be loaded first, and states a false size or none."""
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    book.create_sheet()
    book.save(folder / "empty.xlsx")
    row = b"<row><c><v>1</v></c><c><v>2</v></c></row>"
    strings = [b"<si><t>a</t></si>" * 1_000_000]
    contents = {
        "long": (b"", row * (limits.MAX_ROWS + 2), strings),
        "sparse": (b'<dimension ref="A1:B2"/>', row * 4000 + b'<row><c r="XFD4001"><v>1</v></c></row>', strings),
        "wordy": (b"", row * 2, strings * 12),
    }
    for name, (dimension, rows, texts) in contents.items():
        path = folder / f"{name}.xlsx"
        with zipfile.ZipFile(folder / "empty.xlsx") as old, zipfile.ZipFile(path, "w", 8, compresslevel=1) as new:
            start = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
            parts = {part: [old.read(part)] for part in old.namelist()}
            parts["xl/sharedStrings.xml"] = [b"<sst ", start, *texts, b"</sst>"]
            sheet = [b"<worksheet ", start, dimension, b"<sheetData>", rows, b"</sheetData></worksheet>"]
            for part, pieces in (parts | {"xl/worksheets/sheet2.xml": sheet}).items():
                with new.open(part, "w") as stream:
                    stream.writelines(pieces)
        yield path


def refusals(paths):
    return subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True).splitlines()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_input_past_a_limit_is_refused_before_it_is_loaded(tmp_path):
    paths = [*huge_images(tmp_path), *huge_tables(tmp_path), *huge_workbooks(tmp_path)]
    (tmp_path / "b.nrrd").write_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 999 999 999\nencoding: raw\n\nx")
    *messages, last = refusals([*paths, tmp_path / "b.nrrd"])
    for path, message in zip(paths, messages, strict=True):
        assert message.startswith(str(path)) and "the limit of" in message
    assert "too short for 999×999×999 voxels" in last
