"""The steps that are learned in each fold, before an estimator."""
