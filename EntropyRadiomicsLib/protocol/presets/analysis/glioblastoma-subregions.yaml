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
