"""Reading a numeric CSV file, beside pandas and PyArrow."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

import poolwise as pw
from harness import command, duration, main, table, timed


def csv(_: Path) -> None:
    """50 columns of six-digit numbers, into a data frame or an Arrow table."""
    block = io.BytesIO()
    np.savetxt(block, np.random.default_rng(0).normal(size=(21_830, 50)), "%.6g", ",")
    header = ",".join(f"x{i}" for i in range(50)).encode() + b"\n"

    def rows(path: Path) -> Iterator[list[Any]]:
        for copies in (10, 100):
            path.write_bytes(header + block.getvalue() * copies)
            times = []
            for threads in (1, 2):
                pyarrow.set_cpu_count(threads)
                options = pyarrow.csv.ReadOptions(use_threads=threads > 1)
                times += [
                    timed(pw.read_table, path, n_jobs=threads)[0],
                    timed(pyarrow.csv.read_csv, path, options)[0],
                ]
            times.append(timed(pd.read_csv, path)[0])
            yield [
                f"{path.stat().st_size / 1e6:.0f} MB",
                *map(duration, times),
                f"{command('inspect', path)[1]:.0f} MB",
            ]

    with tempfile.TemporaryDirectory() as folder:
        table(
            ["file", "1 thread", "PyArrow", "2 threads", "PyArrow", "pandas", "our peak memory"],
            rows(Path(folder, "rows.csv")),
        )


if __name__ == "__main__":
    main(csv)
