description: >-
  After a study of glioblastoma subregions in four MRI sequences. A row for each segment, and for each sequence 16
  first-order, 16 LBP, 8 shape, 22 GLCM, 11 GLRLM and 256 SIFT features: 329.
modalities: [MR]

# The paper measures raw images. It gives counts, but no lists, binning or SIFT parameters: those here are ours.
features:
  bin_count: 32
  shape: [Compactness1, Compactness2, Maximum3DDiameter, SphericalDisproportion, Sphericity, SurfaceArea,
    SurfaceVolumeRatio, VoxelVolume]
  shape2D: [Elongation, MajorAxisLength, MaximumDiameter, Perimeter, PerimeterSurfaceRatio, PixelSurface,
    SphericalDisproportion, Sphericity]
  firstorder: [10Percentile, 90Percentile, Energy, Entropy, Kurtosis, Maximum, Mean, MeanAbsoluteDeviation, Median,
    Minimum, Range, RootMeanSquared, Skewness, StandardDeviation, Uniformity, Variance]
  lbp: [10Percentile, 90Percentile, Energy, Entropy, Kurtosis, Maximum, Mean, MeanAbsoluteDeviation, Median,
    Minimum, Range, RootMeanSquared, Skewness, StandardDeviation, Uniformity, Variance]
  glcm: [Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation, DifferenceAverage,
    DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2, InverseVariance, JointEnergy, JointEntropy,
    MaximumProbability, SumAverage, SumEntropy, SumSquares]
  glrlm: [GrayLevelNonUniformity, HighGrayLevelRunEmphasis, LongRunEmphasis, LongRunHighGrayLevelEmphasis,
    LongRunLowGrayLevelEmphasis, LowGrayLevelRunEmphasis, RunLengthNonUniformity, RunPercentage, ShortRunEmphasis,
    ShortRunHighGrayLevelEmphasis, ShortRunLowGrayLevelEmphasis]
  sift: all
  gldm: none
  glszm: none
  ngtdm: none
entropy: null

# Run with `--label segment`. The paper searches its grids on the folds that it reports; here inner folds do, so the
# grids are thinned. It does not state its network or its selection: we offer the top 20 and 100 by forest importance.
analysis:
  validation: {design: leave-one-patient-out, inner_folds: 3}
  scaling: standard
  selectors: [{method: forest, size: [20, 100], trees: 100}]
  classifiers:
    - {method: knn, k: [1, 5, 15, 30], metric: [euclidean, manhattan]}
    - {method: bayes}
    - {method: forest, trees: 100, split_features: 8, depth: [3, null]}
    - {method: network, layers: [1, 2], units: 16}
  choice: best
  comparisons: [size, covariates, classic, entropy, both, classifiers]
