"""The fast preset beside the defaults of LightGBM and XGBoost, each called on a pandas frame."""

import multiprocessing
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from xgboost import XGBClassifier

import datasets
import poolwise as pw
from datasets import Split, score
from harness import best_time, duration, main, table, timed

# The booster's settings were chosen on these, and on one generated table that is not used here.
TUNED = [
    "adult", "bird_strikes", "credit_g", "hotel_bookings", "elec2", "defects_nasa",
    "handwritten_qg", "rain_australia", "weather", "car", "optdigits", "satimage", "yeast",
    "covertype_areas", "emg_myo", "outdoor", "rodents_years", "letter", "krkopt", "wisdm",
    "page_blocks",
]  # fmt: skip
UNSEEN = [
    "building_complaints", "resumes", "bank_months", "defects_promise", "landmine",
    "occupancy_days", "segment", "shuttle", "bearing_loads", "gas_drift", "insects_2013",
    "keystroke", "office_caltech_surf", "abalone", "led7", "mfeat", "mnist", "pendigits",
]  # fmt: skip
# Each generated table has these rows, columns and classes.
GENERATED = [(100_000, 30, 2), (1_000_000, 30, 2), (100_000, 30, 5), (1_000_000, 30, 5)]
LIBRARIES: dict[str, Callable[[int], Any]] = {
    "poolwise": lambda threads: pw.Classifier(preset="fast", n_jobs=threads, progress=False),
    "LightGBM": lambda threads: LGBMClassifier(n_jobs=threads, verbose=-1),
    "XGBoost": lambda threads: XGBClassifier(n_jobs=threads, enable_categorical=True),
}
THREADS = sorted({1, len(os.sched_getaffinity(0))})
BATCH_ROWS = 20_000


def with_categories(split: Split) -> Split:
    """Declare text as categories and drop dates, as the peers need."""
    both = pd.concat([split.x_train, split.x_test])
    for name, column in both.select_dtypes(object).items():
        both[name] = column.astype("category")
        if re.match(r"\d{4}-\d\d-\d\d", str(column.dropna().iloc[0])):
            del both[name]
    both.columns = [f"x{i}" for i in range(both.shape[1])]
    rows = len(split.x_train)
    return replace(split, x_train=both[:rows].copy(), x_test=both[rows:].copy())


def measure(split: Split, threads: int) -> NDArray[np.float64]:
    """Return, for each library, its log loss and its seconds to fit, for a batch and for a row."""
    batch = split.x_test.sample(BATCH_ROWS, replace=True, random_state=0)
    figures = []
    for make in LIBRARIES.values():
        fit, model = timed(make(threads).fit, split.x_train, split.y_train)
        loss = score(split, model.predict_proba(split.x_test))[1]
        predict = [best_time(model.predict_proba, x, budget=0.02) for x in (batch, batch[:1])]
        figures.append([loss, fit, *predict])
    return np.array(figures)


def compare(tables: Sequence[tuple[str, Sequence[Split]]]) -> None:
    """Print poolwise's figures as shares of the peers', at each number of threads."""

    def rows(threads: int) -> Iterator[list[Any]]:
        measure(datasets.simulated(1000, 10, 2, 100), threads)  # This starts the threads.
        shares = []
        for name, splits in tables:
            ours, *peers = np.mean([measure(split, threads) for split in splits], axis=0)
            shares.append((ours / np.array(peers)).T.ravel())
            shape = "{:,} x {}".format(*splits[0].x_train.shape)
            yield [name, shape, splits[0].y_train.max() + 1, duration(ours[1]), *cells(shares[-1])]
        yield ["geometric mean", "", "", "", *cells(np.exp(np.log(shares).mean(axis=0)))]
        yield ["worst", "", "", "", *cells(np.max(shares, axis=0))]

    def cells(shares: NDArray[np.float64]) -> list[str]:
        return [f"{first:.3f} / {second:.3f}" for first, second in shares.reshape(-1, 2)]

    for threads in THREADS:
        print(f"Threads: {threads}. Each pair is a share of LightGBM's figure and of XGBoost's.\n")
        header = ["table", "shape", "classes", "our fit", "log loss", "fit", "batch", "one row"]
        table(header, rows(threads))


def real(data: Path, names: Sequence[str]) -> None:
    """Compare on two of five folds of each table."""
    compare([(n, list(map(with_categories, datasets.splits(data, n, None, 2)))) for n in names])


def tuned(data: Path) -> None:
    """Real tables on which the booster's settings were chosen."""
    real(data, TUNED)


def unseen(data: Path) -> None:
    """Real tables on which no setting of the booster was chosen."""
    real(data, UNSEEN)


def generated(_: Path) -> None:
    """Generated tables of 100,000 and 1,000,000 rows."""
    compare([("generated", [datasets.simulated(*shape, 50_000)]) for shape in GENERATED])


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def _fit_memory(library: str, shape: tuple[int, int, int]) -> float:
    split = datasets.simulated(*shape, 1)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the process's peak.
    before = _megabytes("VmRSS")
    LIBRARIES[library](THREADS[-1]).fit(split.x_train, split.y_train)
    return _megabytes("VmHWM") - before


def memory(_: Path) -> None:
    """Peak megabytes that a fit adds to a new process, on generated tables."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as worker:
        table(
            ["rows, columns, classes", *LIBRARIES],
            (
                [shape, *(round(worker.submit(_fit_memory, n, shape).result()) for n in LIBRARIES)]
                for shape in GENERATED
            ),
        )


if __name__ == "__main__":
    main(tuned, unseen, generated, memory)
