"""Stamps that release 0.1.0 wrote stay valid. It wrote the files in Testing/released/stamps: never regenerate them."""

import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.features import FeatureList, FeatureSettings
from EntropyRadiomicsLib.protocol.overrides import Override
from Testing.released.stamps.cases import CUSTOM, picture
from Testing.shared_data import ROOT

RELEASED = ROOT / "Testing/released/stamps"
PARAMETER_FILE = {"setting": {"binWidth": 5}, "imageType": {"Original": {}, "LoG": {"sigma": [1.0], "binWidth": 2}}}


@pytest.mark.parametrize(
    ("source", "stamp"),
    [
        ("default", "default:a4007696c5"),
        ("ct", "ct:1655ba7c0c"),
        ("glioblastoma-subregions", "glioblastoma-subregions:b9e2026c3f"),
        ("ground-glass-ct", "ground-glass-ct:ae70ff6a3f"),
        ("mri-0.1", "mri:0db3ba5b7c"),
        ("nsclc-ct", "nsclc-ct:c3c10a9626"),
        ("nsclc-mri", "nsclc-mri:fdb9c4e783"),
        ("pet-0.1", "pet:46ca2e436e"),
        ("prostate-mpmri-0.1", "prostate-mpmri:e57ca45814"),
        ("pyradiomics", "pyradiomics:1d039e8242"),
        (CUSTOM, "custom:31e8ceaefb"),
        (RELEASED / "custom.yaml", "custom:31e8ceaefb"),
        (RELEASED / "every-section.yaml", "every-section:9358528c7a"),
        (PARAMETER_FILE, "custom:8539d90a4f"),
    ],
)
def test_a_released_protocol_keeps_its_stamp(source, stamp):
    assert er.load_protocol(source).stamp == stamp


class Sharpening(Settings):
    amount: float = 0.0


class LaterFeatures(FeatureSettings):
    histogram: FeatureList = ()
    sharpening: Sharpening = Sharpening()


class LaterOverride(Override):
    aggregation: str | None = None


class LaterProtocol(er.Protocol):
    """A later release's, with a new setting, a new section, and a new setting in the items of a list."""

    features: LaterFeatures
    overrides: tuple[LaterOverride, ...]


def test_a_later_setting_changes_the_stamp_only_when_it_is_used():
    released = er.load_protocol(RELEASED / "every-section.yaml")

    def stamp(features, override):
        settings = released.model_dump()
        settings["features"] |= features
        settings["overrides"][1].update(override)
        return LaterProtocol(**settings).stamp

    assert stamp({}, {}) == stamp({"histogram": "none", "sharpening": {"amount": 0}}, {}) == released.stamp
    used = [({"histogram": "all"}, {}), ({"sharpening": {"amount": 1}}, {}), ({}, {"aggregation": "merged"})]
    assert len({released.stamp, *(stamp(*changes) for changes in used)}) == 4


def measured_now(numbers, protocol):
    rows = [er.extract(*picture(number), protocol=protocol).assign(patient=f"P{number:02}") for number in numbers]
    return pd.concat(rows, ignore_index=True)


@pytest.mark.parametrize(("name", "protocol"), [("default", "default"), ("custom", CUSTOM)])
def test_a_released_table_without_its_companions_is_known_and_takes_new_rows(name, protocol):
    settings, old = er.load_protocol(protocol), pd.read_csv(RELEASED / f"{name}.csv")
    assert er.FeatureTable.load(RELEASED / f"{name}.csv", likely=settings).protocol == settings

    new = measured_now([0, 20], protocol).reindex(columns=old.columns)
    features = old.columns[4:]
    assert list(new.loc[0, features]) == pytest.approx(list(old.loc[0, features]), rel=1e-6)
    assert er.FeatureTable.load(pd.concat([old, new[1:]]), likely=settings).measured_as(settings)


def test_released_rows_and_new_rows_of_other_settings_are_not_mixed():
    old = pd.read_csv(RELEASED / "custom.csv")
    with pytest.raises(er.InputError, match="different protocols"):
        er.FeatureTable.load(pd.concat([old, measured_now([20], "default").reindex(columns=old.columns)]))


def test_a_released_model_that_knows_only_a_stamp_scores_a_new_table_of_that_protocol():
    model = er.load_model(RELEASED / "from-custom-table.ermodel")
    assert list(model.predict(measured_now([20, 21], CUSTOM))["p_fine"]) == pytest.approx([0.0736, 0.8903], abs=1e-4)
    with pytest.raises(er.InputError, match="other settings"):
        model.predict(measured_now([20], "default"))


IDLE = {"filters": {"wavelet": "haar", "lbp2d_radius": 2}, "features": {"sift_scale": 2}}


def test_a_setting_of_what_is_off_changes_no_stamp_and_its_released_stamp_stays_valid():
    idle, plain = er.load_protocol(IDLE), er.load_protocol({})
    assert idle.stamp == plain.stamp
    assert idle.made("custom:47a676e808") and not plain.made("custom:47a676e808")
    wavelets = [er.load_protocol(source, {"filters": {"types": ["wavelet"]}}) for source in (IDLE, {})]
    assert wavelets[0].stamp != wavelets[1].stamp


def test_released_and_new_rows_of_such_a_protocol_are_one_table(tmp_path):
    er.extract(*picture(0), protocol=IDLE, output=tmp_path / "t.csv")
    for file in (tmp_path / "t.csv", tmp_path / "t.versions.json"):
        file.write_text(file.read_text().replace(er.load_protocol(IDLE).stamp, "custom:47a676e808"))
    pd.concat([pd.read_csv(tmp_path / "t.csv"), measured_now([1], IDLE)]).to_csv(tmp_path / "t.csv", index=False)
    assert er.FeatureTable.load(tmp_path / "t.csv").measured_as(er.load_protocol("default"))
