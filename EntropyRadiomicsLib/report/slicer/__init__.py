"""What Slicer shows after each kind of run."""
