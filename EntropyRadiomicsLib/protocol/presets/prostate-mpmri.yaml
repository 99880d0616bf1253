description: >-
  After a study of prostate lesions in T2, ADC and DWI. Each lesion's patch, resized to 32×32 and to 16×16; for each
  sequence and size 4 first-order, 14 Haralick and 35 LBP features; 39 augmented copies for training.
modalities: [MR]

regions:
  rows: largest_slice  # the paper does not say which slice gives the patch
  patch_size: 32
  other_patch_sizes: [16]
# The paper rescales the 12-bit range to 0–1. One factor for all scans changes nothing once features are standardised,
# so the values stay as they are stored, and ADC keeps its unit. Give all ADC maps in the same one.
features:
  bin_count: 32  # the paper gives no number of grey levels, and no LBP radius
  firstorder: [Mean, StandardDeviation, Skewness, Kurtosis]
  haralick: all
  lbp: all
  shape: none
  shape2D: none
  glcm: none
  gldm: none
  glrlm: none
  glszm: none
  ngtdm: none
entropy: null
augmentation:
  copies: 39  # the paper names the nine alterations, but not their amounts

# Floating selection runs inside the folds, and judges subsets by a ridge discriminant instead of refitting each
# classifier. The paper does not list its SVM grid or its subset sizes; its forest grid is thinned.
analysis:
  validation: {design: folds, folds: 5, repeats: 1}
  scaling: standard
  image_types: separately  # and so each patch size
  selectors: [{method: floating, size: [7, 14]}]
  classifiers:
    - {method: svm, kernel: [linear, rbf], C: [1, 10]}
    - {method: forest, trees: 100, depth: 20, leaf: [2, 4]}
    - {method: forest, trees: 100, depth: 20, leaf: [2, 4], selectors: [{method: none}]}
  choice: best
  comparisons: [size, covariates, classic, entropy, both, classifiers, selectors]
