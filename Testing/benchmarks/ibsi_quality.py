"""How far the `ibsi` preset agrees with MIRP on real lesions, under every aggregation. It takes some minutes.

    python -m Testing.benchmarks.ibsi_quality

MIRP estimates Moran's I and Geary's C from samples, so those two are pictologics'. Neither is in an extra:
`pip install mirp==2.7.0 pictologics==0.9.0`.
"""

import warnings

import numpy as np
import pandas as pd
import SimpleITK as sitk

from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.boxes import grown
from Testing.reference.ibsi_peers import SPACES, measured_by_tag, mirp_by_tag, pictologics_pipeline
from Testing.shared_data import DATA

SIGMAS = 3.0
CLOSE = 1e-6


def lesions():
    for case in ("brain1", "brain2", "breast1", "lung1", "lung2"):
        yield case, [DATA / "pyradiomics_baseline" / f"{case}_{part}.nrrd" for part in ("image", "label")]
    for folder in sorted((DATA / "sarcoma_pet_mr").glob("STS_*"))[:5]:
        for scan in ("pet", "t1"):
            yield f"{folder.name} {scan}", [folder / f"{scan}{end}.nii.gz" for end in ("", "_mask")]


def differences(paths):
    """The relative difference of each value, after resegmentation, so that the two masks differ."""
    image, mask = (Volume.from_sitk(sitk.ReadImage(path)) for path in paths)
    box = grown(Region.from_mask("", mask.array > 0).box, [16] * 3, mask.array.shape)
    image, mask = Volume(image.array[box].astype(float), image.spacing), mask.array[box] > 0
    inputs, limits = (image.to_sitk(), image.with_array(mask).to_sitk()), {"resegment": {"sigma": [-SIGMAS, SIGMAS]}}
    ours = pd.Series(measured_by_tag(inputs, limits, {"ivh_bin_count": 1000, "force_2d_axis": 0}, SPACES))
    theirs = mirp_by_tag(image, mask, SIGMAS)[ours.index].astype(float)
    kept = mask & (np.abs(image.array - image.array[mask].mean()) <= SIGMAS * image.array[mask].std())
    exact = pictologics_pipeline(image, kept)()
    theirs[["morph_moran_i", "morph_geary_c"]] = exact["morans_i_index_N365"], exact["gearys_c_measure_NPT7"]
    return ((ours - theirs).abs() / theirs.abs().clip(1e-9)).fillna(np.inf)


def main():
    with warnings.catch_warnings(action="ignore"):
        table = pd.DataFrame({name: differences(paths) for name, paths in lesions()})
    print(f"{(table <= CLOSE).sum().sum():,} of {table.size:,} values agree within {CLOSE:g}. The others:")
    apart = table[(table > CLOSE).any(axis=1)]
    summary = {"lesions": (apart > CLOSE).sum(axis=1), "largest": apart.max(axis=1), "in": apart.idxmax(axis=1)}
    print(pd.DataFrame(summary).to_string())


if __name__ == "__main__":
    main()
