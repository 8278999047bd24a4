"""Table 2 of the MMDSEL paper: how often a batch's own pair of labels ranks first."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

import datasets
import poolwise as pw
from harness import main, table

LABELS = {
    "mnist": 10, "abalone": 14, "ecoli": 5, "glass": 5, "letter": 26,
    "vowel_context": 10, "krkopt": 18, "led7": 10, "mfeat": 10, "pendigits": 10,
}  # fmt: skip
LEAST_TASKS = 1000


def load(data: Path, name: str) -> tuple[Any, Any]:
    frame = datasets.read(data, name)
    if name == "led7":
        frame = frame[:1000]
    frame = frame[
        frame["label"].isin(frame["label"].value_counts(sort=False).nlargest(LABELS[name]).index)
    ]
    x = datasets.features(frame).apply(
        lambda c: c if c.dtype.kind in "if" else c.factorize(sort=True)[0]
    )
    return x.to_numpy(float), frame["label"].factorize(sort=True)[0]


def tasks(y: Any, seed: int) -> Iterator[tuple[str, Any, Any, int]]:
    """Yield each pair's name, training rows, test rows and first label, for one permutation."""
    order = np.random.default_rng(seed).permutation(len(y))
    train, test = np.split(order, [len(y) * 5 // 6])
    for pair in combinations(np.unique(y), 2):
        yield (
            str(pair),
            train[np.isin(y[train], pair)][:1000],
            test[np.isin(y[test], pair)][:200],
            pair[0],
        )


def share_right(x: Any, y: Any, settings: dict[str, Any], svm: str | None = None) -> float:
    credit: list[float] = []
    while len(credit) < LEAST_TASKS:
        pool, pairs = pw.Pool(**settings, random_state=len(credit)), list(tasks(y, len(credit)))
        # LIBSVM's defaults, as the paper tunes nothing.
        grid = {"C": [1], "gamma": [1 / x.shape[1]]} if svm == "svm" else {"C": [1]}
        model = svm and pw.Classifier("ovo", learners=[svm], grid={svm: grid}, folds=2)
        for name, train, _, first in pairs:
            pool.add(name, x[train], y[train] == first, model=model)
        for name, _, test, first in pairs:
            if len(test) == 0:
                continue
            if svm is None:
                credit.append(pool.rank(x[test]).names[0] == name)
                continue
            ranking = pool.rank(x[test], y[test] == first, score="accuracy")
            leaders = np.array(ranking.names)[ranking.accuracy == ranking.accuracy[0]]
            credit.append((name in leaders) / len(leaders))
    return 100 * float(np.mean(credit))


def report(data: Path, columns: dict[str, tuple[dict[str, Any], str | None]]) -> None:
    def rows() -> Iterator[list[Any]]:
        scores = []
        for name in LABELS:
            x, y = load(data, name)
            scores.append([share_right(x, y, *column) for column in columns.values()])
            yield [name, *(f"{score:.1f}" for score in scores[-1])]
        yield ["mean", *(f"{score:.1f}" for score in np.mean(scores, axis=0))]

    table(["% right", *columns], rows())


def mmdsel(data: Path) -> None:
    """Ranking by MMD, with a fifth of the training rows stored."""
    report(data, {
        "paper preset": ({"preset": "paper"}, None),
        "paper preset, linear": ({"preset": "paper", "kernel": "linear"}, None),
        "defaults": ({"fingerprint_size": 0.2}, None),
    })  # fmt: skip


def traditional(data: Path) -> None:
    """Ranking by each pair's SVM on the labelled batch. Ties share the credit."""
    cheap = {"preset": "paper", "kernel": "linear", "fingerprint_size": 1}
    report(data, {"Gaussian SVM": (cheap, "svm"), "linear SVM": (cheap, "linear_svm")})


if __name__ == "__main__":
    main(mmdsel, traditional)
