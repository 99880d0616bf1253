"""From a feature table to the arrays that a study learns from."""
