format: 1
name: every-section
description: ''
regions:
  rows: slice
  segments: [Läsion, '2']
  align_masks: false
  minimum_voxels: 10
  minimum_dimensions: 2
  outer_rings: [2.5]
  inner_rings: [3.0]
  ring_entropy: true
  patch_size: null
  perturbation: 1.0
preprocess:
  orientation: patient
  normalize:
    method: zscore
    over: image
    clip: 3.0
    scale: 1.0
  resample:
    spacing: [0.5, 0.5]
    interpolator: bspline
    mask_interpolator: linear
    grid: centre
    rounding: none
    margin: 16
  crop_margin: null
  resegment:
    absolute: null
    relative: null
    sigma: [-3.0, null]
    shape: false
filters:
  types: [original, log, wavelet]
  median_radius: 1
  wavelet: db2
  wavelet_levels: 1
  wavelet_start_level: 0
  log_sigmas: [2, 3.0]
  gradient_uses_spacing: true
  lbp2d_radius: 1.0
  lbp2d_samples: 8
  lbp2d_method: uniform
  lbp3d_levels: 2
  lbp3d_radius: 1.0
  lbp3d_subdivisions: 1
features:
  shape: [Elongation, Flatness, LeastAxisLength, MajorAxisLength, Maximum2DDiameterSlice, Maximum3DDiameter, MeshVolume,
    MinorAxisLength, Sphericity, SurfaceArea, SurfaceVolumeRatio, VoxelVolume]
  shape2D: [all]
  firstorder: [all]
  glcm: [all]
  gldm: [all]
  glrlm: [all]
  glszm: [all]
  ngtdm: [all]
  haralick: [all]
  lbp: []
  sift: []
  convention: standard
  bin_count: null
  bin_width: 1.0e-07
  bin_start: null
  force_2d: true
  force_2d_axis: null
  distances: [1]
  weighting: null
  symmetrical_glcm: true
  gldm_a: 0
  voxel_shift: 0.0
  lbp_radius: 1.0
  sift_scale: 1.6
  sift_points: 16384
overrides:
- image_type: log
  bin_count: 16
  bin_width: null
  force_2d: null
  force_2d_axis: null
  distances: null
  weighting: null
  symmetrical_glcm: null
  gldm_a: null
  voxel_shift: null
- image_type: wavelet
  bin_count: null
  bin_width: null
  force_2d: null
  force_2d_axis: null
  distances: [1, 2]
  weighting: null
  symmetrical_glcm: null
  gldm_a: null
  voxel_shift: null
entropy:
  convention: entropyhub
  dimensions: 2
  plane: acquisition
  scales: 5
  measures: [SampEn, FuzzEn, PermEn, DispEn, DistEn]
  summaries: false
  exact: false
  lesion:
    delay: 1
    sample_m: 1
    sample_r: 0.5
    fuzzy_m: 1
    fuzzy_r: 0.5
    dispersion_classes: 3
    dispersion_width: 2.5
    distribution_m: 2
    distribution_bins: 5
    distribution_width: 0.25
    espinosa_m: 2
    espinosa_r: 0.5
    espinosa_share: 0.7
  entropyhub:
    delay: 1
    log_base: 2.0
    sample_m: [2, 3]
    sample_r: 0.2
    sample_r_unit: sd
    fuzzy_m: 2
    fuzzy_membership: default
    fuzzy_r: 0.2
    fuzzy_r2: 2.0
    fuzzy_r_unit: sd
    permutation_m: 2
    permutation_normalised: true
    dispersion_m: 2
    dispersion_classes: 3
    dispersion_mapping: ncdf
    dispersion_normalised: false
    distribution_m: 2
    distribution_bins: sturges
    distribution_normalised: true
    espinosa_m: 2
    espinosa_r: 20.0
    espinosa_r_unit: intensity
    espinosa_share: 0.7
maps:
  radius: 2
  entropy_radius: 6
augmentation: null
analysis:
  seed: 42
  labels_per: auto
  validation:
    design: folds
    folds: 5
    repeats: auto
    inner_folds: 4
    held_out: 0.0
    permutations: 0
    min_patients: 4
  screening:
    max_missing: 0.5
    min_variance: 0.0
    max_correlation: null
    min_icc: null
    perturbed_masks: 3
  imputation: median
  combat: false
  scaling: normal-scores
  smote: false
  image_types: together
  feature_sets: [both]
  selectors:
  - method: none
    size: [25]
    trees: 100
  classifiers:
  - selectors: null
    method: logistic
    C: [0.01, 0.3]
  - selectors: null
    method: svm
    C: [10.0]
    kernel: [rbf]
    gamma: [scale]
  - selectors: null
    method: extra-trees
    trees: [100]
    split_features: [0.15]
    depth: [null]
    leaf: [2]
  - selectors:
    - method: lasso
      size: [16]
      trees: 100
    - method: forest
      size: [8, 32]
      trees: 100
    method: logistic
    C: [0.3]
  - selectors:
    - method: lasso
      size: [16]
      trees: 100
    - method: forest
      size: [8, 32]
      trees: 100
    method: svm
    C: [1.0]
    kernel: [rbf]
    gamma: [scale]
  choice: blend
  score: auc
  calibrate: true
  threshold: most-probable
  comparisons: [size, covariates, classic, entropy, both]
  explained_rows: 100
