"""All that a report is written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.stats.groups import group_tests
from EntropyRadiomicsLib.stats.samples import Samples, patient_samples


@dataclass(frozen=True, eq=False)
class Findings:
    """A study's result and inputs. Statistics that several sections use are computed once, when first asked for."""

    result: StudyResult
    table: FeatureTable
    protocol: Protocol
    overlays: Sequence[Overlay] = ()
    synthetic: bool = False

    @property
    def words(self) -> Wording:
        return self.result.data.outcome.wording(self.protocol.analysis)

    @cached_property
    def samples(self) -> Samples:
        """Each patient's mean features, by class."""
        data = self.result.data
        return patient_samples(data.features, data.patients, data.labels, data.classes)

    @cached_property
    def group_tests(self) -> pd.DataFrame:
        """Each feature's test between the classes, the smallest p first."""
        return group_tests(self.samples).sort_values("p", kind="stable", ignore_index=True)
