# Give the radiological signs as `--covariates`. Filters, ranking and the subset's size are fitted inside the folds, and
# so are the cut-offs. The paper gives no variance limit, sizes or settings of the other classifiers, so these are ours.
# A tree split by entropy stands in for C5.0.
analysis:
  validation: {design: folds, folds: 5, repeats: 1, held_out: 0.2}
  scaling: standard
  screening: {min_variance: 0.002, max_correlation: 0.9}
  selectors: [{method: forest, size: [4, 9, 20], trees: 100}]
  classifiers:
    - {method: forest, trees: 900, split_features: 20}
    - {method: svm}
    - {method: logistic}
    - {method: tree}
  choice: best
  threshold: youden
  comparisons: [size, covariates, classic, entropy, both, classifiers]
