"""Each job of the sweep, set up for the three interfaces and for its peer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
from sklearn.model_selection import StratifiedKFold

import numpy_peers
import peers
import poolwise as pw
from datasets import Shape, features
from numpy_scan import NumpyScan


@dataclass(frozen=True)
class Job:
    """One task. `peers` is called only when they are to be timed, as fitting them takes long."""

    native: Sequence[Any]
    python: Callable[[], Any]
    words: Sequence[Any]
    peers: Callable[[], Sequence[Callable[[], Any]]]


def save(frame: pd.DataFrame, path: Path) -> Path:
    pl.from_pandas(frame).write_csv(path, float_precision=5)
    return path


def read(shape: Shape, folder: Path) -> Job:
    path = save(shape.history(), folder / "rows.csv")
    readers = [partial(own.read_csv, path) for own in (pd, pl, pyarrow.csv)]
    return Job(["read", path], partial(pw.read_table, path), ["inspect", path], lambda: readers)


def stack_of(rows: pd.DataFrame) -> peers.Stack:
    return peers.Stack(2).fit(features(rows), rows["label"])


def labelled(
    job: str, words: Sequence[Any], python: Callable[..., Any], peer: Callable[..., Any]
) -> Callable[[Shape, Path], Job]:
    """Make a job on labelled history. `python` takes its features, labels and domains."""

    def make(shape: Shape, folder: Path) -> Job:
        rows = shape.history()
        path = save(rows, folder / "rows.csv")
        return Job(
            [job, path],
            partial(python, features(rows), rows["label"], rows["domain"]),
            [*(path if word == "ROWS" else word for word in words), "--target", "label"],
            lambda: [partial(peer, rows)],
        )

    return make


def cross_validate_stack(rows: pd.DataFrame) -> None:
    for train, test in StratifiedKFold(5).split(rows, rows["label"]):
        stack_of(rows.iloc[train]).predict_proba(features(rows.iloc[test]))


def stack_each(rows: pd.DataFrame) -> list[peers.Stack]:
    return [stack_of(own) for _, own in [*rows.groupby("domain"), ("all", rows)]]


def backtest_stacks(rows: pd.DataFrame) -> None:
    train = rows.groupby("domain").sample(frac=0.7, random_state=0)
    for stack in stack_each(train):
        stack.predict_proba(features(rows.drop(train.index)))


def herd_each(rows: pd.DataFrame) -> None:
    for _, own in rows.groupby("domain"):
        numpy_peers.herd(features(own).to_numpy(), own["label"].to_numpy())


def learn_forest(rows: pd.DataFrame) -> None:
    known = np.full(len(rows), True)
    peers.river_forest(features(rows).to_numpy(), rows["label"].to_numpy(), known, 0)


train = labelled(
    "train",
    ["train", "ROWS", "--ignore", "domain", "-o", "model"],
    lambda x, y, _: pw.Classifier().fit(x, y),
    stack_of,
)
evaluate = labelled(
    "evaluate",
    ["evaluate", "ROWS", "--ignore", "domain"],
    lambda x, y, _: pw.evaluate(x, y),
    cross_validate_stack,
)
add = labelled(
    "add",
    ["pool", "add", "pool", "ROWS", "--by", "domain", "--replace"],
    lambda x, y, by: pw.Pool().add_by(by, x, y),
    stack_each,
)
fingerprint = labelled(
    "fingerprint",
    ["pool", "add", "pool", "ROWS", "--by", "domain", "--replace", "--no-model"],
    lambda x, y, by: pw.Pool().add_by(by, x, y, model=None),
    herd_each,
)
backtest = labelled(
    "backtest", ["backtest", "ROWS", "--by", "domain"], pw.backtest, backtest_stacks
)
learn = labelled(
    "learn",
    ["stream", "pool", "ROWS", "--ignore", "domain", "--learn"],
    lambda x, y, _: pw.Stream().process(x, y),
    learn_forest,
)


def predict(shape: Shape, folder: Path) -> Job:
    rows, batch, file = shape.history(), shape.batch(), folder / "model"
    model = pw.Classifier().fit(features(rows), rows["label"])
    model.save(file)
    path = save(batch, folder / "batch.csv")
    return Job(
        ["predict", path, file],
        partial(model.predict, batch),
        ["predict", file, path],
        lambda: [partial(stack_of(rows).predict_proba, batch)],
    )


def pooled(shape: Shape, folder: Path, model: str | None, **settings: Any) -> pw.Pool:
    rows, pool = shape.history(), pw.Pool(folder / "pool", **settings)
    pool.add_by(rows["domain"], features(rows), rows["label"], model=model)
    pool.index()
    return pool


def encoded(shape: Shape) -> tuple[list[Any], Any]:
    """Return 100 rows of each domain and the batch as numbers, which the peers get for free."""
    rows = shape.history()
    encoder = peers.encoder().fit(features(rows))
    stored = encoder.transform(features(rows))
    places = rows.groupby("domain").indices.values()
    return [stored[own[:100]] for own in places], encoder.transform(shape.batch())


def scans(shape: Shape, kernel: str = "gaussian") -> list[Callable[[], Any]]:
    stored, batch = encoded(shape)
    if kernel != "gaussian":
        return [numpy_peers.pairwise_scan(stored, batch, kernel)]
    scan = NumpyScan(stored, 1 / (2 * batch.shape[1]), three_widths=True)
    return [partial(scan.scores, batch, split) for split in (False, True)]


def rank(shape: Shape, folder: Path, kernel: str = "gaussian", top: int | None = None) -> Job:
    pool, batch = pooled(shape, folder, None, kernel=kernel), shape.batch()
    path = save(batch, folder / "batch.csv")
    return Job(
        ["top" if top else "rank", path, pool.path],
        partial(pool.rank, batch if shape.word_columns else batch.to_numpy(), top=top),
        ["rank", pool.path, path, *(["--top", top] if top else [])],
        partial(scans, shape, kernel),
    )


def blend(shape: Shape, folder: Path) -> Job:
    pool, batch = pooled(shape, folder, "train"), shape.batch()
    path = save(batch, folder / "batch.csv")

    def scan_and_run_one() -> list[Callable[[], Any]]:
        stack = stack_of(shape.history().query("domain == 0"))
        return [lambda scan=scan: (scan(), stack.predict_proba(batch)) for scan in scans(shape)]

    return Job(
        ["predict", path, pool.path],
        partial(pool.predict, batch),
        ["predict", pool.path, path],
        scan_and_run_one,
    )


def stream(shape: Shape, folder: Path, route_only: bool = False) -> Job:
    pool, batch = pooled(shape, folder, None if route_only else "train"), shape.batch()
    path = save(batch, folder / "batch.csv")

    def rivals() -> list[Callable[[], Any]]:
        if route_only:
            return [partial(numpy_peers.route, *encoded(shape))]
        rows = shape.history()
        return [peers.river_predictor(features(rows), rows["label"], batch)]

    return Job(
        ["route" if route_only else "stream", path, pool.path],
        lambda: pw.Stream(pool, route_only=route_only).process(batch),
        ["stream", pool.path, path, *(["--route-only"] if route_only else [])],
        rivals,
    )


def mmd(shape: Shape, folder: Path, test: bool = False) -> Job:
    a, b = features(shape.history()), shape.batch()
    paths = save(a, folder / "a.csv"), save(b, folder / "b.csv")
    arrays = a.to_numpy(), b.to_numpy()
    peer = numpy_peers.permutation_test if test else numpy_peers.mmd2
    return Job(
        ["test" if test else "mmd", *paths],
        partial(pw.mmd_test if test else pw.mmd2, *arrays),
        ["mmd", *paths, *(["--test"] if test else [])],
        lambda: [partial(peer, *arrays)],
    )
