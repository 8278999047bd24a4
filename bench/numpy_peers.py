"""The other distance jobs as a careful NumPy user would write them: in float32, on BLAS."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics import pairwise_kernels

BLOCK = 256


def standardized(*samples: Any) -> list[Any]:
    """Scale the samples together, so that the median squared distance is 1."""
    rows = np.concatenate(samples)
    mean, deviation = rows.mean(axis=0), rows.std(axis=0)
    sample = (rows[:: -(-len(rows) // 450)] - mean) / deviation
    unit = deviation * np.sqrt(np.median(pdist(sample, "sqeuclidean")))
    return [((own - mean) / unit).astype("f4") for own in samples]


def kernel_blocks(left: Any, right: Any, triangle: bool = False) -> Iterator[tuple[int, Any]]:
    """Yield the sum of the three widths for a few rows of `left` at a time.

    With `triangle`, a block ends at its own rows.
    """
    ones = np.ones(max(len(left), len(right)), "f4")
    left = np.column_stack([2 * left, -(left * left).sum(axis=1), ones[: len(left)]])
    right = np.column_stack([right, ones[: len(right)], -(right * right).sum(axis=1)])
    for first in range(0, len(left), BLOCK):
        power = left[first : first + BLOCK] @ right[: first + BLOCK if triangle else None].T
        total = np.exp(power, out=power).copy()
        for _ in range(2):
            total += np.square(np.square(power, out=power), out=power)
        yield first, total


def mmd2(a: Any, b: Any) -> float:
    rows = np.concatenate(standardized(a, b))
    signs = np.repeat(np.float32([1 / len(a), -1 / len(b)]), [len(a), len(b)])
    total = 0.0
    for first, block in kernel_blocks(rows, rows, triangle=True):
        sums = signs[first : first + BLOCK] @ block * signs[: first + BLOCK]
        total += sums.sum() + sums[:first].sum()
    return total / 3


def permutation_test(a: Any, b: Any) -> float:
    rows = np.concatenate(standardized(a, b))
    signs = np.repeat(np.float32([1 / len(a), -1 / len(b)]), [len(a), len(b)])
    draws = np.random.default_rng(0).permuted(np.tile(signs, (999, 1)), axis=1)
    draws = np.ascontiguousarray(np.vstack([signs, draws]).T)
    statistics = np.zeros(1000)
    for first, block in kernel_blocks(rows, rows):
        statistics += np.einsum("ij,ij->j", draws[first : first + BLOCK], block @ draws)
    return float(np.mean(statistics >= statistics[0]))


def herd(x: Any, y: Any) -> list[int]:
    """Pick 100 rows, each class's from at most 4,096 of its own."""
    (x,), picks = standardized(x), []
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)[:4096]
        kernel = np.concatenate([block for _, block in kernel_blocks(x[rows], x[rows])])
        wanted, covered = kernel.mean(axis=1), np.zeros(len(rows), "f4")
        for count in range(max(round(100 * np.mean(y == label)), 3)):
            best = np.argmax(wanted - covered / (count + 1))
            wanted[best] = -np.inf
            covered += kernel[best]
            picks.append(rows[best])
    return picks


def route(stored: Sequence[Any], rows: Any, window: int = 100) -> Any:
    """Return the nearest model to each row's window."""
    *stored, rows = standardized(*stored, rows)
    selves = [sum(block.mean() for _, block in kernel_blocks(own, own)) for own in stored]
    share = np.full(len(stored[0]), 1 / len(stored[0]), "f4")
    blocks = kernel_blocks(rows, np.concatenate(stored))
    means = np.concatenate([own.reshape(len(own), len(stored), -1) @ share for _, own in blocks])
    sums = np.cumsum(means, axis=0, dtype=float)
    sums[window:] -= sums[:-window].copy()
    counts = np.minimum(np.arange(1, len(rows) + 1), window)
    return np.argmin(selves - 2 * sums / counts[:, None], axis=1)


def pairwise_scan(stored: Sequence[Any], batch: Any, kernel: str) -> Callable[[], Any]:
    """Score every model through scikit-learn's kernels, with the models' own terms kept."""
    options = {"metric": kernel} | ({"degree": 2} if kernel == "polynomial" else {})
    selves = np.array([pairwise_kernels(own, **options).mean() for own in stored])
    rows = np.concatenate(stored)

    def scores() -> Any:
        cross = pairwise_kernels(rows, batch, **options).reshape(len(stored), -1).mean(axis=1)
        return selves - 2 * cross + pairwise_kernels(batch, **options).mean()

    return scores
