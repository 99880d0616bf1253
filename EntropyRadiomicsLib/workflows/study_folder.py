"""A study's folder: which of its files are ours, and changing them whole or not at all."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import same_file, staging
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.extraction.table_files import companions, is_feature_table, protocol_output, table_outputs
from EntropyRadiomicsLib.io.formats import head
from EntropyRadiomicsLib.io.outputs import Output, guard_outputs, json_object, table_output, written_sheets
from EntropyRadiomicsLib.io.tables.features import read_features, read_table
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.workflows.people import names_a_person

USUAL_FIGURES = (
    *("roc", "roc-by-model", "confusion", "calibration", "decision-curve", "comparison", "permutation"),
    *("configuration-clusters", "importance", "stability", "subset-size", "shap-summary", "shap-violin"),
    *("shap-decision", "strongest-differences", "label-correlations", "correlation-matrix", "entropy-original"),
    *("nomogram", "kaplan-meier", "residuals", "patient-flow"),
)
"""The figures whose names are checked before the work. Any other is checked once it is drawn."""

_FIGURE_SUFFIXES = (".svg", ".png", ".csv")
_PREDICTION_COLUMNS = ({"patient", "label", "predicted"}, {"patient", "time", "event", "risk", "risk_group"})


@dataclass(frozen=True)
class StudyFolder:
    """Where a study is saved.

    Attributes:
        inputs: What the study read, its source first. None of it is ever replaced.
        table: The features, if the source is a feature table. If that is the folder's own, it is left as it is.
    """

    path: Path
    inputs: Sequence[object] = ()
    table: FeatureTable | None = None
    overwrite: bool = False

    @property
    def features(self) -> Path:
        return self.path / "features.csv"

    @property
    def cache(self) -> Path:
        return companions(self.features).cache

    @property
    def holds_the_source(self) -> bool:
        return self.table is not None and same_file(self.inputs[0], self.features)

    def guard(self, figures: Iterable[str] = USUAL_FIGURES) -> list[Output]:
        """Refuse a folder that could not take a study with these figures, and return the files that it would change."""
        if self.path.is_file():
            raise InputError(f"The study folder {self.path} is a file. Give a folder.")
        table = [] if self.holds_the_source else table_outputs(self.features, self._is_feature_table)
        outputs = [*table, *self._figures(figures), *self._results()]
        guard_outputs(outputs, self.inputs, overwrite=self.overwrite)
        return outputs

    @contextmanager
    def changing(self) -> Iterator[Path]:
        """Yield an empty folder for a study's files, which then take the place of the earlier study's."""
        self.guard(())
        with staging(self.path, "report.html") as stage:
            yield stage.new
            outputs = self.guard(_listed_figures(stage.new))
            stage.commit([output.path.relative_to(self.path).as_posix() for output in outputs])

    def unfinished_features(self) -> Path:
        """Where the features wait for their analysis: never beside an earlier study's results."""
        is_taken = any(output.path.exists() for output in self._results())
        return self.cache / self.features.name if is_taken else self.features

    def _results(self) -> list[Output]:
        """List the result files, each after those by which it is recognised. The last marks a finished study."""
        model = self.path / "model.ermodel"
        return [
            Output(model, "a model", _is_model),
            protocol_output(self.path / "protocol.yaml", lambda ran: ran == TrainedModel.load(model).protocol),
            table_output(self.path / "predictions.csv", "a study's predictions", _are_predictions),
            table_output(self.path / "score.csv", "a study's score", _is_score),
            Output(self.path / "results.xlsx", "a study's results", _is_workbook),
            Output(self.path / "results.json", "a study's results", _is_summary),
            Output(self.path / "report.html", "a study's report", _is_report),
        ]

    def _figures(self, names: Iterable[str]) -> list[Output]:
        """The list of legends, then the files of the figures that it lists and of these."""
        folder, ours = self.path / "figures", _listed_figures(self.path)
        files = [folder / f"{name}{suffix}" for name in sorted({*ours, *names}) for suffix in _FIGURE_SUFFIXES]
        return [
            Output(folder / "legends.csv", "the figures' legends", lambda _: bool(ours)),
            *(Output(file, "a figure", lambda path: path.stem in ours) for file in files),
        ]

    def _is_feature_table(self, path: Path) -> bool:
        """Whether the study may replace this table. Its copy of a source table never replaces an extraction.

        Release 0.1.0 left no record of its copy of another tool's table, so that is known by its values.
        """
        if is_feature_table(path) and (self.table is None or _is_summary(self.path / "results.json")):
            return True
        if self.table is None:
            return False
        old, new = read_features(path), read_features(self.table.frame)
        return old[[name for name in old if name in new or not names_a_person(name)]].equals(new)


@contextmanager
def running_in(folder: StudyFolder | None) -> Iterator[Callable[[FeatureTable], None]]:
    """Check a study's folder, and yield the function that saves its features. A later error says where they are."""
    if folder is None:
        yield lambda table: None
        return
    folder.guard()
    path, saved = folder.unfinished_features(), list[Output]()
    if folder.table is None:
        guard_outputs(table_outputs(path), folder.inputs, overwrite=folder.overwrite)

    def keep(table: FeatureTable) -> None:
        table.save(path, overwrite=folder.overwrite)
        saved.extend(table_outputs(path))

    try:
        yield keep
    except BaseException as error:
        if saved:
            error.add_note(f"The features are saved in {path}.")
        raise
    for output in reversed(saved) if path != folder.features else ():
        with suppress(OSError):
            output.path.unlink()


def _listed_figures(study: Path) -> set[str]:
    """Empty if the list is absent or another's: without it, no figure is known to be ours."""
    with suppress(InputError):
        legends = read_table(study / "figures" / "legends.csv")
        if list(legends) == ["figure", "title", "legend"]:
            return {name for name in legends["figure"] if re.fullmatch(r"[\w-]+", name)}
    return set()


def _is_model(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()


def _are_predictions(columns: list[str]) -> bool:
    """Whether these are a study's columns, with none added."""
    own = [name for name in columns if not name.startswith(("p_", "survival_at_", "predicted_"))]
    return len(own) < len(columns) and set(own) - {"lesion", "site", "fold"} in _PREDICTION_COLUMNS


def _is_score(columns: list[str]) -> bool:
    return columns in (["predictor", "coefficient"], ["predictor", "coefficient", "class"])


def _is_workbook(path: Path) -> bool:
    return written_sheets(path)[:2] == ["Conclusion", "Performance"]


def _is_summary(path: Path) -> bool:
    return json_object(path).keys() >= {"format", "conclusion", "final_model", "versions"}


def _is_report(path: Path) -> bool:
    return b"EntropyRadiomics study report" in head(path, 1 << 16)
