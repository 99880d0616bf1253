"""Haralick's 14 features. Each is a co-occurrence feature under its first name, so `glcm` computes them."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture import glcm

_FEATURES = (
    ("AngularSecondMoment", "JointEnergy", "Sum of the squared co-occurrence probabilities", ""),
    ("Contrast", "Contrast", "Mean squared difference between neighbours' levels", ""),
    ("Correlation", "Correlation", "Pearson correlation of neighbours' levels", ""),
    ("Variance", "SumSquares", "Variance of the level of one voxel of a pair", ""),
    ("InverseDifferenceMoment", "Idm", "Mean of 1 / (1 + squared difference)", ""),
    ("SumAverage", "SumAverage", "Mean of the sum of neighbours' levels", ""),
    ("SumVariance", "ClusterTendency", "Variance of that sum, about its mean", ""),
    ("SumEntropy", "SumEntropy", "Entropy of that sum", "bits"),
    ("Entropy", "JointEntropy", "Entropy of the pairs of levels", "bits"),
    ("DifferenceVariance", "DifferenceVariance", "Variance of the absolute difference between neighbours' levels", ""),
    ("DifferenceEntropy", "DifferenceEntropy", "Entropy of that difference", "bits"),
    ("InformationCorrelation1", "Imc1", "Minus neighbours' mutual information, over the entropy of one level", ""),
    ("InformationCorrelation2", "Imc2", "√(1 − exp(−2 × neighbours' mutual information in bits))", ""),
    ("MaximalCorrelation", "MCC", "Largest correlation that any functions of the two levels can have", ""),
)

FAMILY = FusedFamily(
    name="haralick",
    title="Haralick's features",
    label="Haralick",
    source="Haralick, Shanmugam and Dinstein, IEEE Trans Syst Man Cybern 1973",
    features=tuple(
        Feature(name, f"{formula} (f{number}; equals glcm {source})", unit)
        for number, (name, source, formula, unit) in enumerate(_FEATURES, start=1)
    ),
    outputs={name: glcm.FAMILY.outputs[source] for name, source, _, _ in _FEATURES},
)
