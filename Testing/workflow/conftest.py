"""A small phantom cohort and its study, made once."""

import shutil

import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.workflows.phantoms import write_cohort


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """Read-only: a test that changes files takes `own_cohort`."""
    return write_cohort(tmp_path_factory.mktemp("phantoms"), patients=20)


@pytest.fixture(scope="session")
def case(cohort):
    return cohort.with_name("phantom01.nrrd"), cohort.with_name("phantom01_mask.nrrd")


@pytest.fixture
def own_cohort(cohort, tmp_path):
    return shutil.copytree(cohort.parent, tmp_path / "phantoms") / cohort.name


@pytest.fixture(scope="session")
def study_folder(cohort, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    er.run_study(cohort, label="diagnosis", output=folder)
    return folder
