description: >-
  PET in body-weight SUV: SUVmax, SUVmean, SUVpeak, metabolic volume and total lesion glycolysis; then, resampled to
  3 mm, texture with bins of 0.25 SUV from zero, rings, and entropies at three scales.
modalities: [PT]

regions:
  outer_rings: [9]
  inner_rings: [3]
preprocess:
  resample: {spacing: [3, 3, 3], interpolator: linear}  # a spline overshoots, and would give negative uptake
features:
  suv: all
  bin_width: 0.25
  bin_start: 0
entropy:
  scales: 3  # few lesions are wide enough in such large voxels for more
overrides:  # for a protocol that adds these filters, whose negative responses would all join the first level
  - {image_type: log, bin_count: 32}
  - {image_type: wavelet, bin_count: 32}
