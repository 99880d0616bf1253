"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import re
import shlex
import shutil
import sys

import pytest
import yaml

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.cli import main
from Testing.generated_docs import pages
from Testing.shared_data import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


def examples(page):
    """Python, protocols and our commands. The Slicer tests run the examples that need Slicer."""
    blocks = re.findall(r"^```(python|yaml|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    for language, text in blocks:
        if language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            yield from (("sh", line) for line in lines if line.startswith("entropy-radiomics "))
        elif not page.name.startswith("slicer") and "slicer." not in text:
            yield language, text


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, own_cohort, study_folder, monkeypatch):
    import SimpleITK as sitk

    monkeypatch.chdir(own_cohort.parent)
    monkeypatch.setattr("warnings.showwarning", print)
    sitk.WriteImage(sitk.ReadImage("phantom01.nrrd"), "t1.nii.gz")
    shutil.copy("phantom01_mask.nrrd", "tumour.seg.nrrd")
    shutil.copytree(study_folder, "out")
    names = {}
    for language, text in examples(page):
        if "verify" in text or "reference" in text:
            pytest.importorskip("radiomics")
        if language == "yaml":
            er.load_protocol(yaml.safe_load(text))
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            monkeypatch.setattr(sys, "argv", shlex.split(text, comments=True))
            with pytest.raises(SystemExit) as ended:
                main()
            assert not ended.value.code, text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run: python run.py docs"
