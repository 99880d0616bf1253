"""What all tests share."""

import os
from pathlib import Path

import pytest

from Testing.shared_data import DATA


def pytest_itemcollected(item):
    """A machine that cannot have the data leaves these tests out, with `-m "not public_data"`."""
    if "data" in item.fixturenames:
        item.add_marker("public_data")


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of real public data."""
    if not DATA.is_dir():
        absent = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        absent(f"the public data is not in {DATA}; see docs/development.md")
    return DATA
