import pytest

from EntropyRadiomicsLib import InputError, load_protocol
from EntropyRadiomicsLib.protocol import preset_names, protocol_yaml


def from_text(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    return load_protocol(tmp_path / "mine.yaml")


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_is_described_and_reads_back_from_its_yaml(name, tmp_path):
    preset = load_protocol(name)
    copy = from_text(tmp_path, protocol_yaml(preset))
    assert preset.description
    assert (copy, copy.stamp) == (preset, preset.stamp)


def test_a_file_changes_only_what_it_names(tmp_path):
    mine, mri = from_text(tmp_path, "extends: mri\nentropy:\n  scales: 3\n"), load_protocol("mri")
    assert (mine.name, mine.entropy.scales) == ("mine", 3)
    assert (mine.preprocess, mine.entropy.measures) == (mri.preprocess, mri.entropy.measures)
    assert from_text(tmp_path, "entropy: {scales: 3}").regions == load_protocol("default").regions


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(tmp_path, encoding):
    assert from_text(tmp_path, "description: é\r\nentropy:\r\n  scales: 3\r\n", encoding).description == "é"


def test_a_bin_width_and_a_bin_count_replace_each_other():
    wide = load_protocol("default", {"features": {"bin_width": 25}})
    counted = load_protocol(wide, {"features": {"bin_count": 8}})
    assert (wide.features.bin_count, counted.features.bin_width) == (None, None)


def test_the_stamp_follows_the_measurements_and_not_the_name_or_the_analysis():
    default = load_protocol()
    assert default.made(load_protocol({"name": "other", "analysis": {"seed": 3}}).stamp)
    assert not default.made(load_protocol({"entropy": {"scales": 3}}).stamp)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("features: {binwidth: 5}", r"features.binwidth is not a setting. Did you mean bin_width\?"),
        ("entropy: {scales: many}", "entropy.scales is 'many'"),
        ("entropy: {scales: 3}\nentropy: {scales: 4}", "`entropy` is given twice"),
        ("extends: mir", "Did you mean mri"),
        ("format: 2", "Update entropy-radiomics"),
        ("entropy: [", "not valid YAML"),
        ("name: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "holds no settings"),
        ("#" * 200_000, "larger than a protocol can be"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        from_text(tmp_path, text)
