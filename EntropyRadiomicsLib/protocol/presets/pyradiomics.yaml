description: >-
  PyRadiomics' own defaults, with its columns and values: the original image, bins of 25, no entropy. Parameter files
  start from this.

regions:
  minimum_voxels: 2
preprocess:
  orientation: stored
features:
  convention: pyradiomics
  bin_width: 25
  force_2d_axis: 0
entropy: null
maps:
  radius: 1
