"""The families that IBSI has and PyRadiomics lacks. The peaks, which PET uses too, are in features/peaks.py."""
