"""Every job through C++, Python and the command line, on simulated tables of awkward shapes."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import poolwise as pw
import sweep_jobs as jobs
from datasets import Shape
from harness import BIN, best_time, command, duration, main, table

# A title, a job, its input, and the size of it that grows tenfold.
Line = tuple[str, Callable[[Shape, Path], jobs.Job], Shape, str]

TINY = Shape(50, 7)
WIDE = Shape(60, 5001, classes=3)
TALL = Shape(5000, 3)
WORDS = Shape(1000, 21, classes=4, word_columns=18)
CLASSES = Shape(1000, 37, classes=100)
SITES = Shape(900, 13, classes=4, domains=3)
CROWD = Shape(10_000, 13, classes=4, domains=100)
# The best first. A machine with AVX-512 runs the C++ calls with and without it.
TARGETS = ["AVX3", "AVX2"] if pw.instruction_set() == "AVX3" else [pw.instruction_set()]


def native(job: jobs.Job, target: str) -> float:
    words = [BIN / "native", *job.native]
    return float(subprocess.check_output(words, env=os.environ | {"POOLWISE_SIMD": target}))


def peer_time(call: Callable[[], Any]) -> float:
    """Try a quick peer with BLAS on one thread too, which suits small products."""
    seconds = best_time(call)
    with threadpool_limits(1):
        return min(seconds, best_time(call)) if seconds < 1 else seconds


def measure(title: str, make: Callable[[Shape, Path], jobs.Job], shape: Shape, grows: str) -> Any:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        job = make(shape, Path(folder))
        calls = [native(job, target) for target in TARGETS]
        python = best_time(job.python)
        seconds, megabytes = command(*job.words)
        peer = min(map(peer_time, job.peers()))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        larger = command(*make(shape.times_ten(grows), Path(folder)).words)
    return [
        title,
        shape.describe(grows),
        *map(duration, [*calls, python, peer]),
        f"{peer / python:.1f}x",
        f"{duration(seconds)}, {megabytes:.0f} MB",
        f"{duration(larger[0])}, {larger[1]:.0f} MB",
    ]


def run(*lines: Line) -> None:
    native_titles = (f"C++, {target.replace('AVX3', 'AVX-512')}" for target in TARGETS)
    table(
        ["job", "input", *native_titles, "Python", "peer", "ratio", "command", "at ten times"],
        (measure(*line) for line in lines),
    )


def reading(_: Path) -> None:
    """Reading CSV, beside the fastest of pandas, PyArrow and Polars."""
    run(
        ("read", jobs.read, TINY, "rows"),
        ("read", jobs.read, replace(TALL, rows=300_000), "rows"),
        ("read", jobs.read, replace(CLASSES, rows=100_000), "rows"),
        ("read", jobs.read, replace(WORDS, rows=100_000), "rows"),
        ("read", jobs.read, WIDE, "rows"),
    )


def training(_: Path) -> None:
    """Training, beside the stack."""
    run(
        *(("train", jobs.train, shape, "rows") for shape in (TINY, WIDE, TALL, WORDS, CLASSES)),
        ("evaluate", jobs.evaluate, Shape(300, 13, classes=4), "rows"),
        ("pool add", jobs.add, SITES, "rows"),
        ("backtest", jobs.backtest, SITES, "rows"),
    )


def predicting(_: Path) -> None:
    """Predicting, beside the stack. For a pool, the peer is the NumPy scan and then one stack."""
    run(
        *(("predict", jobs.predict, shape, "batch_rows") for shape in (TINY, WIDE, WORDS, CLASSES)),
        ("predict", jobs.predict, replace(WORDS, batch_rows=1), "batch_rows"),
        ("predict, pool", jobs.blend, replace(SITES, batch_rows=1), "batch_rows"),
        ("predict, pool", jobs.blend, SITES, "batch_rows"),
        ("predict, pool", jobs.blend, replace(CROWD, batch_rows=100), "batch_rows"),
    )


def distances(_: Path) -> None:
    """Fingerprints, ranking and MMD, beside NumPy; for the other kernels, scikit-learn."""
    top = partial(jobs.rank, top=5)
    run(
        ("fingerprints", jobs.fingerprint, replace(SITES, rows=15_000), "rows"),
        ("fingerprints", jobs.fingerprint, replace(CLASSES, rows=5000), "rows"),
        ("rank", jobs.rank, replace(SITES, batch_rows=1), "batch_rows"),
        ("rank", jobs.rank, SITES, "batch_rows"),
        ("rank", jobs.rank, replace(CROWD, columns=3), "batch_rows"),
        ("rank", jobs.rank, replace(WORDS, rows=3000, domains=30), "batch_rows"),
        ("rank", jobs.rank, replace(SITES, columns=1001), "batch_rows"),
        *(
            (f"rank, {kernel}", partial(jobs.rank, kernel=kernel), CROWD, "batch_rows")
            for kernel in ("laplacian", "polynomial")
        ),
        ("top 5", top, Shape(1_000_000, 7, classes=4, domains=10_000), "domains"),
        ("mmd", jobs.mmd, replace(TINY, batch_rows=50), "batch_rows"),
        ("mmd", jobs.mmd, Shape(3000, 37, batch_rows=3000), "batch_rows"),
        ("mmd --test", partial(jobs.mmd, test=True), Shape(1000, 13), "batch_rows"),
    )


def streams(_: Path) -> None:
    """Streams, beside River's forest; for routing, beside NumPy with all the rows in hand."""
    run(
        ("stream, route", partial(jobs.stream, route_only=True), CROWD, "batch_rows"),
        ("stream", jobs.stream, SITES, "batch_rows"),
        ("stream, learn", jobs.learn, replace(SITES, rows=3000), "rows"),
    )


if __name__ == "__main__":
    main(reading, training, predicting, distances, streams)
