description: >-
  Safe for any modality and units, for pictures and volumes. Shape, classic features and multiscale entropies of the
  lesion, and classic features of a ring around it and a ring just inside its edge.

# Nothing is resampled or normalised, because no one voxel size or intensity scale suits CT, MRI and PET alike.
regions:
  outer_rings: [8]
  inner_rings: [3]
features:
  bin_count: 32  # a count needs no units
  force_2d: true  # neighbours within the acquired slices mean the same at any slice thickness
  # All but the diameters along rows and columns, which say how the patient lay more than what the lesion is like.
  shape: [Elongation, Flatness, LeastAxisLength, MajorAxisLength, Maximum2DDiameterSlice, Maximum3DDiameter,
    MeshVolume, MinorAxisLength, Sphericity, SurfaceArea, SurfaceVolumeRatio, VoxelVolume]
