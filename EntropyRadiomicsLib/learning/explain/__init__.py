"""Which predictors a model relies on."""
