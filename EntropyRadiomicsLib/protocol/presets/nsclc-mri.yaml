description: >-
  After a study of entropy in MRI of non-small cell lung cancer. A row for each slice: 90 classic features and five
  EntropyHub entropies at five scales, on the raw, the normalised and the median-filtered image.
modalities: [MR]

regions:
  rows: slice
filters:
  types: [original, normalize, median]
  median_radius: 1  # the paper gives none; this is SimpleITK's default
features:
  convention: pyradiomics
  # The paper gives no binning. PyRadiomics' width of 25 would leave the normalised image one or two grey levels.
  bin_count: 32
  shape: none
  shape2D: none
  # The paper gives only counts. They fit PyRadiomics without TotalEnergy, MCC and SumAverage.
  firstorder: [10Percentile, 90Percentile, Energy, Entropy, InterquartileRange, Kurtosis, Maximum,
    MeanAbsoluteDeviation, Mean, Median, Minimum, Range, RobustMeanAbsoluteDeviation, RootMeanSquared, Skewness,
    Uniformity, Variance]
  glcm: [Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation, DifferenceAverage,
    DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2, InverseVariance, JointAverage, JointEnergy,
    JointEntropy, MaximumProbability, SumEntropy, SumSquares]
entropy:
  convention: entropyhub
  scales: 5

# Three image types × three feature sets × three classifiers. The paper reports each; here the inner folds also choose
# one, so that the headline is not the best of 27. Scaling and selection are fitted inside the folds.
# The paper does not say how slices combine: patients are weighted equally, and their slices' probabilities averaged.
analysis:
  seed: 42
  validation: {design: folds, folds: 5, repeats: 1}
  scaling: standard
  image_types: separately
  feature_sets: [classic, entropy, both]
  selectors: [{method: forest, size: 25, trees: 100}]
  classifiers:
    - {method: knn, k: 7}
    - {method: svm, kernel: rbf, C: 100, gamma: 0.0001}
    - {method: logistic, C: 1}
  choice: best
