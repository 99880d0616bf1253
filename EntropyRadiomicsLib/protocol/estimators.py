"""The selectors and estimators that an analysis can choose among, each with its grid."""

from __future__ import annotations

from itertools import product
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from EntropyRadiomicsLib.protocol.base import Settings

Value = TypeVar("Value")
Grid = Annotated[
    tuple[Value, ...],
    Field(min_length=1, max_length=50),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value,)),
]
"""Values to choose among inside the training folds. One value may stand without brackets."""

Positive = Annotated[float, Field(gt=0, le=1e9)]
Count = Annotated[int, Field(ge=1, le=10_000)]
_PENALTY = "The penalty's strength, which is multiplied by the number of features; a patient weighs one."


class Selector(Settings):
    """A way to choose features from the training patients. Covariates are always kept."""

    method: Literal["none", "univariate", "forest", "lasso", "floating"] = Field(
        default="none",
        description="Keep all, or rank by: the F statistic; a random forest's Gini importance; the order of entry "
        "on the LASSO path; sequential backward floating selection.",
    )
    size: Grid[Count] = Field(default=(25,), description="How many features to keep. Of several, the folds choose.")
    trees: Count = Field(default=100, description="The trees of the ranking forest.")


class EstimatorSettings(Settings):
    """What all estimators share. Each setting that holds several values is searched as a grid."""

    method: str
    selectors: Grid[Selector] | None = Field(default=None, description="Its own selectors, in place of the analysis's.")

    def grid(self) -> list[dict[str, Any]]:
        """Every combination of the parameters."""
        choices = {name: values for name, values in self if name not in ("method", "selectors")}
        return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


class Logistic(EstimatorSettings):
    """Multinomial logistic regression with the L2 penalty."""

    method: Literal["logistic"] = Field(default="logistic", description="Logistic regression.")
    C: Grid[Positive] = Field(
        default=(1.0,), description="The inverse of the penalty's strength; a patient weighs one."
    )


class KNN(EstimatorSettings):
    """k nearest neighbours."""

    method: Literal["knn"] = Field(default="knn", description="k nearest neighbours.")
    k: Grid[Count] = Field(default=(7,), description="The rows that vote, and any that tie with the last of them.")
    metric: Grid[Literal["euclidean", "manhattan"]] = Field(default=("euclidean",), description="The distance.")


class SVM(EstimatorSettings):
    """A support vector machine."""

    method: Literal["svm"] = Field(default="svm", description="A support vector machine.")
    C: Grid[Positive] = Field(default=(1.0,), description="The cost of an error, for each patient.")
    kernel: Grid[Literal["rbf", "fourier", "linear"]] = Field(
        default=("rbf",),
        description="The kernel. `rbf` keeps patients' rows in the model; `fourier` approximates it without them.",
    )
    gamma: Grid[Positive | Literal["scale"]] = Field(
        default=("scale",), description="The kernel's coefficient; `scale` is one over the number of predictors."
    )


class Forest(EstimatorSettings):
    """A random forest, or extremely randomised trees."""

    method: Literal["forest", "extra-trees"] = Field(default="forest", description="A random forest or extra trees.")
    trees: Grid[Count] = Field(default=(100,), description="The number of trees.")
    split_features: Grid[Count | Annotated[float, Field(gt=0, lt=1)] | Literal["sqrt"]] = Field(
        default=("sqrt",),
        description="The features tried at a split: a count, a share, or the square root of their number.",
    )
    depth: Grid[Count | None] = Field(default=(None,), description="The greatest depth; null for no limit.")
    leaf: Grid[Count] = Field(default=(1,), description="The fewest rows in a leaf.")


class Tree(EstimatorSettings):
    """One decision tree, split by entropy."""

    method: Literal["tree"] = Field(default="tree", description="A decision tree, split by entropy.")
    depth: Grid[Count | None] = Field(default=(4,), description="The greatest depth; null for no limit.")
    leaf: Grid[Count] = Field(default=(2,), description="The fewest rows in a leaf.")


class Bayes(EstimatorSettings):
    """Gaussian naive Bayes."""

    method: Literal["bayes"] = Field(default="bayes", description="Gaussian naive Bayes.")
    smoothing: Grid[Positive] = Field(default=(0.01,), description="The share of the largest variance added to each.")


class Network(EstimatorSettings):
    """A neural network of rectified linear units."""

    method: Literal["network"] = Field(default="network", description="A neural network.")
    layers: Grid[Annotated[int, Field(ge=1, le=8)]] = Field(default=(1,), description="The hidden layers.")
    units: Grid[Annotated[int, Field(ge=1, le=1024)]] = Field(default=(32,), description="The units in each.")
    alpha: Grid[Positive] = Field(default=(1.0,), description="The strength of the L2 penalty.")


class Cox(EstimatorSettings):
    """Cox regression with the L2 penalty, and Efron's handling of ties."""

    method: Literal["cox"] = Field(default="cox", description="Cox regression.")
    penalty: Grid[Positive] = Field(default=(1.0,), description=_PENALTY)


class Ridge(EstimatorSettings):
    """Linear regression with the L2 penalty."""

    method: Literal["ridge"] = Field(default="ridge", description="Ridge regression.")
    penalty: Grid[Positive] = Field(default=(1.0,), description=_PENALTY)
    link: Grid[Literal["identity", "log"]] = Field(
        default=("identity",), description="Fit the value, or its logarithm where no value is below zero."
    )


Classifier = Annotated[Logistic | KNN | SVM | Forest | Tree | Bayes | Network, Field(discriminator="method")]
