description: >-
  CT in Hounsfield units, resampled to 1 mm, with bins of 25 HU, two Laplacians of Gaussian, rings and entropies.
modalities: [CT]

regions:
  outer_rings: [5]
  inner_rings: [2]
preprocess:
  resample: {spacing: [1, 1, 1], interpolator: bspline, rounding: nearest}
filters:
  types: [original, log]
  log_sigmas: [2.0, 4.0]
features:
  bin_width: 25
  voxel_shift: 1000  # so that air, not water, has no energy
overrides:
  - {image_type: log, bin_count: 32, voxel_shift: 0}  # a filter's response is not in Hounsfield units
