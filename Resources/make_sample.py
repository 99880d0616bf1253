"""Writes the sample case and the icons. Run it with the library installed: `python Resources/make_sample.py`."""

import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from matplotlib import colormaps
from PIL import Image, ImageDraw

from EntropyRadiomicsLib.workflows.phantoms import write_case

HERE = Path(__file__).parent
SEGMENT = {"ID": "Lesion", "Name": "Lesion", "Layer": "0", "LabelValue": "1", "Color": "0.84 0.37 0"}


def write_sample():
    with tempfile.TemporaryDirectory() as folder:
        image, mask = map(sitk.ReadImage, write_case(folder))
    for key, value in SEGMENT.items():
        mask.SetMetaData(f"Segment0_{key}", value)
    mask.SetMetaData("Segment0_Extent", " ".join(f"0 {size - 1}" for size in mask.GetSize()))
    sitk.WriteImage(image, HERE / "SampleData" / "EntropyPhantom.nrrd", useCompression=True)
    sitk.WriteImage(mask, HERE / "SampleData" / "EntropyPhantom.seg.nrrd", useCompression=True)
    pixels = sitk.GetArrayFromImage(image)[image.GetDepth() // 2]
    thumbnail = Image.fromarray((np.clip(pixels / pixels.max(), 0, 1) * 255).astype(np.uint8))
    thumbnail.resize((160, 160)).save(HERE / "Icons" / "EntropyPhantom.png")


def write_icon(size=512):
    """A lobed lesion whose texture grows coarser from left to right."""
    generator = np.random.default_rng(4)
    bands = [
        np.kron(generator.random((size // cell, 128 // cell)), np.ones((cell, cell))) for cell in (16, 32, 64, 128)
    ]
    icon = Image.fromarray(colormaps["viridis"](np.hstack(bands), bytes=True))
    angles = np.linspace(0, 2 * np.pi, 200)
    radii = size * (0.43 + 0.025 * np.sin(3 * angles + 1) + 0.015 * np.sin(5 * angles))
    outline = list(zip(size / 2 + radii * np.cos(angles), size / 2 + radii * np.sin(angles), strict=True))
    inside = Image.new("L", icon.size)
    ImageDraw.Draw(inside).polygon(outline, fill=255)
    icon.putalpha(inside)
    ImageDraw.Draw(icon).line(outline + outline[:2], fill=(214, 94, 0, 255), width=24, joint="curve")
    icon.resize((128, 128), Image.LANCZOS).save(HERE / "Icons" / "EntropyRadiomics.png")


if __name__ == "__main__":
    write_sample()
    write_icon()
