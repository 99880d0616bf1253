"""From a case to its rows, and from a cohort to a feature table."""
