"""Reading and writing images, segmentations and tables."""
