"""From a download or an export to a report, with two commands."""

import json
import re
import shlex
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.cli import main
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.tables.features import read_table
from Testing.downloads import LESION, lesion, scan, write_download, write_export
from Testing.shared_data import ROOT
from Testing.workflow.running import QUICK, features_of, read

STACK = "{patient}_*/TCGA_{site}_*_{slice}"
PATTERNS = {"image": [f"pre={STACK}.tif#1", f"flair={STACK}.tif#2"], "mask": f"{STACK}_mask.tif"}
PROTOCOL = er.load_protocol("default", QUICK)
pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """The command line in this process, which has the library loaded already. Returns what it printed."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["entropy-radiomics", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert (ended.value.code or 0) == status, printed.err
        return printed.out

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.showwarning", print)
    return run


def example(number, folder, command):
    """Run the manual's two commands, with a quick protocol. Returns what the first printed, and the features."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / "cohorts.md").read_text(encoding="utf-8"), re.S)
    build, study = (shlex.split(line)[1:] for line in blocks[number].replace("\\\n", " ").splitlines())
    (folder / "quick.yaml").write_text(yaml.safe_dump(QUICK))
    printed, out = command(*build), folder / study[-1]
    command(*study, "--protocol", "quick.yaml", "-j", "1")
    assert (out / "report.html").is_file()
    assert json.loads((out / "results.json").read_text(encoding="utf-8"))["failures"] == []
    return printed, read(out / "features.csv")


def test_a_download_of_colour_slices_is_studied(tmp_path, command):
    write_download(tmp_path / "kaggle_3m", 12)
    printed, rows = example(0, tmp_path, command)
    assert "12 cases of 12 patients. 2 files matched nothing: README.md, data.csv." in printed
    assert rows["neoplasm_histologic_grade"].tolist() == [2, 3] * 6 and set(rows["site"]) == {"CS", "DU"}
    direct = er.extract(
        *(Volume(array, (5, 0.94, 0.94)) for array in (scan(0, 1), lesion())), protocol=PROTOCOL, jobs=1
    )
    np.testing.assert_allclose(
        features_of(rows).filter(regex="^flair").iloc[0], features_of(direct).iloc[0], rtol=1e-12
    )


def test_a_dicom_export_is_studied(tmp_path, command):
    write_export(tmp_path / "export", 12)
    printed, rows = example(1, tmp_path, command)
    assert "#1 b = 0, #2 b = 800" in printed
    for name, sequence in (("t1", 0), ("b800", 2)):
        expected = [scan(number, sequence)[LESION].mean() for number in range(12)]
        np.testing.assert_allclose(rows[f"{name}_original_firstorder_Mean"], expected)


def test_the_table_survives_a_spreadsheet_and_a_move_and_the_cache_sees_each_slice(tmp_path):
    def measured(path):
        return features_of(er.extract(path, protocol=PROTOCOL, output=tmp_path / "f.csv", jobs=1, progress=False))

    table = er.cohort(
        write_download(tmp_path / "a" / "k", 1), tmp_path / "a" / "c.csv", **PATTERNS, spacing=(0.9, 1, 5)
    )
    first, moved = measured(tmp_path / "a" / "c.csv"), shutil.move(tmp_path / "a", tmp_path / "b")
    assert table["mask"][0].startswith(str(tmp_path / "a" / "k"))
    edited = read_table(moved / "c.csv").replace({"/": r"\\", r"0\.9": "0,9"}, regex=True).assign(grade="2")
    edited.to_csv(moved / "c.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    edited.to_excel(moved / "c.xlsx", index=False)
    for name in ("c.csv", "c.xlsx"):
        pd.testing.assert_frame_equal(measured(moved / name), first)

    mean, volume = "flair_original_firstorder_Mean", "flair_original_shape_VoxelVolume"
    (picture,) = moved.glob("k/*/*_10.tif")
    Image.fromarray(np.array(Image.open(picture)) // 2).save(picture)
    darker = measured(moved / "c.csv")
    assert darker[mean][0] < first[mean][0]
    edited.assign(picture_spacing="0.9 x 1 x 10", image_flair=edited["image_pre"]).to_csv(moved / "c.csv", index=False)
    other = measured(moved / "c.csv")
    assert other[volume][0] == pytest.approx(2 * first[volume][0]) and other[mean][0] < darker[mean][0]


def test_check_gives_an_error_of_many_rows_once(tmp_path, command):
    printed = command("check", write_download(tmp_path, 2), "--patient", "folder", "-j", "1", status=1)
    assert len(printed.splitlines()) == 4
    assert "add #1, #2 or #3 to the file's path. The same in 16 rows, of 2 patients" in printed
