"""ODOAO under the paper's preset, composed from scikit-learn parts."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)
LEARNERS = [
    (SVC(), {"C": 2.0 ** np.arange(-3, 11), "gamma": 2.0 ** np.arange(-11, 10, 2)}),
    (KNeighborsClassifier(), {"n_neighbors": [1, 3, 5, 7, 10, 20, 30]}),
    (DecisionTreeClassifier(), {"min_samples_leaf": [1, 2, 3, 5], "min_samples_split": [5, 10]}),
    (LinearDiscriminantAnalysis(solver="lsqr", shrinkage=1e-4), {}),
    (LogisticRegression(C=1e4, max_iter=1000), {}),
    (
        MLPClassifier(activation="tanh", solver="lbfgs", max_iter=300),
        {"hidden_layer_sizes": range(3, 21)},
    ),
]


def fit_base(x: Any, y: Any, pair: tuple[int, int], learner: Any, grid: Any) -> tuple[Any, Any]:
    """Return one (pair, learner) classifier, and its out-of-fold label for every row."""
    own = np.isin(y, pair)
    best = GridSearchCV(learner, grid, cv=FOLDS).fit(x[own], y[own] == pair[0]).best_estimator_
    labels = np.empty(len(y))
    for train, test in FOLDS.split(x, y):
        rows = train[own[train]]
        labels[test] = clone(best).fit(x[rows], y[rows] == pair[0]).predict(x[test])
    return best, labels


class ComposedOdoao:
    """Per-pair tuning, out-of-fold labels, and a tuned SVM on them."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def fit(self, x: Any, y: Any) -> Self:
        self.scaler = StandardScaler().fit(x)
        x = self.scaler.transform(x)
        tasks = [(pair, *learner) for pair in combinations(np.unique(y), 2) for learner in LEARNERS]
        fits = Parallel(self.threads)(delayed(fit_base)(x, y, *task) for task in tasks)
        self.bases, columns = zip(*fits, strict=True)
        labels = np.column_stack(columns)
        grid = {
            "gamma": np.array([1 / 16, 1 / 4, 1, 4]) / labels.var(axis=0).sum(),
            "C": [1, 8, 64, 512],
        }
        self.meta = GridSearchCV(SVC(), grid, cv=FOLDS, n_jobs=self.threads).fit(labels, y)
        return self

    def predict(self, x: Any) -> Any:
        x = self.scaler.transform(x)
        return self.meta.predict(np.column_stack([base.predict(x) for base in self.bases]))
