"""The shape features' names and formulas."""

from EntropyRadiomicsLib.core.measurements import Family, Feature

_SOURCE = "PyRadiomics (van Griethuysen et al., Cancer Res 2017)"
_AXIS = "4 × the square root of the {} eigenvalue of the covariance of the region's positions"
_ELONGATION = Feature("Elongation", "Minor axis length / major axis length: 1 if round, 0 for a line")
_MAJOR = Feature("MajorAxisLength", _AXIS.format("largest"), "mm")
_MINOR = Feature("MinorAxisLength", _AXIS.format("second largest"), "mm")
_DISPROPORTION = Feature("SphericalDisproportion", "1 / Sphericity", optional=True)
_PLANE = "Largest distance between two vertices of the mesh that share their {}"

SHAPE = Family(
    "shape",
    "Shape in 3D",
    _SOURCE,
    (
        _ELONGATION,
        Feature("Flatness", "Least axis length / major axis length: 1 for a ball, 0 for a sheet"),
        Feature("LeastAxisLength", _AXIS.format("smallest"), "mm"),
        _MAJOR,
        Feature("Maximum2DDiameterColumn", _PLANE.format("row index (usually a coronal plane)"), "mm"),
        Feature("Maximum2DDiameterRow", _PLANE.format("column index (usually a sagittal plane)"), "mm"),
        Feature("Maximum2DDiameterSlice", _PLANE.format("slice index (usually an axial plane)"), "mm"),
        Feature("Maximum3DDiameter", "Largest distance between two vertices of the mesh", "mm"),
        Feature("MeshVolume", "Volume V inside the marching-cubes mesh of the region", "mm³"),
        _MINOR,
        Feature("Sphericity", "Area of a sphere of the same volume / A: (36π V²)^⅓ / A"),
        Feature("SurfaceArea", "Area A of the mesh", "mm²"),
        Feature("SurfaceVolumeRatio", "A / V", "1/mm"),
        Feature("VoxelVolume", "Number of voxels × the volume of one", "mm³"),
        Feature("Compactness1", "V / √(π A³)", optional=True),
        Feature("Compactness2", "36π V² / A³, the cube of Sphericity", optional=True),
        _DISPROPORTION,
    ),
)

SHAPE2D = Family(
    "shape2D",
    "Shape in 2D",
    _SOURCE,
    (
        _ELONGATION,
        _MAJOR,
        Feature("MaximumDiameter", "Largest distance between two vertices of the outline", "mm"),
        Feature("MeshSurface", "Area A inside the marching-squares outline of the region", "mm²"),
        _MINOR,
        Feature("Perimeter", "Length P of the outline", "mm"),
        Feature("PerimeterSurfaceRatio", "P / A", "1/mm"),
        Feature("PixelSurface", "Number of pixels × the area of one", "mm²"),
        Feature("Sphericity", "Perimeter of a circle of the same area / P: 2 √(π A) / P"),
        _DISPROPORTION,
    ),
)
