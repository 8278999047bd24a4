"""What every benchmark shares: its arguments, its clock and its tables."""

import argparse
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
Value = TypeVar("Value")


def main(*parts: Callable[[Path], None]) -> None:
    """Run the parts that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(by_name)}")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"  # in the peers' worker processes too
    for name in arguments.parts or by_name:
        print(f"\n### {by_name[name].__doc__}\n", flush=True)
        by_name[name](arguments.data)


def timed(work: Callable[..., Value], *arguments: Any, **options: Any) -> tuple[float, Value]:
    """Return the seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def best_time(
    work: Callable[..., Any], *arguments: Any, budget: float = 0.5, **options: Any
) -> float:
    """Return the least time of as many calls as fit in `budget` seconds.

    The first call may fill caches, so only one of over two seconds stands alone.
    """
    times: list[float] = []
    while sum(times) < (budget if len(times) > 1 else 2):
        times.append(timed(work, *arguments, **options)[0])
    return min(times)


def command(*words: Any) -> tuple[float, float]:
    """Run the native program, and return its seconds and its peak megabytes."""
    line = ["/usr/bin/time", "-f", "%M", str(BIN / "poolwise"), *map(str, words)]
    seconds, done = timed(
        subprocess.run, line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def duration(seconds: float) -> str:
    """Format a time in its natural unit."""
    for unit, size in [("s", 1.0), ("ms", 1e-3)]:
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}" if seconds < 1000 * size else f"{seconds:.0f} s"
    return f"{seconds * 1e6:.3g} µs"


def versus(ours: float, theirs: float) -> list[str]:
    """Format two times and their ratio."""
    return [duration(ours), duration(theirs), f"{theirs / ours:.1f}x"]


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
