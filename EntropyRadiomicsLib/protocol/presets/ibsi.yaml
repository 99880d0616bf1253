description: >-
  The 169 features that IBSI 1 standardised, by its definitions, in 3D and averaged over directions, with 32 bins. No
  resampling, rings or entropy.

features:
  convention: ibsi
  glrlm_every_direction: true
  bins_from_limit: true
  shape: ibsi
  firstorder: ibsi
  glcm: ibsi
  gldm: ibsi
  glrlm: ibsi
  glszm: ibsi
  ngtdm: ibsi
  gldzm: ibsi
  histogram: ibsi
  ivh: ibsi
  localintensity: ibsi
  spatial: ibsi
entropy: null
