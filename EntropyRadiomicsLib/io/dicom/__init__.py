"""DICOM images, structure sets and segmentations. No tag that names a patient is ever read."""
