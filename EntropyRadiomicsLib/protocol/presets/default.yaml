description: Safe for any modality and units.
