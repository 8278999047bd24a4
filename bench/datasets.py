"""The benchmark data sets, and the splits that poolwise and its peers share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

TWENTY = [
    "glass", "ecoli", "vehicle", "balance", "car", "vowel", "segment", "movement_libras",
    "yeast", "satimage", "annealing", "dermatology", "seeds", "page_blocks", "led7",
    "pendigits", "optdigits", "landcover", "abalone", "krkopt",
]  # fmt: skip
# No default was chosen on these.
OTHERS = [
    "iris", "wine", "zoo", "letter", "shuttle", "mfeat", "mnist", "vowel_context", "gas_drift",
    "wisdm", "handwritten_qg", "keystroke", "elec2", "weather", "outdoor", "insects_2013",
    "office_caltech_surf",
]  # fmt: skip
LEAST_CLASS_ROWS = 9


@dataclass(frozen=True)
class Split:
    """One training part and its test part. Labels are 0, 1, 2 and so on."""

    key: str
    x_train: pd.DataFrame
    y_train: NDArray[np.int64]
    x_test: pd.DataFrame
    y_test: NDArray[np.int64]


def read(folder: Path, name: str) -> pd.DataFrame:
    """Read a set as it is stored: features, `label`, and for some sets `domain`."""
    (path,) = folder.glob(f"*/{name}.csv.gz")
    frame = pd.read_csv(
        path, na_values="?", keep_default_na=False, dtype={"label": str, "domain": str}
    )
    return frame.dropna(axis="columns", how="all")


def features(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the label and the domain."""
    return frame.drop(columns=["label", "domain"], errors="ignore")


def splits(folder: Path, name: str, most_rows: int | None, count: int) -> Iterator[Split]:
    """Yield the first `count` splits of five stratified folds done twice."""
    frame = read(folder, name)
    if most_rows is not None and len(frame) > most_rows:
        frame = frame.sample(most_rows, random_state=0)
    frame = frame[frame.groupby("label")["label"].transform("size") >= LEAST_CLASS_ROWS]
    x, y = features(frame), np.unique(frame["label"], return_inverse=True)[1]
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(x, y)
    for index, (train, test) in zip(range(count), folds, strict=False):
        key = f"{name}-{len(frame)}-{index}"
        yield Split(key, x.iloc[train], y[train], x.iloc[test], y[test])


def simulated(rows: int, columns: int, classes: int, test_rows: int) -> Split:
    """Make overlapping Gaussian clusters, with half of the columns redundant or noise."""
    x, y = make_classification(
        rows + test_rows, columns, n_informative=columns // 2, n_redundant=columns // 5,
        n_classes=classes, n_clusters_per_class=3, random_state=0,
    )  # fmt: skip
    frame = pd.DataFrame(x).add_prefix("x")
    key = f"simulated-{rows}x{columns}-{classes}"
    return Split(key, frame[:rows], y[:rows], frame[rows:], y[rows:])


@dataclass(frozen=True)
class Shape:
    """Simulated history from shifted domains, one after another, and a batch from the first."""

    rows: int
    columns: int
    classes: int = 2
    word_columns: int = 0
    domains: int = 1
    batch_rows: int = 1000

    def times_ten(self, size: str) -> "Shape":
        sizes = {size, "rows"} if size == "domains" else {size}
        return replace(self, **{name: 10 * getattr(self, name) for name in sizes})

    def describe(self, grows: str) -> str:
        """Name the sizes, with the one that `grows` in bold."""
        sizes = {
            "domains": f"{self.domains:,} models" if self.domains > 1 else "",
            "rows": f"{self.rows // self.domains:,} x {self.columns:,}",
            "word_columns": f"{self.word_columns} of text" if self.word_columns else "",
            "classes": f"{self.classes} classes",
            "batch_rows": f"batch of {self.batch_rows:,}" if grows != "rows" else "",
        }
        sizes[grows] = f"**{sizes[grows]}**"
        return ", ".join(filter(None, sizes.values()))

    def _draw(self, domains: NDArray[np.int64], seed: int) -> pd.DataFrame:
        world, rng = np.random.default_rng(0), np.random.default_rng(seed)
        centers = world.normal(size=(3 * self.classes, self.columns))
        shifts = world.normal(size=(self.domains, self.columns))
        clusters = rng.permutation(len(domains)) % len(centers)
        x = rng.normal(size=(len(domains), self.columns)) + centers[clusters] + shifts[domains]
        frame = pd.DataFrame(x).add_prefix("x")
        words = np.array(["low", "fair", "good", "high", "very high"])
        for name in frame.columns[: self.word_columns]:
            frame[name] = words[np.digitize(frame[name], [-1.5, -0.5, 0.5, 1.5])]
        return frame.assign(label=clusters % self.classes, domain=domains)

    def history(self) -> pd.DataFrame:
        return self._draw(np.arange(self.rows) * self.domains // self.rows, seed=1)

    def batch(self) -> pd.DataFrame:
        return features(self._draw(np.zeros(self.batch_rows, int), seed=2))


def score(split: Split, probabilities: NDArray[np.float64]) -> tuple[float, float]:
    """Return the error in percent, and the log loss."""
    right = probabilities[np.arange(len(split.y_test)), split.y_test]
    error = 100 * np.mean(probabilities.argmax(axis=1) != split.y_test)
    return float(error), float(-np.log(np.maximum(right, 1e-15)).mean())


def business_splits(folder: Path, name: str, count: int = 5) -> Iterator[Split]:
    """Yield stratified splits of at most 10,000 rows, of which 60% or 4,000 are for training."""
    frame = read(folder, name)
    for seed in range(count):
        rows = frame.sample(min(len(frame), 10_000), random_state=seed)
        x, y = features(rows), np.unique(rows["label"], return_inverse=True)[1]
        train, test = train_test_split(
            np.arange(len(y)), train_size=min(4000, len(y) * 3 // 5), stratify=y, random_state=seed
        )
        yield Split(f"{name}-business-{seed}", x.iloc[train], y[train], x.iloc[test], y[test])
