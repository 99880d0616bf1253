"""What Slicer may ask for. Each task unpacks a request, calls a workflow and packs its outcome."""

from __future__ import annotations

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError, ResultWarning
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.catalogue import mapped_features
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.report.slicer import measurement
from EntropyRadiomicsLib.worker import packing
from EntropyRadiomicsLib.worker.channel import Channel
from EntropyRadiomicsLib.workflows import cohort as building
from EntropyRadiomicsLib.workflows import collect, listings, phantoms
from EntropyRadiomicsLib.workflows.check import check
from EntropyRadiomicsLib.workflows.extract import extract_table

if TYPE_CHECKING:
    from EntropyRadiomicsLib.workflows.study import Study

Json = dict[str, Any]


def describe_library(channel: Channel) -> Json:
    return {
        "protocols": dict(listings.list_protocols().itertuples(index=False)),
        "map_features": mapped_features(),
    }


def warm_up(channel: Channel) -> None:
    """Load the kernels, so that the first click is as fast as the next."""
    extract_table(*phantoms.write_case(channel.folder), jobs=1, progress=False)


def extract_case(channel: Channel, *, case: Json, protocol: Json, options: Json) -> Json:
    converted, notes = _convert_pets(case)
    table = extract_table(_case(case), protocol=_protocol(protocol), progress=channel.progress, **options)
    page = measurement.measurement_page(table, case["colours"], [*case["warnings"], *notes])
    page.summary.extend(f"“{name}” was converted to body-weight SUV, from its DICOM files." for name in converted)
    return asdict(page) | {"files": packing.pack_features(table, channel.folder)}


def extract_cohort(channel: Channel, *, cohort: str, protocol: Json, options: Json) -> Json:
    table = extract_table(cohort, protocol=_protocol(protocol), progress=channel.progress, **options)
    return asdict(measurement.cohort_page(table)) | {"directory": Path(options["output"]).parent, "source": cohort}


def export_table(channel: Channel, *, files: dict[str, str], path: str, options: Json) -> None:
    packing.export(files, channel.folder, Path(path), **options)


def map_feature(channel: Channel, *, case: Json, protocol: Json, options: Json) -> Json:
    from EntropyRadiomicsLib.workflows.maps import feature_map

    _, notes = _convert_pets(case)
    (image,), (mask,) = case["images"].values(), case["masks"].values()
    with warnings.catch_warnings(record=True, action="always", category=ResultWarning) as caught:
        result = feature_map(image, mask, protocol=_protocol(protocol), progress=channel.progress, **options)
    notes += [*case["warnings"], *(str(each.message) for each in caught if each.category is ResultWarning)]
    return packing.pack_volume(Volume.from_sitk(result), channel.folder / "map.npy") | {"warnings": notes}


def describe_cohort(channel: Channel, *, source: str, options: Json) -> Json:
    return collect.outline(source, **options)._asdict()


def check_cohort(channel: Channel, *, cohort: str, protocol: Json, options: Json) -> Json:
    frame = check(cohort, protocol=_protocol(protocol), progress=channel.progress, **options)
    return asdict(measurement.check_page(frame)) | {"files": packing.pack_frame(frame), "source": cohort}


def build_cohort(channel: Channel, *, folder: str | Json, image: Any, mask: Any, options: Json) -> Json:
    table = building.cohort(folder, image=image, mask=mask, progress=channel.progress, **options)
    return asdict(measurement.built_page(table, building.summary(table))) | {"offers": table.attrs["offers"]}


def add_case(channel: Channel, *, cohort: str, case: Json, cells: dict[str, str], replace: bool, column: str) -> int:
    if notes := _convert_pets(case)[1]:  # a copy would not keep them
        raise InputError("\n".join([*notes, "To use it all the same, build the cohort from its DICOM files."]))
    segments = list(case["colours"])
    return collect.add_case(Path(cohort), _case(case), segments, cells, replace=replace, patient_column=column)


def load_case(channel: Channel, *, cohort: str, case: int | str, options: Json) -> Json:
    return packing.pack_case(collect.open_case(cohort, case, **options), channel.folder)


def run_study(channel: Channel, *, source: str, protocol: Json, options: Json) -> Json:
    from EntropyRadiomicsLib.workflows import study

    automatic = protocol["source"] is None and not protocol["changes"]
    settings = None if automatic else _protocol(protocol, unnamed="auto")
    found = study.run_study(source, protocol=settings, progress=channel.progress, **options)
    return _study_page(found, options["output"]) | {"source": source}


def run_demo(channel: Channel, *, output: str, protocol: Json, options: Json) -> Json:
    from EntropyRadiomicsLib.workflows.demo import demo

    found = demo(output, protocol=_protocol(protocol), progress=channel.progress, **options)
    return _study_page(found, output) | {"source": Path(output, "phantoms", "cohort.csv")}


def describe_model(channel: Channel, *, model: str) -> Json:
    from EntropyRadiomicsLib.report.slicer.prediction import model_sentences
    from EntropyRadiomicsLib.workflows.predict import load_model

    trained = load_model(model).trained
    covariates = [*trained.covariates, *filter(None, [trained.site_column])]
    return {"sequences": trained.sequences, "covariates": covariates, "summary": model_sentences(trained)}


def predict(channel: Channel, *, model: str, source: str, options: Json, case: Json | None = None) -> Json:
    from EntropyRadiomicsLib.report.slicer.prediction import prediction_page
    from EntropyRadiomicsLib.workflows.predict import load_model

    loaded = load_model(model)
    notes = [*case["warnings"], *_convert_pets(case)[1]] if case else []
    scored = loaded.score(_case(case) if case else source, progress=channel.progress, **options)
    notes += [*scored.failures, *scored.warnings]
    page = prediction_page(scored.predictions, loaded.trained, notes, scored.validation, scored.features)
    return asdict(page) | {"files": packing.pack_frame(scored.predictions), "source": model}


def _case(case: Json) -> Case:
    return Case(case["patient"], case["images"], case["masks"])


def _convert_pets(case: Json) -> tuple[list[str], list[str]]:
    """Put the case's PETs in SUV. Gives the names of those that now are, and warnings."""
    converted, notes = [], []
    for pet in case["pets"]:
        from EntropyRadiomicsLib.worker.pet import convert_to_suv

        found = convert_to_suv(Path(pet["image"]), pet["files"])
        if found is None:
            notes += pet["otherwise"]
        else:
            converted.append(pet["name"])
            notes += [f"In “{pet['name']}”, {warning}" for warning in found]
    return converted, notes


def _protocol(protocol: Json, *, unnamed: str = "default") -> Protocol:
    return load_protocol(protocol["source"] or unnamed, protocol["changes"])


def _study_page(study: Study, output: str) -> Json:
    from EntropyRadiomicsLib.report.contents import report_sections
    from EntropyRadiomicsLib.report.findings import Findings
    from EntropyRadiomicsLib.report.render.scene import sections_page

    sections = report_sections(Findings(study.result, study.table, study.protocol, synthetic=study.synthetic))
    return asdict(sections_page(sections)) | {
        "directory": output,
        "has_report": True,
    }
