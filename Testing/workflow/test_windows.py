"""What Windows does differently: accents in paths, its code page, long paths and open files."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from PIL import Image

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.cli import main
from EntropyRadiomicsLib.core.files import check_writable
from EntropyRadiomicsLib.core.jit import DEEPEST_FOLDER
from EntropyRadiomicsLib.io.cohort.table import read_cohort, source_kind
from EntropyRadiomicsLib.io.load_image import read_image
from Testing.shared_data import ROOT
from Testing.workflow.running import QUICK, command, contents, features_of

LIBRARY = ROOT / "EntropyRadiomicsLib"
LONGEST_PATH = 259
PATIENTS = {"José": ".mha", "Müller": ".mhd", "Łukasz": ".nrrd", "李雷": ".nii.gz"}


def test_accented_patients_are_measured_and_keep_their_names_in_excel_and_in_a_log(case, tmp_path, monkeypatch):
    (folder := tmp_path / "Études 研究").mkdir()
    lines = ["patient,image,mask", "Žofie,absente.nrrd,absente.nrrd"]
    for patient, suffix in PATIENTS.items():
        names = [f"{patient}{suffix}", f"{patient} lésion{suffix}"]
        for source, name in zip(case, names, strict=True):
            sitk.WriteImage(sitk.ReadImage(source), folder / name)
        lines.append(",".join([patient, *names]))
    (folder / "cohort.csv").write_text("\n".join(lines), encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # as Windows has it once the output is redirected

    done = command("extract", folder / "cohort.csv", "-o", folder / "mesures.csv", "--jobs", 1, status=1)

    assert "Žofie" in done.stderr and "Études 研究" in done.stdout + done.stderr
    for name in ("mesures.csv", "mesures.notes.csv"):
        assert (folder / name).read_bytes().startswith(b"\xef\xbb\xbf"), "or Excel takes it for the code page"
    table = er.FeatureTable.load(folder / "mesures.csv").frame
    assert list(table["patient"]) == list(PATIENTS)
    expected = features_of(er.extract(*case)).to_numpy(float)
    np.testing.assert_allclose(features_of(table).to_numpy(float), expected.repeat(len(PATIENTS), axis=0), rtol=1e-5)


def test_a_stack_that_only_libtiff_decodes_is_read_from_an_accented_path(tmp_path):
    stack = np.arange(3 * 8 * 9, dtype=np.uint16).reshape(3, 8, 9)
    first, *others = map(Image.fromarray, stack)
    first.save(tmp_path / "José 李.tif", save_all=True, append_images=others, compression="tiff_lzw")
    np.testing.assert_array_equal(read_image(tmp_path / "José 李.tif").array, stack)


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file from being replaced")
def test_a_file_that_is_open_elsewhere_is_found_before_the_work(cohort, study_folder, tmp_path):
    folder = shutil.copytree(study_folder, tmp_path / "out")
    before = contents(folder)
    with (folder / "results.xlsx").open("rb"), pytest.raises(er.InputError, match=r"results\.xlsx.*Close it"):
        er.run_study(cohort, "diagnosis", protocol=QUICK, output=folder, progress=lambda *_: pytest.fail("it began"))
    assert contents(folder) == before


def test_an_argument_is_not_replaced_by_the_files_that_it_would_match(tmp_path, monkeypatch, capsys):
    (tmp_path / "scan1.nrrd").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.showwarning", print)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for typed, read in (("scan[1].nrrd", "scan[1].nrrd"), ("*scan*", "*scan*"), ("~/a.nrrd", tmp_path / "a.nrrd")):
        monkeypatch.setattr(sys, "argv", ["entropy-radiomics", "check", typed])
        with pytest.raises(SystemExit):
            main()
        assert f"'{read}' does not exist" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "nt", reason="only on Windows is a path the same in any letter case")
def test_a_file_in_another_letter_case_is_not_another_patients(tmp_path):
    (tmp_path / "cohort.csv").write_bytes(b"patient,image\r\nA,scans/a.nrrd\r\nB,Scans\\A.NRRD\r\n")
    with pytest.raises(er.InputError, match="the same files, with another patient"):
        read_cohort(tmp_path / "cohort.csv")


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses these names")
@pytest.mark.parametrize("name", ["CON.csv", "run 10:30.csv", 'out"/f.csv', "aux/f.csv", "out /f.csv"])
def test_a_name_that_windows_refuses_is_found_before_the_work(tmp_path, name):
    check_writable(tmp_path / "control 1.5" / "console.csv")
    with pytest.raises(er.InputError, match="Windows does not allow the name"):
        check_writable(tmp_path / name)


def test_paths_may_keep_the_quotation_marks_of_copy_as_path(case, study_folder, tmp_path):
    image, mask, model, table = (f'"{path}"' for path in (*case, study_folder / "model.ermodel", tmp_path / "a.csv"))
    pd.DataFrame({"patient": ["A"], "image_t1": [image], "mask": [mask]}).to_csv(tmp_path / "a.csv", index=False)
    assert source_kind(tmp_path / "a.csv") == "cohort"
    assert read_cohort(tmp_path / "a.csv").cases[0].sources == list(case)
    with pytest.warns(er.ResultWarning, match="training"):
        assert len(er.load_model(model).predict(image, mask)) == 1
    with pytest.raises(er.InputError, match="is also an input"):
        er.extract(table, protocol=f'"{study_folder / "protocol.yaml"}"', output=table, overwrite=True)


def test_what_explorer_and_excel_leave_in_a_folder_is_not_data(tmp_path):
    (tmp_path / "series").mkdir()
    for name in ("series/1.dcm", "desktop.ini", "~$labels.xlsx"):
        (tmp_path / name).touch()
    assert source_kind(tmp_path) == "image"


def test_every_kernels_cache_file_fits_in_the_deepest_folder_that_keeps_its_own():
    names = [
        f"/{path.parent.relative_to(LIBRARY)}/__pycache__/{path.stem}.{node.name}-999.py312.99.nbc.tmp.{'0' * 16}"
        for path in LIBRARY.rglob("*.py")
        if "core.jit" in (source := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and node.decorator_list
    ]
    assert DEEPEST_FOLDER + max(map(len, names)) <= LONGEST_PATH


def test_a_deeper_install_keeps_its_kernels_in_the_users_cache(tmp_path):
    core = tmp_path / ("d" * max(DEEPEST_FOLDER + 1 - len(str(tmp_path)), 1)) / "core"
    core.mkdir(parents=True)
    shutil.copy(LIBRARY / "core" / "jit.py", core)
    (core / "one.py").write_text("from jit import kernel\nprint(ascii(kernel()(lambda: 1).stats.cache_path))")
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    printed = subprocess.check_output([sys.executable, core / "one.py"], env=environment, text=True)
    cache = Path(ast.literal_eval(printed))
    assert "numba" in cache.parts and core.parent not in cache.parents
