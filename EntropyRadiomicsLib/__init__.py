"""Radiomics and multiscale entropy of segmented lesions. For research use."""
