extends: default
description: >-
  What a study of images uses: `default`, fitted to the cohort without its labels. Each sequence gets one grid and one
  sharpness, and is normalised unless its units are physical (HU, SUV, ADC). PET in SUV gets the SUV features.
auto: [normalize, resample, suv]
