description: >-
  After a study of prostate lesions in T2, ADC and DWI. Each lesion's patch, rescaled and resized to 32×32; for each
  sequence 4 first-order, 14 Haralick and 35 LBP features; 39 augmented copies for training.

regions:
  rows: largest_slice  # the paper does not say which slice gives the patch
  patch_size: 32  # the paper also tries 16
preprocess:
  # The paper rescales its 12-bit values to 0–1 without saying how. Here the slice's own range is used.
  normalize: {method: range}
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
