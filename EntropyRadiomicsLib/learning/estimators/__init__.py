"""The estimators, by their `method` in a protocol. Each is one file, and is listed here."""

from EntropyRadiomicsLib.learning.estimators import bayes, cox, forest, knn, logistic, network, ridge, svm, tree

ESTIMATORS = {
    "logistic": logistic.LOGISTIC,
    "knn": knn.KNN,
    "svm": svm.SVM,
    "forest": forest.FOREST,
    "extra-trees": forest.EXTRA_TREES,
    "tree": tree.TREE,
    "bayes": bayes.BAYES,
    "network": network.NETWORK,
    "cox": cox.COX,
    "ridge": ridge.RIDGE,
}
