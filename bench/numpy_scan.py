"""The tuned NumPy baseline for scoring every model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from harness import best_time


class NumpyScan:
    """Float32, self terms cached, norms folded into the product, buffers reused, exp in place."""

    def __init__(self, fingerprints: Sequence[Any], gamma: float, three_widths: bool) -> None:
        self.gamma, self.three_widths = gamma, three_widths
        self.stored = [self._left(rows) for rows in fingerprints]
        self.selves = np.array([self._means([self._left(rows)], rows)[0] for rows in fingerprints])
        self.workers = ThreadPoolExecutor(2)

    def _left(self, rows: Any) -> Any:
        norms = (rows * rows).sum(axis=1)
        return np.column_stack(
            [2 * self.gamma * rows, -self.gamma * norms, np.ones(len(rows))]
        ).astype("f4")

    def _means(self, lefts: Sequence[Any], rows: Any) -> Any:
        right = np.empty((rows.shape[1] + 2, len(rows)), "f4")
        right[:-2], right[-2] = rows.T, 1
        right[-1] = -self.gamma * np.einsum("ij,ij->j", right[:-2], right[:-2])
        share = np.full(len(rows), 1 / len(rows), "f4")
        buffer = np.empty((max(map(len, lefts)), len(rows)), "f4")
        means = np.empty(len(lefts))
        for i, left in enumerate(lefts):
            kernel = np.matmul(left, right, out=buffer[: len(left)])
            sums = np.exp(kernel, out=kernel) @ share
            for _ in range(2 * self.three_widths):
                sums += np.square(np.square(kernel, out=kernel), out=kernel) @ share
            means[i] = sums.sum() / len(left)
        return means / (3 if self.three_widths else 1)

    def scores(self, batch: Any, split: bool = False) -> Any:
        """Return each model's MMD². With `split`, two Python threads each take half of them."""
        own = self._left(batch)
        lefts = [*self.stored, *(own[i : i + 256] for i in range(0, len(own), 256))]
        if split:
            halves = [lefts[: len(lefts) // 2], lefts[len(lefts) // 2 :]]
            means = np.concatenate(list(self.workers.map(self._means, halves, [batch] * 2)))
        else:
            means = self._means(lefts, batch)
        count = len(self.stored)
        return (
            self.selves
            - 2 * means[:count]
            + np.average(means[count:], weights=[len(x) for x in lefts[count:]])
        )

    def best_time(self, batch: Any, threads: int) -> float:
        """Time the quicker of threads inside BLAS and threads over the models."""
        with threadpool_limits(threads):
            times = [best_time(self.scores, batch)]
        if threads > 1:
            with threadpool_limits(1):
                times.append(best_time(self.scores, batch, split=True))
        return min(times)
