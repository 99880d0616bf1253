"""Keeping the columns that name a person out of what is written."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.protocol import names

# These patterns are matched against a heading in lower case, without accents, spaces or punctuation.
_PERSON = (
    "(cohort|dicom|the|patient(s|e|en|in)?|pat|pt|subject|participant|person|pa[cz]iente|pacjenta|пациента|患者|病人|환자|"
    "doctor|physician|surgeon|radiologist|reader|mothers?|fathers?|of|du|des|del?|do|di|van)"
)
_NUMBER = "(number|numero|nummer|num|no|nr|n|id|#)"
_WHOLE_HEADINGS = (
    *("(full|real|f|l|pa?t?)?names?[xy]?", "first", "last", "initial(s|en|es)", "(nom|pr[eé]nom|et|complet)+"),
    *("(vor)?naam", "namn", "dob[xy]?", "birthdt", "brthdtc", "ssn", "(redcap)?surveyidentifier"),
    *("nome(completo)?", "nombres?(completo)?", "imi[eę]", "ad[iı]?soyad[iı]?", "soyad[iı]?", "имя", "фио"),
    *("名前", "名字", "姓", "名", "이름", "born", "birth", "bdate", "ddn", "gebdat(um)?", "yob", "生日"),
    f"{_NUMBER}?(record|chart|e?mr|nhs|insurance|admission|dossier|akten|fall|acc|passport){_NUMBER}",
    f"(patient(s|en)?|pat|pt|患者){_NUMBER}",
    "(hosp(ital)?|id)(number|num|no|#)",
    f"{_NUMBER}(de)?(record|dossier|s[eé]jour)",
    *("ipp", "nip", "nhc", "nhs", "bsn", "cpf", "dni", "pesel", "uhid"),
    *("(home|street|postal)?add?resse?", "anschrift", "(tele|mobile|cell)?phone" + _NUMBER + "?", "telefono?"),
)
_ANYWHERE = (
    *("(first|last|middle|given|family|maiden|birth|sur|fore|vor|nach|familien|geburts)name", "patient(s|en)?name"),
    *("physicians?name", "pr[eé]nom$", "nomde(famille|naissance)", "apellido", "cognome", "sobrenome", "achternaam"),
    *("efternamn", "f[oö]rnamn", "nazwisko", "фамилия", "отчество", "姓名", "氏名", "성명"),
    *("birth(date|day|year|time)", "(date|day|year)(of)?birth", "geburts(datum|tag|jahr)", "geboorte(datum|jaar)"),
    *("(date|ann[eé]e)(de)?naiss", "(fecha|a[nñ]o)(de)?nac", "(data|anno|ano)(d[ei])?nasc", "f[oö]delsedatum"),
    *("dataurodzenia", "do[gğ]umtarihi", "(дата|год)рождения", "出生(日|年)", "生年月日", "생년월일"),
    *("medicalrecord", f"medrec{_NUMBER}", "accession", "socialsecurity", "nationalid", "otherpatientid", "email"),
    *(
        "versicherten",
        "historiacl[ií]nica$|numero(de)?historia",
        "prontu[aá]rio",
        "codicefiscale",
        "cartellaclinica",
        "personnummer",
    ),
    *("историиболезни", "(住院|病[历案歷]|门诊|身份证)号?號?$", "カルテ番号", "등록번호"),
)
_CLINICAL = re.compile(r"[cpyr]*(mr)?T?_?N|.*[(\[](mm|cm|ml|%)[)\]]")  # a nodal stage, or a measurement
_FULL_NAME = re.compile(r"[^\W\d_]{2,}[ ,^]+[^\W\d_]{2,}\D*")


def _folded(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


_HEADING = re.compile(_folded(f"^{_PERSON}*({'|'.join(_WHOLE_HEADINGS)}){_PERSON}*$|{'|'.join(_ANYWHERE)}"))


def names_a_person(column: str) -> bool:
    """Whether a heading is that of a name, a birth date, a record number or an address."""
    if column.startswith(names.DIAGNOSTICS) or names.parse(column) or _CLINICAL.fullmatch(column):
        return False
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _folded(column)).lower()
    words = re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=\w)\s*[(\[].*", "", spaced))  # without a remark in brackets
    heading = "".join(words)
    return "mrn" in (heading, *words) or bool(_HEADING.search(heading))


def cohort_without_people(cohort: Cohort, keep: Sequence[str], asked: Iterable[str] = ()) -> Cohort:
    """The cohort without such cells, and with a warning that lists their columns.

    Args:
        keep: Columns that stay, and must exist.
        asked: Columns that stay if they exist.
    """
    if not (dropped := _dropped(pd.DataFrame([case.cells for case in cohort.cases]), keep, asked)):
        return cohort

    def without(case: Case) -> Case:
        return replace(case, cells={name: cell for name, cell in case.cells.items() if name not in dropped})

    return replace(cohort, cases=list(map(without, cohort.cases)), warnings=[*cohort.warnings, _warning(dropped)])


def table_without_people(table: FeatureTable, keep: Sequence[str], asked: Iterable[str] = ()) -> FeatureTable:
    """As `cohort_without_people`, for a feature table."""
    if not (dropped := _dropped(table.frame, keep, asked)):
        return table
    notes = [*table.note_list, Note(None, "", "warning", "", _warning(dropped))]
    return replace(table, frame=table.frame.drop(columns=dropped), note_list=notes)


def _dropped(frame: pd.DataFrame, keep: Sequence[str], asked: Iterable[str]) -> list[str]:
    columns = list(frame.columns)
    kept = {find_column(columns, name) for name in keep} | {match_column(columns, name) for name in asked}
    return [name for name in columns if name not in kept and (names_a_person(name) or _holds_people(frame[name]))]


def _holds_people(cells: pd.Series) -> bool:
    """Whether the cells settle what the heading leaves open: names under Patient, or one Hospital ID a patient."""
    if match_column([str(cells.name)], "hospital_id"):
        return bool(cells.nunique() > max(len(cells) / 2, 1))
    is_second = cells.name != "patient" and str(cells.name).casefold() in ("patient", "cohort_patient")
    return is_second and any(_FULL_NAME.fullmatch(str(cell)) for cell in cells)


def _warning(dropped: list[str]) -> str:
    return f"These columns seem to name a person, and are left out: {listing(dropped, 50)}. To keep one, use --keep."
