"""The host application, started once. Run these tests with the host's interpreter; see docs/slicer-testing.md."""

import os
import shutil
import subprocess
import tempfile

import numpy as np
import pytest
import slicer

from Testing.host import mrml, pythonqt, session
from Testing.shared_data import ROOT
from Testing.slicer.support import add_segment, job_folders, picture_cohort

SAMPLE = ROOT / "Resources" / "SampleData" / "EntropyPhantom"


@pytest.fixture(scope="session")
def application(tmp_path_factory):
    tempfile.tempdir = str(tmp_path_factory.mktemp("temporary"))
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("user-data"))
    return session.start(tmp_path_factory.mktemp("home"))


@pytest.fixture
def user(application):
    """Someone at an empty scene. Afterwards no slot may have raised, and no temporary file may be left."""
    application.open_tab("Measure")
    yield application
    mrml.start_afresh()
    application.wait()
    errors, pythonqt.slot_errors[:] = list(pythonqt.slot_errors), []
    if errors:
        raise errors[0]
    assert not job_folders()


@pytest.fixture
def logic(user):
    return slicer.util.getModuleLogic("EntropyRadiomics")


@pytest.fixture
def phantom(user):
    """The sample's volume and segmentation."""
    from EntropyRadiomicsSlicer import sample

    return sample.load()


@pytest.fixture(scope="session")
def scans(tmp_path_factory):
    """The folder that `scans.py` writes."""
    folder = tmp_path_factory.mktemp("scans")
    subprocess.run([session.LIBRARY_PYTHON, "-m", "Testing.slicer.scans", folder], cwd=ROOT, check=True)
    return folder


@pytest.fixture
def layered(user, tmp_path):
    """A volume and a segmentation whose segments overlap and share layers, from files that Slicer wrote."""
    volumeNode = mrml.load_volume(shutil.copy(SAMPLE.with_suffix(".nrrd"), tmp_path / "image.nrrd"))
    node = mrml.load_segmentation(SAMPLE.with_suffix(".seg.nrrd"))
    add_segment(node, volumeNode, "Corner", np.s_[2:7, 3:15, 4:18])
    add_segment(node, volumeNode, "Across", np.s_[9:15, 30:50, 10:40])
    node.GetSegmentation().CollapseBinaryLabelmaps(False)
    node.GetStorageNode().SetFileName(str(tmp_path / "layers.seg.nrrd"))
    assert node.GetStorageNode().WriteData(node)
    slicer.mrmlScene.RemoveNode(node)
    return volumeNode, mrml.load_segmentation(tmp_path / "layers.seg.nrrd")


@pytest.fixture
def cohort(scans, tmp_path):
    return picture_cohort(scans, tmp_path / "cohort.csv")
