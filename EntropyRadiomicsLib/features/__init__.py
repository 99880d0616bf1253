"""Classic radiomic features, one family a file."""
