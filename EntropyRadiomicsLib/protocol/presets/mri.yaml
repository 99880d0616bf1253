description: >-
  MRI in arbitrary units: z-scored over the tissue, resampled to 1 mm within the slices, with 32 grey levels, two
  Laplacians of Gaussian, rings and entropies.
modalities: [MR]

regions:
  outer_rings: [8]
  inner_rings: [3]
preprocess:
  normalize: {method: zscore, over: other_tissue, scale: 100}  # for a quantitative map such as ADC, set this to null
  resample: {spacing: [1, 1, 0], interpolator: bspline, grid: region}  # MRI slices are mostly thick, so they are kept
filters:
  types: [original, log]
  log_sigmas: [2.0, 4.0]
features:
  bin_count: 32
  force_2d: true
  voxel_shift: 300  # three standard deviations, so that few values are negative
overrides:
  - {image_type: log, voxel_shift: 0}
