"""Scoring every model of a pool, beside tuned NumPy."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import datasets
import poolwise as pw
from harness import BIN, best_time, command, duration, main, table, versus
from numpy_scan import NumpyScan


def one_width(_: Path) -> None:
    """200 fingerprints of 256 rows, a batch of 1,002, one width, precision guard on."""
    peak, target = subprocess.check_output(BIN / "fma_peak", text=True).split()
    print(f"One core's measured peak: {float(peak):.0f} GFLOP/s ({target}).\n")

    def rows() -> Iterator[list[Any]]:
        rng = np.random.default_rng(0)
        for d in (4, 16, 128, 784):
            stored = [rng.normal(0.01 * i / 20, size=(256, d)) for i in range(200)]
            batch, gamma = rng.normal(size=(1002, d)), 1 / (2 * d)
            pool = pw.Pool(
                kernel=pw.Gaussian(gamma), scale="none", fingerprint_size=256, size_correction=False
            )
            for i, own in enumerate(stored):
                pool.add(f"{i:03}", own)
            peer = NumpyScan(stored, gamma, three_widths=False)
            np.testing.assert_allclose(
                pool.rank(batch).mmd2, np.sort(peer.scores(batch)), atol=1e-5
            )
            times = {}
            for pool.n_jobs in (1, 2):
                ours = times[pool.n_jobs] = best_time(pool.rank, batch, budget=1.5)
                share = 2 * d * 200 * 256 * 1002 / ours / 1e9 / float(peak) / pool.n_jobs
                yield [
                    d,
                    pool.n_jobs,
                    *versus(ours, peer.best_time(batch, pool.n_jobs)),
                    f"{share:.0%}",
                    f"{times[1] / ours:.2f}x",
                ]

    table(["d", "threads", "poolwise", "NumPy", "ratio", "of peak", "over one thread"], rows())


def real_pool(data: Path, name: str) -> tuple[pw.Pool, NumpyScan, Any]:
    """Make a default pool of a set's domains, or of 30 blocks, and a baseline of equal sizes."""
    frame = datasets.read(data, name)
    x = datasets.features(frame).select_dtypes("number")
    x = ((x - x.mean()) / x.std()).fillna(0).to_numpy()
    domains = frame["domain"] if "domain" in frame else pd.Series(np.arange(len(x)) * 30 // len(x))
    pool = pw.Pool()
    pool.add_by(domains, x, frame["label"], model=None)
    rng = np.random.default_rng(0)
    sizes = {member["name"]: member["fingerprint_rows"] for member in pool.info().models}
    stored = [rng.permutation(x[domains.astype(str) == key])[:size] for key, size in sizes.items()]
    return pool, NumpyScan(stored, 1 / (2 * x.shape[1]), three_widths=True), rng.permutation(x)


def defaults(data: Path) -> None:
    """The default kernel and fingerprints on real data."""

    def rows() -> Iterator[list[Any]]:
        for name in [
            "weather",
            "elec2",
            "shuttle",
            "keystroke",
            "letter",
            "wisdm",
            "handwritten_qg",
            "gas_drift",
            "office_caltech_surf",
        ]:
            pool, peer, x = real_pool(data, name)
            row = [name, x.shape[1], len(pool)]
            for size in (20, 1000):
                for pool.n_jobs in (1, 2):
                    ours = best_time(pool.rank, x[:size], budget=0.2)
                    row.append(
                        f"{duration(ours)}, {peer.best_time(x[:size], pool.n_jobs) / ours:.1f}x"
                    )
            yield row

    table(
        [
            "set",
            "d",
            "models",
            "20 rows, 1 thread",
            "2 threads",
            "1,000 rows, 1 thread",
            "2 threads",
        ],
        rows(),
    )


def memory(_: Path) -> None:
    """`poolwise mmd` on two CSV files of 79 columns."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("a.csv", "b.csv")]

        def measure(size: int) -> list[Any]:
            for path in paths:
                np.savetxt(path, rng.normal(size=(size, 79)), "%.6g", ",")
            seconds, megabytes = command("mmd", *paths)
            return [size, duration(seconds), f"{megabytes:.0f} MB"]

        table(["rows on each side", "time", "peak memory"], map(measure, (5_000, 50_000)))


if __name__ == "__main__":
    main(one_width, defaults, memory)
