description: >-
  After a study of entropy in MRI of non-small cell lung cancer. A row for each slice: 90 classic features and five
  EntropyHub entropies at five scales, on the raw, the normalised and the median-filtered image.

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
