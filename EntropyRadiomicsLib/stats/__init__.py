"""Statistical tests, on patients."""
