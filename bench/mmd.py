"""The other kernels and estimators of MMDSEL, and the two-sample test."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter

import outside
import poolwise as pw
from harness import best_time, duration, main, table, timed

# The rows of the paper's Table 1: a pool's settings, and how it is ranked.
ROUTES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "linear": ({"kernel": "linear"}, {}),
    "polynomial, degree 3": ({"kernel": pw.Polynomial(3)}, {}),
    "Gaussian by IFGT, 1e-3": ({"kernel": pw.Gaussian(three_widths=False)}, {"ifgt": 1e-3}),
    "general: Gaussian": ({"kernel": pw.Gaussian(three_widths=False)}, {}),
    "general: Laplacian": ({"kernel": "laplacian"}, {}),
    "general, randomized": ({"kernel": pw.Gaussian(three_widths=False)}, {"estimator": "linear"}),
    "traditional: run each SVM": ({"kernel": "linear"}, {"score": "accuracy"}),
}


def ranker(route: str, m: int, t: int, n: int, d: int) -> Any:
    """Return a call that ranks m models of t rows for a batch of n, in d dimensions."""
    settings, options = ROUTES[route]
    rng = np.random.default_rng(0)
    x, batch = rng.uniform(size=(m * t, d)), rng.uniform(size=(n, d))
    model = (
        pw.Classifier("ovo", grid={"svm": {"C": 1, "gamma": 1 / d}}, folds=2)
        if "score" in options
        else None
    )
    pool = pw.Pool(**settings, fingerprint_size=t)
    pool.add_by(
        np.arange(m * t) % m, x, x[:, 0] > rng.uniform(size=m * t), model=model, overall=False
    )
    pool.n_jobs = 1
    return partial(pool.rank, batch, batch[:, 0] > 0.5 if model else None, **options)


def growth(_: Path) -> None:
    """Ranking time at m = 40, t = 200, n = 1,000, d = 2, and its growth as each is multiplied."""
    base, factors = {"m": 40, "t": 200, "n": 1000, "d": 2}, {"m": 4, "t": 4, "n": 4, "d": 2}

    def measure(route: str) -> list[Any]:
        first = best_time(ranker(route, **base), budget=0.1)
        others = (
            best_time(ranker(route, **base | {name: base[name] * factor}), budget=0.1)
            for name, factor in factors.items()
        )
        return [route, duration(first), *(f"{time / first:.1f}x" for time in others)]

    table(
        ["method", "time", *(f"{factor}{name}" for name, factor in factors.items())],
        map(measure, ROUTES),
    )


def transform(_: Path) -> None:
    """IFGT's speed over the exact sum at an error of 1e-3, with t = 200 and n = 1,000."""

    def cell(m: int, d: int) -> str:
        fast, exact = (
            ranker(route, m, 200, 1000, d)
            for route in ("Gaussian by IFGT, 1e-3", "general: Gaussian")
        )
        if fast().scored > 0:
            return "too many terms"
        error = np.abs(fast().mmd2 - exact().mmd2).max()
        return (
            f"{best_time(exact, budget=0.1) / best_time(fast, budget=0.1):.2g}x (error {error:.0e})"
        )

    sizes = (10, 100, 1000)
    table(
        ["d", *(f"m = {m}" for m in sizes)],
        ([d, *(cell(m, d) for m in sizes)] for d in (1, 2, 3, 4, 6, 10)),
    )


def level(_: Path) -> None:
    """How often the test rejects at 5% on two samples, of 500 rows by 3, from one process."""
    rng = np.random.default_rng(0)

    def measure(correlation: float, block: int | str) -> list[Any]:
        pairs = (
            lfilter([1], [1, -correlation], rng.normal(size=(2, 600, 3)), axis=1)[:, 100:]
            for _ in range(1000)
        )
        rejected = [
            pw.mmd_test(x, y, permutations=199, block=block).p_value <= 0.05 for x, y in pairs
        ]
        return [correlation, block, f"{100 * np.mean(rejected):.1f}"]

    table(
        ["AR(1) coefficient", "block", "% of 1,000 rejected"],
        (measure(c, block) for c in (0.0, 0.9) for block in (1, "auto")),
    )


def permutation_speed(_: Path) -> None:
    """The test with 200 permutations, on two threads."""
    from frouros.callbacks import PermutationTestDistanceBased
    from frouros.detectors.data_drift import MMD

    def frouros(x: Any, y: Any) -> float:
        detector = MMD(callbacks=[PermutationTestDistanceBased(num_permutations=200, num_jobs=2)])
        detector.fit(X=x)
        return float(detector.compare(X=y)[0].distance)

    def rows() -> Iterator[list[Any]]:
        rng = np.random.default_rng(0)
        for n, d in [(200, 8), (1000, 16), (1000, 128)]:
            x, y = rng.normal(size=(2, n, d)) / np.sqrt(d)
            test = partial(
                pw.mmd_test,
                x,
                y,
                permutations=200,
                kernel=pw.Gaussian(0.5),
                estimator="unbiased",
                scale="none",
            )
            ours, (theirs, statistic) = best_time(test), timed(frouros, x, y)
            alibi = outside.run(
                "alibi_seconds", x=x.astype("f4"), y=y.astype("f4"), permutations=200
            )
            yield [
                n,
                d,
                *map(duration, (ours, alibi, theirs)),
                f"{min(alibi, theirs) / ours:.0f}x",
                f"{abs(test().mmd2 - statistic):.0e}",
            ]

    table(
        [
            "rows each",
            "d",
            "poolwise",
            "alibi-detect",
            "frouros",
            "over the faster",
            "statistic's gap to frouros",
        ],
        rows(),
    )


if __name__ == "__main__":
    main(growth, transform, level, permutation_speed)
