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
