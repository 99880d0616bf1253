import json

import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.protocol import load_protocol


def loaded(path, text):
    path.write_text(text, encoding="utf-8")
    return load_protocol(path)


def test_leading_zeros_change_neither_a_number_nor_a_name(tmp_path):
    protocol = loaded(tmp_path / "p.yaml", "features: {bin_count: 064}\nregions: {segments: [010, 1_2]}")
    assert (protocol.features.bin_count, protocol.regions.segments) == (64, ("010", "1_2"))


def test_json_may_have_tabs_and_exponents(tmp_path):
    parameters = {"setting": {"resegmentRange": [1e-05, 1e22]}}
    found = loaded(tmp_path / "p.json", json.dumps(parameters, indent="\t"))
    assert found.preprocess.resegment.absolute == (1e-05, 1e22)


def test_an_invisible_character_is_named_as_a_cause(tmp_path):
    with pytest.raises(InputError, match="no-break spaces"):
        loaded(tmp_path / "p.yaml", "extends:\N{NO-BREAK SPACE}mri\nentropy: null")
