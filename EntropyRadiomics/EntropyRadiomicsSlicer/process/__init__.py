"""The worker process and its private Python packages."""
