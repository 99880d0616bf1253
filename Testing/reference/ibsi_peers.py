"""IBSI 1 features from pictologics and MIRP, which are in no extra."""

import os

import numpy as np

FAMILIES = ["intensity", "morphology", "texture", "histogram", "ivh", "spatial_intensity", "local_intensity"]


def pictologics_pipeline(image, mask):
    """A call that gives all its features, with 32 bins."""
    os.environ["PICTOLOGICS_DISABLE_WARMUP"] = "1"  # compile only what is used
    import pictologics

    pictologics.set_num_threads(1)
    arrays = image.array.astype(float), mask.astype(np.uint8)
    inputs = [pictologics.Image(np.ascontiguousarray(array.T), image.spacing[::-1], image.origin) for array in arrays]
    pipeline = pictologics.RadiomicsPipeline(load_standard=False)
    bins = {"step": "discretise", "params": {"method": "FBN", "n_bins": 32}}
    pipeline.add_config("all", [bins, {"step": "extract_features", "params": {"families": FAMILIES}}])
    return lambda: pipeline.run(*inputs)["all"]
