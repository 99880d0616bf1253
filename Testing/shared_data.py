"""Where tests and benchmarks find the public data, which is not part of the project."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("ENTROPY_RADIOMICS_DATA", ROOT.parent / "shared" / "data"))
