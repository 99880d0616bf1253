"""IBSI 1 features under the tags of its reference values: ours, and those of pictologics and MIRP, in no extra."""

import logging
import os
import re

import numpy as np

import EntropyRadiomicsLib as er

MATRICES = ("glcm", "glrlm", "glszm", "gldzm", "ngtdm", "gldm")
DIRECTED = ("glcm", "glrlm")
SPACES = {"2D": {"force_2d": True, "average_slices": True}, "2_5D": {"force_2d": True}, "3D": {}}


def measured_by_tag(inputs, preprocess, features, spaces):
    """The `ibsi` preset's values, with the directions averaged and then merged."""
    tagged, found = er.list_features().query("ibsi_tag != ''"), {}
    for space in spaces:
        for directions, weighting in (("avg", None), ("comb", "no_weighting")):
            changes = {"preprocess": preprocess, "features": {**features, **SPACES[space], "weighting": weighting}}
            row = er.extract(*inputs, protocol=er.load_protocol("ibsi", changes)).iloc[0]
            for family, name, tag in tagged[["family", "name", "ibsi_tag"]].to_numpy():
                suffix = f"_{space}" * (family in MATRICES) + f"_{directions}" * (family in DIRECTED)
                found[tag + suffix] = row[f"original_{family}_{name}"]
    return found


def mirp_by_tag(image, mask, sigmas):
    """MIRP's values with 32 bins and 1,000 for the IVH, within this many SD, under every aggregation."""
    import mirp
    from mirp._images.generic_image import GenericImage
    from mirp._masks.base_mask import BaseMask

    grid = {"image_spacing": image.spacing, "image_origin": (0.0, 0.0, 0.0), "image_orientation": np.eye(3)}
    grid |= {"image_dimensions": mask.shape, "sample_name": "case"}
    directed = ["2d_average", "2d_slice_merge", "2.5d_direction_merge", "2.5d_volume_merge"]
    directed += ["3d_average", "3d_volume_merge"]
    logging.disable(logging.INFO)
    (table,) = mirp.extract_features(
        image=GenericImage(image_data=image.array.astype(float), image_modality="generic", **grid),
        mask=BaseMask(roi_name="lesion", image_data=mask, image_modality="generic_mask", **grid),
        base_feature_families="all",
        base_discretisation_method="fixed_bin_number",
        base_discretisation_n_bins=32,
        resegmentation_sigma=sigmas,
        **{f"{family}_spatial_method": directed for family in DIRECTED},
        **{f"{family}_spatial_method": ["2d", "2.5d", "3d"] for family in ("glszm", "gldzm", "ngtdm", "ngldm")},
    )
    spelt = {r"_fbn_n\d+|_d1(?=_)|_a0(\.0)?(?=_)": "", r"2\.5d": "2_5D", "_([23])d": r"_\1D"}
    for pattern, ours in (spelt | {"_d_mrg": "_avg", "_[sv]_mrg": "_comb"}).items():
        table.columns = [re.sub(pattern, ours, column) for column in table.columns]
    return table.iloc[0]


def pictologics_pipeline(image, mask):
    """A call that gives all its features, with 32 bins."""
    os.environ["PICTOLOGICS_DISABLE_WARMUP"] = "1"  # compile only what is used
    import pictologics

    pictologics.set_num_threads(1)
    arrays = image.array.astype(float), mask.astype(np.uint8)
    inputs = [pictologics.Image(np.ascontiguousarray(array.T), image.spacing[::-1], image.origin) for array in arrays]
    families = ["intensity", "morphology", "texture", "histogram", "ivh", "spatial_intensity", "local_intensity"]
    pipeline = pictologics.RadiomicsPipeline(load_standard=False)
    bins = {"step": "discretise", "params": {"method": "FBN", "n_bins": 32}}
    pipeline.add_config("all", [bins, {"step": "extract_features", "params": {"families": families}}])
    return lambda: pipeline.run(*inputs)["all"]
