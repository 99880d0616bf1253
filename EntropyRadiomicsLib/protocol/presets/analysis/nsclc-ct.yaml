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
