from . import entropy as entropy
from .core.errors import InputError as InputError
from .core.errors import ResultWarning as ResultWarning
from .extraction.table import FeatureTable as FeatureTable
from .protocol import Protocol as Protocol
from .protocol import load_protocol as load_protocol
from .workflows.check import check as check
from .workflows.cohort import cohort as cohort
from .workflows.demo import demo as demo
from .workflows.extract import extract as extract
from .workflows.extract import extract_table as extract_table
from .workflows.listings import list_features as list_features
from .workflows.listings import list_protocols as list_protocols
from .workflows.maps import feature_map as feature_map
from .workflows.predict import Model as Model
from .workflows.predict import load_model as load_model
from .workflows.study import Study as Study
from .workflows.study import run_study as run_study
from .workflows.verify import verify as verify

__version__: str
