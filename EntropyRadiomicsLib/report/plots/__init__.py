"""Drawing with matplotlib: declared charts, and the figures that only matplotlib can draw."""
