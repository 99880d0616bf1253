"""The nested search of `nsclc-mri` in plain scikit-learn, for tables of one row a patient and equal folds."""

import numpy as np
from scipy.special import expit
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from EntropyRadiomicsLib.learning.estimators import svm
from EntropyRadiomicsLib.learning.estimators.forest import forest_importance
from Testing.unit.learning.cohorts import class_rows, protocol


def comparable_protocol(trees, size):
    """GridSearchCV averages a score over folds and does not calibrate; the Brier score allows the same choice."""
    selectors = [{"method": "forest", "size": size, "trees": trees}]
    return protocol("nsclc-mri", selectors=selectors, score="brier", calibrate=False)


def second_class(model, values):
    if isinstance(model[-1], SVC):
        return expit(svm.SLOPE * model.decision_function(values))
    return model.predict_proba(values)[:, 1]


def grid_search_predictions(validation, search):
    """Each patient's out-of-fold probability of the second class, on the same folds and with the same forest."""
    values, labels, selector = validation.dataset.values, validation.units.target, search[0].selector

    def importance(values, labels):
        rows = class_rows(values, labels, np.ones(len(labels)))
        return forest_importance(rows, trees=selector.trees, seed=42)

    steps = {
        "view": FunctionTransformer(np.take),
        "scale": StandardScaler(),
        "select": SelectKBest(importance, k=selector.size[0]),
        "classify": SVC(),
    }
    grid = {
        "view__kw_args": [
            {"indices": view.features, "axis": 1} for view in dict.fromkeys(each.predictors for each in search)
        ],
        "classify": [KNeighborsClassifier(7), SVC(C=100, gamma=1e-4), LogisticRegression(tol=1e-10, max_iter=500)],
    }
    predictions = np.empty(len(labels))
    for split in validation.splits:
        train, test = np.array(sorted(split.train)), sorted(split.test)
        inner = [np.isin(train, list(fold)) for fold in split.inner]
        searched = GridSearchCV(
            Pipeline(list(steps.items())),
            grid,
            cv=[(np.flatnonzero(~fold), np.flatnonzero(fold)) for fold in inner],
            scoring=lambda model, values, labels: -np.square(second_class(model, values) - labels).sum(),
        ).fit(values[train], labels[train])
        predictions[test] = second_class(searched.best_estimator_, values[test])
    return predictions
