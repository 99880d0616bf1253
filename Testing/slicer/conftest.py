"""The host application, started once. Run these tests with the host's interpreter; see docs/slicer-testing.md."""

import os
import tempfile

import pytest
import slicer

from Testing.host import mrml, pythonqt, session
from Testing.slicer.support import brain_cohort, job_folders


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


@pytest.fixture
def chest(user, data):
    """A CT and a layered segmentation whose segments overlap."""
    folder = data / "formats" / "slicer_seg_nrrd"
    return mrml.load_volume(folder / "CTChest4.nrrd"), mrml.load_segmentation(
        folder / "SegmentationOverlapping.seg.nrrd"
    )


@pytest.fixture
def cohort(data, tmp_path):
    return brain_cohort(data, tmp_path / "cohort.csv")
