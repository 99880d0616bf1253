"""Holding one site of a cohort out, as its external cohort."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.values import as_category, as_text
from EntropyRadiomicsLib.learning.data.sites import site_names
from EntropyRadiomicsLib.learning.methods import PATIENTS
from EntropyRadiomicsLib.learning.results import StudyResult

FITTED_BEFORE = (
    "The table was measured with settings that `auto` fitted to its images, perhaps those of the external site too. "
    "No label played a part in that. To keep the site out of it as well, start from the images."
)


def patients_at(name: str, sites: pd.Series | None, patients: pd.Series) -> frozenset[str]:
    """Find the patients of the named site, in any letter case. Refuse a site that cannot be held out."""
    if sites is None:
        raise InputError("--external-site needs each patient's site. Add a `site` column, or name one with --site.")
    sites, patients = site_names(sites), as_text(patients)
    chosen = sites.str.casefold() == as_category(pd.Series([name]), set(sites) - {""})[0].casefold()
    chosen &= sites != ""
    if not chosen.any():
        known = listing(sorted(set(sites) - {""}), 20)
        raise InputError(f"There is no site '{name}' in column '{sites.name}'. Choose from: {known}.")
    if chosen.all():
        raise InputError(f"Every patient is of the site '{name}', so none would be left to train on.")
    if both := sorted(set(patients[chosen]) & set(patients[~chosen])):
        raise InputError(
            f"These patients have rows of the site '{name}' and rows that are not, so they would test a model that "
            f"they trained: {listing(both, 20)}. Give each patient one site, and different people different IDs."
        )
    return frozenset(patients[chosen])


def with_external_site(result: StudyResult, name: str) -> StudyResult:
    """Record in a result, and in its methods, which site was held out."""
    if not name or result.external is None or result.external.site is None:
        return result
    site = min(result.external.site)
    sentence = f"These were the patients of the site “{site}”, which was set aside before any model was fitted."
    paragraphs = result.paragraphs | {PATIENTS: (*result.paragraphs[PATIENTS], sentence)}
    return replace(result, external_site=site, paragraphs=paragraphs)
