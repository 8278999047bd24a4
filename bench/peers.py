"""The classifiers that poolwise is measured against."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from lightgbm import LGBMClassifier, early_stopping
from river.forest import ARFClassifier
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, StackingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from datasets import Split
from harness import BIN

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
MOST_TUNING_ROWS = 5000


def encoder() -> ColumnTransformer:
    """Standardise numbers and one-hot encode everything else."""
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="number")),
            ("categories", categories, make_column_selector(dtype_exclude="number")),
        ]
    )


def tuned_svc(x: Any, y: Any, threads: int) -> SVC:
    """Return an unfitted SVC with the best settings of a 4 x 4 grid."""
    grid = {"gamma": np.array([1 / 16, 1 / 4, 1, 4]) / x.var(axis=0).sum(), "C": [1, 8, 64, 512]}
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_TUNING_ROWS]
    search = GridSearchCV(SVC(), grid, cv=FOLDS, n_jobs=threads, refit=False)
    return SVC(**search.fit(x[rows], y[rows]).best_params_, probability=True, random_state=0)


class Peer:
    """A scikit-learn classifier behind the shared encoder."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def fit_encoded(self, x: Any, y: Any) -> Any:
        raise NotImplementedError

    def fit(self, x: Any, y: Any) -> Self:
        self.encoder = encoder()
        self.model = self.fit_encoded(self.encoder.fit_transform(x), np.asarray(y))
        return self

    def predict_proba(self, x: Any) -> Any:
        return self.model.predict_proba(self.encoder.transform(x))


class Stack(Peer):
    """A grid-tuned SVC, a random forest, extra trees and LightGBM under logistic regression."""

    def fit_encoded(self, x: Any, y: Any) -> Any:
        members = [
            ("svc", tuned_svc(x, y, self.threads)),
            ("forest", RandomForestClassifier(200, random_state=0)),
            ("extra", ExtraTreesClassifier(200, random_state=0)),
            ("lightgbm", LGBMClassifier(n_jobs=1, verbose=-1, random_state=0)),
        ]
        top = LogisticRegression(max_iter=1000)
        return StackingClassifier(members, top, cv=FOLDS, n_jobs=self.threads).fit(x, y)


class TunedSvc(Peer):
    """An RBF SVC, tuned on at most 5,000 rows and fitted on all."""

    def fit_encoded(self, x: Any, y: Any) -> Any:
        return tuned_svc(x, y, self.threads).fit(x, y)


class LightGbm(Peer):
    """LightGBM with its rounds chosen by early stopping, then refitted on all rows.

    The ridge keeps it from diverging on rare classes, as its defaults do on shuttle.
    """

    def fit_encoded(self, x: Any, y: Any) -> Any:
        model = LGBMClassifier(n_estimators=1000, reg_lambda=1, n_jobs=self.threads, verbose=-1)
        x_fit, x_stop, y_fit, y_stop = train_test_split(
            x, y, test_size=0.1, stratify=y, random_state=0
        )
        stop = early_stopping(30, verbose=False)
        model.fit(x_fit, y_fit, eval_set=[(x_stop, y_stop)], callbacks=[stop])
        return model.set_params(n_estimators=model.best_iteration_).fit(x, y)


class Flaml:
    """FLAML's AutoML with its default learners, searching for `seconds`."""

    def __init__(self, threads: int, seconds: float) -> None:
        self.threads, self.seconds = threads, seconds

    def fit(self, x: Any, y: Any) -> Self:
        from flaml import AutoML

        self.model = AutoML(task="classification", n_jobs=self.threads, seed=0, verbose=0)
        self.model.fit(x, y, time_budget=self.seconds)
        return self

    def predict_proba(self, x: Any) -> Any:
        return self.model.predict_proba(x)


def river_forest(x: Any, y: Any, known: Any, delay: int) -> Any:
    """Predict each row with River's adaptive random forest, and learn its label `delay` later."""
    model, predictions = ARFClassifier(seed=0), []
    rows = [dict(enumerate(row)) for row in x.tolist()]
    for i, row in enumerate(rows):
        predictions.append(model.predict_one(row))
        if i >= delay and known[i - delay]:
            model.learn_one(rows[i - delay], int(y[i - delay]))
    return np.array([-1 if label is None else label for label in predictions])


def river_predictor(x: Any, y: Any, batch: Any) -> Callable[[], Any]:
    """Train that forest, and return the call that predicts `batch`."""
    model, rows = ARFClassifier(seed=0), batch.to_dict("records")
    for row, label in zip(x.to_dict("records"), y, strict=True):
        model.learn_one(row, label)
    return lambda: [model.predict_one(row) for row in rows]


def probabilities(peer: type[Peer], split: Split) -> Any:
    """Return a peer's test probabilities. They are kept under build/, as they take long."""
    path = BIN.parent / "peer-cache" / f"{peer.__name__}-{split.key}.npy"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        np.save(path, peer(2).fit(split.x_train, split.y_train).predict_proba(split.x_test))
    return np.load(path)
