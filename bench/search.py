"""Finding the best few of very many models."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import datasets
import outside
import poolwise as pw
from blending import SHIFT, with_domains
from harness import best_time, command, duration, main, table, timed, versus
from numpy_scan import NumpyScan


class Mixtures:
    """Draws rows of one set in random class shares. Batches come from rows that no model has."""

    def __init__(self, data: Path, name: str) -> None:
        frame = datasets.read(data, name).sample(frac=1, random_state=0)
        x = datasets.features(frame)
        self.x = ((x - x.mean()) / x.std()).fillna(0).to_numpy()
        self.y = frame["label"].factorize()[0]
        self.rng = np.random.default_rng(0)
        self.stored = np.arange(len(x)) < 0.7 * len(x)
        self.rows = {
            side: [np.flatnonzero((self.y == c) & (self.stored == side)) for c in np.unique(self.y)]
            for side in (True, False)
        }

    def shares(self, count: int) -> Any:
        return self.rng.dirichlet(np.full(self.y.max() + 1, 0.3), count)

    def draw(self, shares: Any, size: int, stored: bool) -> Any:
        counts = self.rng.multinomial(size, shares)
        return np.concatenate(
            [
                rows[self.rng.integers(len(rows), size=n)]
                for rows, n in zip(self.rows[stored], counts, strict=True)
            ]
        )

    def fill(self, pool: pw.Pool, shares: Any, first: int = 0) -> Any:
        rows = np.array([self.draw(own, 100, stored=True) for own in shares])
        pool.add_by(
            first + np.repeat(np.arange(len(rows)), 100),
            self.x[rows.ravel()],
            self.y[rows.ravel()],
            model=None,
        )
        return rows

    def batch(self, shares: Any) -> Any:
        return self.x[self.draw(shares, 1000, stored=False)]


def top_five(data: Path) -> None:
    """The top 5 of 10,000 models for 1,000 rows, novelty included, on one thread; ten batches."""

    def measure(name: str) -> list[Any]:
        source, pool = Mixtures(data, name), pw.Pool()
        shares = source.shares(10_000)
        rows = source.fill(pool, shares)
        pool.index()
        pool.n_jobs = 1
        times, scored = [], []
        for own in shares[:10]:
            batch = source.batch(own)
            top, scan = pool.rank(batch, top=5), pool.rank(batch)
            assert (top.names, list(top.mmd2), top.novel_share) == (
                scan.names[:5],
                list(scan.mmd2[:5]),
                scan.novel_share,
            )
            times.append(best_time(lambda x: pool.rank(x, top=5).novel_share, batch, budget=0.1))
            scored.append(top.scored)
        peer = NumpyScan(
            [source.x[own] for own in rows], 1 / (2 * source.x.shape[1]), three_widths=True
        )
        return [
            name,
            *versus(float(np.mean(times)), peer.best_time(batch, 1)),
            f"{min(scored)} to {max(scored)}",
        ]

    table(
        ["set", "mean time", "NumPy scan", "ratio", "models scored"],
        map(measure, ["letter", "gas_drift", "optdigits"]),
    )


def learnware(data: Path) -> None:
    """1,000 models beside Learnware's RKME search: 40 batches, each with one model's shares."""

    def measure(name: str) -> list[Any]:
        source, pool = Mixtures(data, name), pw.Pool()
        shares = source.shares(1000)
        rows = source.fill(pool, shares)
        batches = np.array([source.batch(own) for own in shares[:40]])
        theirs = outside.run(
            "learnware_search",
            rows=source.x[rows.ravel()],
            owners=np.arange(rows.size) // 100,
            batches=batches,
        )
        winners = [int(pool.rank(batch, top=1).names[0]) for batch in batches]
        seconds = float(
            np.median([best_time(pool.rank, batch, top=1, budget=0) for batch in batches])
        )
        misses = (np.count_nonzero(np.arange(40) - found) for found in (winners, theirs["winners"]))
        return [
            name,
            *misses,
            *versus(seconds, theirs["specifying"] + theirs["searching"]),
            f"{theirs['searching'] / seconds:.0f}x",
        ]

    header = [
        "set",
        "misses",
        "Learnware's",
        "time",
        "Learnware's",
        "ratio",
        "against its search alone",
    ]
    table(header, map(measure, ["letter", "gas_drift", "optdigits"]))


def learnware_domains(data: Path) -> None:
    """Real domains beside Learnware: misses among five batches of 20 held-out rows from each."""
    rng = np.random.default_rng(0)

    def misses(name: str) -> list[int]:
        frame = with_domains(data, name).sample(frac=1, random_state=0).groupby("domain").head(1400)
        x = datasets.features(frame)
        # Learnware's bandwidth is fixed, so it gets standardised columns.
        x = ((x - x.mean()) / x.std()).fillna(0).to_numpy()
        owners, train = frame["domain"].factorize()[0], rng.random(len(x)) < 0.7
        truths = np.repeat(np.unique(owners), 5)
        batches = np.array([rng.choice(x[~train & (owners == own)], 20) for own in truths])
        pool = pw.Pool()
        pool.add_by(owners[train], x[train], frame["label"][train], model=None)
        theirs = outside.run(
            "learnware_search", rows=x[train], owners=owners[train], batches=batches
        )
        winners = [[int(pool.rank(batch).names[0]) for batch in batches], theirs["winners"]]
        return [len(truths), *np.count_nonzero(winners != truths, axis=1)]

    counts = np.array([misses(name) for name in SHIFT])
    rows = zip([*SHIFT, "all"], [*counts, counts.sum(axis=0)], strict=True)
    table(["set", "batches", "misses", "Learnware's"], ([name, *own] for name, own in rows))


def huge_pool(data: Path) -> None:
    """A growing pool file of letter models. The cold time is a whole `poolwise rank --top 5`."""
    source = Mixtures(data, "letter")

    def rows(folder: Path) -> Iterator[list[Any]]:
        pool, size = pw.Pool(folder / "pool"), 0
        np.savetxt(folder / "batch.csv", source.batch(source.shares(1)[0]), delimiter=",")
        for target in (1000, 100_000):
            while size < target:
                size += len(source.fill(pool, source.shares(min(target - size, 10_000)), size))
            own = source.draw(source.shares(1)[0], 100, stored=True)
            adds = [
                timed(pool.add, f"{size}-{i}", source.x[own], source.y[own], model=None)[0]
                for i in range(20)
            ]
            index = command("pool", "index", folder / "pool")[0]
            cold = min(
                command("rank", folder / "pool", folder / "batch.csv", "--top", 5)[0]
                for _ in range(3)
            )
            yield [
                size,
                duration(float(np.median(adds))),
                duration(index),
                duration(cold),
                f"{(folder / 'pool').stat().st_size / 1e6:.0f} MB",
            ]

    with tempfile.TemporaryDirectory() as folder:
        table(["models", "one add", "pool index", "cold rank", "file"], rows(Path(folder)))


def long_batch(data: Path) -> None:
    """`rank` and `predict` on long batches of weather rows, with a pool of ten models."""
    frame = datasets.read(data, "weather")
    x = datasets.features(frame).to_numpy("f4")
    with tempfile.TemporaryDirectory() as folder:
        pool, batch = Path(folder, "pool"), Path(folder, "batch.npy")
        pw.Pool(pool).add_by(
            np.arange(len(x)) * 10 // len(x),
            x,
            frame["label"],
            model=pw.Classifier(learners=["mlp"]),
        )

        def measure(size: int) -> list[Any]:
            np.save(batch, np.resize(x, (size, x.shape[1])))
            runs = [command(name, pool, batch) for name in ("rank", "predict")]
            return [
                f"{size:,}",
                *(f"{duration(seconds)}, {megabytes:.0f} MB" for seconds, megabytes in runs),
            ]

        table(["rows", "rank", "predict"], map(measure, (1_000_000, 10_000_000)))


if __name__ == "__main__":
    main(top_five, learnware, learnware_domains, huge_pool, long_batch)
