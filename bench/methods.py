"""The pair learners and the paper's methods, beside scikit-learn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from daal4py import daalinit  # before poolwise, whose oneTBB may be too old for it
from scipy.stats import wilcoxon
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearnex.svm import SVC as IntelSVC
from threadpoolctl import threadpool_limits

import datasets
import peers
import poolwise as pw
from composed import ComposedOdoao
from harness import best_time, main, table, timed, versus

EQUAL_SETTINGS: dict[str, tuple[dict[str, list[float]], Any]] = {
    "svm": ({"gamma": [0.05], "C": [10]}, SVC(gamma=0.05, C=10)),
    "linear_svm": ({"C": [1]}, SVC(kernel="linear")),
    "lda": ({"shrinkage": [0.1]}, LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)),
    "logistic": ({"C": [1]}, LogisticRegression(tol=1e-8, max_iter=5000)),
    "knn": ({"k": [5]}, KNeighborsClassifier(5)),
    "tree": ({"min_leaf": [3]}, DecisionTreeClassifier(min_samples_leaf=3, random_state=0)),
    "mlp": (
        {"iterations": [150], "units": [8], "decay": [0.2]},
        MLPClassifier((8,), "tanh", solver="lbfgs", alpha=0.2, max_iter=150, random_state=0),
    ),
}


def encoded(
    data: Path, name: str, rows: int | None, count: int = 1
) -> Iterator[tuple[Any, Any, Any, Any]]:
    for split in datasets.splits(data, name, rows, count):
        encoder = peers.encoder().fit(split.x_train)
        yield (
            encoder.transform(split.x_train),
            split.y_train,
            encoder.transform(split.x_test),
            split.y_test,
        )


def agreement(data: Path) -> None:
    """Each learner beside scikit-learn's at equal settings, over every class pair of six sets."""
    splits = [
        s
        for name in ("vehicle", "segment", "satimage", "vowel", "yeast", "seeds")
        for s in encoded(data, name, 1200, 2)
    ]

    def compare(learner: str) -> list[Any]:
        grid, peer = EQUAL_SETTINGS[learner]
        gaps, errors = [], []
        for x, y, x_test, y_test in splits:
            model = pw.Classifier(
                "ovo", learners=[learner], grid={learner: grid}, standardize=False
            ).fit(x, y)
            pairs = zip(
                model.summary_.pairs,
                model.pair_scores(x_test).T,
                OneVsOneClassifier(peer).fit(x, y).estimators_,
                strict=True,
            )
            for pair, scores, theirs in pairs:
                own = np.isin(y_test, [int(pair["first"]), int(pair["second"])])
                second = y_test[own] == int(pair["second"])
                errors.append(
                    [
                        np.mean((scores[own] <= 0) != second),
                        np.mean(theirs.predict(x_test[own]) != second),
                    ]
                )
                if hasattr(theirs, "decision_function"):
                    values = theirs.decision_function(x_test[own])
                    gaps.extend(abs(scores[own] + values) / np.maximum(abs(values), 1))
        spread = [f"{gap:.1e}" for gap in np.quantile(gaps, [0.5, 0.99])] if gaps else ["", ""]
        return [learner, *spread, *(f"{100 * error:.2f}" for error in np.mean(errors, axis=0))]

    table(
        ["learner", "median gap in value", "99th percentile", "pair error %", "scikit-learn's"],
        map(compare, EQUAL_SETTINGS),
    )


def comparison(data: Path) -> None:
    """Every method on the twenty sets: at most 1,200 rows, five folds twice."""
    records = []
    for name in datasets.TWENTY:
        for split in datasets.splits(data, name, 1200, 10):
            result = pw.evaluate(
                split.x_train, split.y_train, compare=True, test=(split.x_test, split.y_test)
            )
            records.append(result.to_frame().assign(set=name))
    scores = pd.concat(records).groupby(["method", "set"])[["accuracy", "log_loss"]].mean()
    errors = 100 * (1 - scores["accuracy"].unstack())

    def row(method: str) -> list[Any]:
        tests = [
            ""
            if method == other
            else f"{wilcoxon(errors.loc[method], errors.loc[other]).pvalue:.2g}"
            for other in ("doao", "odoao svm")
        ]
        return [
            method,
            f"{errors.loc[method].mean():.2f}",
            f"{scores.loc[method]['log_loss'].mean():.3f}",
            *tests,
        ]

    table(
        ["method", "error %", "log loss", "p against doao", "p against odoao svm"],
        map(row, errors.mean(axis=1).sort_values().index),
    )


def svm_speed(data: Path) -> None:
    """A 3 x 3 SVM grid with five folds, then 10,000 predictions, against the faster peer."""

    def rows() -> Iterator[list[Any]]:
        for name, size in [
            ("vehicle", None),
            ("segment", None),
            ("letter", 5000),
            ("satimage", 3000),
            ("optdigits", 3000),
            ("weather", 3000),
        ]:
            x, y, x_test, y_test = next(encoded(data, name, size))
            batch = np.resize(x_test, (10_000, x.shape[1]))
            grid = {"gamma": [g / x.shape[1] for g in (0.25, 1, 4)], "C": [1, 10, 100]}
            for threads in (1, 2):
                daalinit(threads)
                models = [
                    pw.Classifier("ovo", grid={"svm": grid}, standardize=False, n_jobs=threads),
                    GridSearchCV(SVC(), grid, cv=peers.FOLDS, n_jobs=threads),
                    GridSearchCV(IntelSVC(n_jobs=threads), grid, cv=peers.FOLDS),
                ]
                fits = [
                    best_time(models[0].fit, x, y),
                    *(timed(model.fit, x, y)[0] for model in models[1:]),
                ]
                predictions = [
                    min(timed(model.predict, batch)[0] for _ in range(2)) for model in models
                ]
                errors = (
                    f"{100 * np.mean(model.predict(x_test) != y_test):.1f}" for model in models[:2]
                )
                yield [
                    name,
                    threads,
                    *versus(fits[0], min(fits[1:])),
                    *versus(predictions[0], min(predictions[1:])),
                    " / ".join(errors),
                ]

    GridSearchCV(SVC(), {}, n_jobs=2).fit(
        *next(encoded(data, "iris", None))[:2]
    )  # starts joblib's workers
    table(
        [
            "set",
            "threads",
            "search",
            "peer",
            "ratio",
            "predict",
            "peer",
            "ratio",
            "error %, ours / peer",
        ],
        rows(),
    )


def paper_speed(data: Path) -> None:
    """The paper's preset beside the same procedure from scikit-learn parts, on two threads."""

    def measure(name: str) -> list[Any]:
        x, y, x_test, y_test = next(encoded(data, name, None))
        models = [pw.Classifier(preset="paper", n_jobs=2), ComposedOdoao(2)]
        with threadpool_limits(1):
            times = [timed(model.fit, x, y)[0] for model in models]
        return [
            name,
            *versus(*times),
            " / ".join(f"{100 * np.mean(model.predict(x_test) != y_test):.1f}" for model in models),
        ]

    table(
        ["set", "poolwise", "scikit-learn", "ratio", "error %, ours / peer"],
        map(measure, ["iris", "wine", "seeds", "ecoli"]),
    )


if __name__ == "__main__":
    main(agreement, comparison, svm_speed, paper_speed)
