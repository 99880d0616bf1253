"""What there is to choose from."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.protocol import load_protocol, preset_names


def list_protocols() -> pd.DataFrame:
    """Each preset's `name` and `description`.

    Example:
        >>> list_protocols().set_index("name").loc["mri"]
    """
    return pd.DataFrame([{"name": name, "description": load_protocol(name).description} for name in preset_names()])


def list_features() -> pd.DataFrame:
    """The catalogue: each feature's `family`, `name`, `formula` in words, `unit`, whether `optional`, and `source`.

    `ibsi_tag` is the tag of its IBSI 1 reference values without the aggregation, such as `cm_joint_max`, or empty.

    Example:
        >>> list_features().query("family == 'glcm'")
    """
    return pd.DataFrame(
        [
            {"family": family.name, **vars(feature), "source": family.source}
            for family in families()
            for feature in family.features
        ]
    )
