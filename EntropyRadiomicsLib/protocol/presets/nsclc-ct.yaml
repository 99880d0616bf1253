description: >-
  After a study of lung cancer histology in CT. 8 shape features, and 14 first-order, 22 GLCM and 11 GLRLM features on
  the image and on 8 wavelet bands: 431 for a volume. A picture has 4 bands and 2D shape.
modalities: [CT]

# As in the paper, nothing is resampled or normalised.
filters:
  types: [original, wavelet]
  wavelet: coif1  # the paper names none; this is PyRadiomics' default
features:
  bin_width: 25
  # The paper gives counts and a few examples. These lists have those counts, and hold its examples.
  shape: [Compactness1, Compactness2, Maximum3DDiameter, SphericalDisproportion, Sphericity, SurfaceArea,
    SurfaceVolumeRatio, VoxelVolume]
  shape2D: [Elongation, MajorAxisLength, MaximumDiameter, Perimeter, PerimeterSurfaceRatio, PixelSurface,
    SphericalDisproportion, Sphericity]
  firstorder: [Energy, Entropy, Kurtosis, Maximum, Mean, MeanAbsoluteDeviation, Median, Minimum, Range,
    RootMeanSquared, Skewness, StandardDeviation, Uniformity, Variance]
  glcm: [Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation, DifferenceAverage,
    DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2, InverseVariance, JointEnergy, JointEntropy,
    MaximumProbability, SumAverage, SumEntropy, SumSquares]
  glrlm: [GrayLevelNonUniformity, HighGrayLevelRunEmphasis, LongRunEmphasis, LongRunHighGrayLevelEmphasis,
    LongRunLowGrayLevelEmphasis, LowGrayLevelRunEmphasis, RunLengthNonUniformity, RunPercentage, ShortRunEmphasis,
    ShortRunHighGrayLevelEmphasis, ShortRunLowGrayLevelEmphasis]
  gldm: none
  glszm: none
  ngtdm: none
entropy: null

# The paper oversamples before its folds; here SMOTE sees training patients only. It states only the winner of its grid
# (C 0.1, gamma 1), so the grid is ours and includes that. Features are ranked by forest importance.
analysis:
  validation: {design: folds, folds: 10, repeats: 1}
  scaling: standard
  smote: true
  classifiers:
    - {method: svm, kernel: rbf, gamma: [scale, 0.01, 1], C: [0.1, 1, 10]}
  choice: best
  comparisons: [size, covariates, firstorder-shape, classic, entropy, both]
