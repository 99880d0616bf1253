import itertools

import pytest

from EntropyRadiomicsLib.protocol.names import FeatureName, parse, prefix


def test_every_built_name_parses_back_into_its_parts():
    for sequence, ring, image_type, (family, name, scale) in itertools.product(
        ["", "t1", "t1_post", "original"],
        ["", "outer8mm", "inner2-5mm"],
        ["original", "wavelet2-LLH", "log-sigma-1-0-mm-3D", "lbp-2D"],
        [("glcm", "Id", None), ("shape2D", "Perimeter", None), ("entropyhub", "SampEn2D", 12), ("lbp", "Bin01", None)],
    ):
        column = prefix(sequence, ring, image_type, family) + name + (f"_s{scale}" if scale else "")
        assert parse(column) == FeatureName(sequence, ring, image_type, family, name, scale)


@pytest.mark.parametrize("column", ["age", "source_slice", "nodule_shape_lobulated", "diagnostics_original_shape_Size"])
def test_other_columns_are_not_features(column):
    assert parse(column) is None
