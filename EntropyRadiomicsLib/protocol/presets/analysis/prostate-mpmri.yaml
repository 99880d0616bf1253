# Floating selection runs inside the folds, and judges subsets by a ridge discriminant instead of refitting each
# classifier. The paper does not list its SVM grid or its subset sizes; its forest grid is thinned.
analysis:
  validation: {design: folds, folds: 5, repeats: 1}
  scaling: standard
  selectors: [{method: floating, size: [7, 14]}]
  classifiers:
    - {method: svm, kernel: [linear, rbf], C: [1, 10]}
    - {method: forest, trees: 100, depth: 20, leaf: [2, 4]}
    - {method: forest, trees: 100, depth: 20, leaf: [2, 4], selectors: [{method: none}]}
  choice: best
  comparisons: [size, covariates, classic, entropy, both, classifiers, selectors]
