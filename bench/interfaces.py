"""What the interfaces add: call overhead, frames, threads, cold starts and Dask."""

import os
import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
from distributed import Client, LocalCluster

import datasets
import poolwise as pw
import poolwise.dask
from harness import best_time, command, duration, main, table, timed, versus


def python(data: Path) -> None:
    """Calls from Python, on 16 columns of letter."""
    frame = datasets.read(data, "letter")[:6000]
    x, y = datasets.features(frame).astype(float), frame["label"]
    lightest = pw.Classifier("ovo", learners=["lda"]).fit(x, y == "A")
    model, pool = pw.Classifier().fit(x[:1000], y[:1000]), pw.Pool(n_jobs=1)
    pool.add_by(np.arange(len(x)) // 200, x, y, model=None)

    def measure(name: str, rows: Any) -> list[Any]:
        calls = [
            (lightest.predict_proba, 1),
            (model.predict_proba, 1),
            (model.predict_proba, 5000),
            (pool.rank, 1000),
        ]
        return [name, *(duration(best_time(call, rows[:size], budget=0.2)) for call, size in calls)]

    forms = {"NumPy": np.ascontiguousarray(x), "pandas": x, "Polars": pl.from_pandas(x)}
    table(
        [
            "input",
            "1 row, a single hyperplane",
            "1 row, auto",
            "5,000 rows, auto",
            "rank 1,000 rows",
        ],
        map(measure, forms, forms.values()),
    )

    def rank_often(threads: int) -> None:
        with ThreadPoolExecutor(threads) as workers:
            list(workers.map(pool.rank, [forms["NumPy"][:2000]] * 100))

    gain = best_time(rank_often, 1) / best_time(rank_often, 2)
    print(f"Two Python threads ranking one pool: {gain:.2f}x one.")
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.perf_counter()
    try:
        pw.Classifier().fit(
            np.random.default_rng(0).normal(size=(100_000, 50)), np.arange(100_000) % 10
        )
    except KeyboardInterrupt:
        print(f"Ctrl-C during training raises after {duration(time.perf_counter() - start - 1)}.")


def cold(data: Path) -> None:
    """Whole runs of the native program on gas_drift, with a batch of 100 rows."""
    path = data / "shift" / "gas_drift.csv.gz"
    with tempfile.TemporaryDirectory() as folder:
        pool, batch = Path(folder, "pool"), Path(folder, "batch.csv")
        datasets.features(datasets.read(data, "gas_drift"))[:100].to_csv(batch, index=False)
        runs = {
            "pool add --by": ["pool", "add", pool, path, "--target", "label", "--by", "domain"],
            "the first rank": ["rank", pool, batch],
            "rank": ["rank", pool, batch],
            "predict": ["predict", pool, batch],
        }
        measured = ((name, *command(*words)) for name, words in runs.items())
        table(
            ["command", "time", "peak memory"],
            ([name, duration(seconds), f"{size:.0f} MB"] for name, seconds, size in measured),
        )


def dask_workers(data: Path) -> None:
    """Training 16 members on satimage, on Dask worker processes of one thread each."""
    frame = datasets.read(data, "satimage")
    rows = pd.concat(frame.sample(2000, random_state=i).assign(site=i) for i in range(16))

    def seconds(workers: int) -> float:
        options = {
            "n_workers": workers,
            "threads_per_worker": 1,
            "host": "127.0.0.1",
            "dashboard_address": None,
        }
        with LocalCluster(**options) as cluster, Client(cluster) as client:
            client.run(pw.Pool)  # the imports are not timed
            spread = dd.from_pandas(rows.reset_index(drop=True), npartitions=4)
            return timed(poolwise.dask.add_by, pw.Pool(), spread, by="site", target="label")[0]

    table(["two workers", "one worker", "ratio"], [versus(seconds(2), seconds(1))])


if __name__ == "__main__":
    main(python, cold, dask_workers)
