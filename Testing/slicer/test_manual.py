"""The examples in docs/slicer-console.md run, except the one that needs Slicer's DICOM database."""

import re
import shutil

import slicer

from Testing.host import mrml
from Testing.shared_data import ROOT
from Testing.slicer.support import read_rows


def test_the_scripting_examples_run(logic, scans, tmp_path, monkeypatch):
    from EntropyRadiomicsSlicer.locations import RESOURCES

    monkeypatch.chdir(tmp_path)
    slicer.mrmlScene.SetRootDirectory(str(tmp_path / "another folder"))
    monkeypatch.setattr(slicer.util, "loadVolume", mrml.load_volume)
    monkeypatch.setattr(slicer.util, "loadSegmentation", mrml.load_segmentation)
    shutil.copytree(RESOURCES / "SampleData", "cases")
    shutil.copytree(scans / "phantoms", ".", dirs_exist_ok=True)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "slicer-console.md").read_text("utf-8"), re.DOTALL)
    console = {"slicer": slicer}
    for example in examples:
        if "dicomDatabase" not in example:
            exec(example, console)
    assert (tmp_path / "lesion.xlsx").is_file() and (tmp_path / "out" / "report.html").is_file()
    assert read_rows(tmp_path / "features" / "EntropyPhantom.csv")[0]["segment"] == "Lesion"
    assert len(read_rows(tmp_path / "features.csv")) == 16
