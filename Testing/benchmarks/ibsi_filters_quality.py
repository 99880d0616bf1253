"""How far the filters of IBSI 2 agree with pictologics on real lesions, which no test or tuning uses.

    python -m Testing.benchmarks.ibsi_filters_quality

Both get the same voxels, resampled to cubes. The voxels of each lesion are compared, as a share of their range.
"""

from collections import defaultdict

import numpy as np
import SimpleITK as sitk

from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.filters import filtered_images
from EntropyRadiomicsLib.preprocess.resampling import resampled
from EntropyRadiomicsLib.protocol.preprocess import ResampleSettings
from Testing.benchmarks.ibsi_filters import CASES, peer_call
from Testing.shared_data import DATA


def lesions():
    for name in ("brain1", "brain2", "breast1", "lung1", "lung2"):
        yield (DATA / f"pyradiomics_baseline/{name}_{part}.nrrd" for part in ("image", "label"))
    for number in range(1, 11):
        scan = "t1" if number % 2 == 0 else "pet"
        yield (DATA / f"sarcoma_pet_mr/STS_{number:03}/{scan}{part}.nii.gz" for part in ("", "_mask"))


def main():
    apart = defaultdict(list)
    for files in lesions():
        image, mask = (Volume.from_sitk(sitk.ReadImage(path)) for path in files)
        region = Region.from_mask("lesion", mask.array == 1)
        image, region = resampled(image, region, ResampleSettings(spacing=(1, 1, 1)), [40] * 3)
        image = Volume(image.array)
        for name, case in CASES.items():
            [(_, ours)] = filtered_images(image, region.box, case[0])
            theirs = peer_call(np.ascontiguousarray(image.array.T), region.box[::-1], case)().T[region.mask]
            apart[name].append(np.abs(ours.array[region.mask] - theirs).max() / np.ptp(theirs))
    print("| Filter | Lesions | Median | Worst |\n|---|---|---|---|")
    for name, shares in apart.items():
        print(f"| {name} | {len(shares)} | {np.median(shares):.0e} | {np.max(shares):.0e} |")


if __name__ == "__main__":
    main()
