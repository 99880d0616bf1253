description: >-
  After a study of ground-glass nodules in CT. A row for each normalised slice: 2D shape, and PyRadiomics' features on
  the image, its wavelet bands, and its square, square root, logarithm, exponential, gradient and local binary patterns.
modalities: [CT]

regions:
  rows: slice  # the paper's readers chose two to eight slices of each nodule; here every slice counts
preprocess:
  normalize: {method: zscore, scale: 100}  # the paper says only that the images were normalised
filters:
  # The paper names wavelet, square root and logarithm. Its 1,068 columns suggest about these eleven images.
  types: [original, wavelet, square, squareroot, logarithm, exponential, gradient, lbp-2D]
features:
  bin_count: 32  # the paper gives no binning, and no one width suits all these images
overrides:
  - {image_type: lbp-2D, bin_width: 1}  # a level for each pattern
entropy: null

# Give the radiological signs as `--covariates`. Filters, ranking and the subset's size are fitted inside the folds, and
# so are the cut-offs. The paper gives no variance limit, sizes or settings of the other classifiers, so these are ours.
# A tree split by entropy stands in for C5.0.
analysis:
  validation: {design: folds, folds: 5, repeats: 1, held_out: 0.2}
  scaling: standard
  screening: {min_variance: 0.002, max_correlation: 0.9}
  selectors: [{method: forest, size: [3, 6, 9, 20], trees: 100}]
  classifiers:
    - {method: forest, trees: [25, 100, 300, 900], split_features: 20}  # the paper settles on 900 and 20
    - {method: forest, trees: 100, split_features: [2, 6]}
    - {method: svm}
    - {method: logistic}
    - {method: tree}
  choice: best
  threshold: youden
  comparisons: [size, covariates, classic, entropy, both, classifiers]
