"""Streams, beside River's adaptive random forest."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import datasets
import peers
import poolwise as pw
from blending import ORDERED, with_domains
from harness import BIN, command, main, table, timed

# A label's delay in rows, and the share of rows that have one.
SETTINGS = {"500 rows late": (500, 1.0), "on 5% of rows": (0, 0.05), "at once": (0, 1.0)}


def routing(data: Path) -> None:
    """Held-out rows in 30 recurring runs of 300 to 1,000, without labels; window 100, ten seeds."""

    def trial(frame: pd.DataFrame, seed: int) -> list[float]:
        rng = np.random.default_rng(seed)
        train = frame.groupby("domain").sample(frac=0.7, random_state=seed)
        pool = pw.Pool()
        pool.add_by(train["domain"], datasets.features(train), train["label"], model=None)
        held_out = dict(list(frame.drop(train.index).groupby("domain")))
        stream, hits, domain = pw.Stream(pool, route_only=True), [], None
        for _ in range(31):
            domain = rng.choice([name for name in held_out if name != domain])
            rows, size = held_out[domain], rng.integers(300, 1001)
            order = np.concatenate(
                [rng.permutation(len(rows)) for _ in range(size // len(rows) + 1)]
            )[:size]
            hits.extend(
                np.array(stream.process(datasets.features(rows).iloc[order]).models[100:]) == domain
            )
        return [100 * float(np.mean(hits)), len(stream.events) / 30]

    def measure(name: str) -> list[Any]:
        return [
            name,
            *np.mean([trial(with_domains(data, name), seed) for seed in range(10)], axis=0),
        ]

    table(
        ["set", "right model, % of settled rows", "events per change"],
        map(measure, ["gas_drift", "wisdm"]),
    )


def retrained(x: Any, y: Any, known: Any, delay: int, frozen: bool) -> Any:
    """Train on the last 1,000 labels every 250 rows; if `frozen`, only over the first tenth."""
    predictions, model = np.full(len(y), -1), None
    for begin in range(0, len(y), 250):
        rows = np.flatnonzero(known[: max(begin - delay, 0)])[-1000:]
        if len(rows) and (model is None or not frozen or begin - delay <= len(y) / 10):
            model = pw.Classifier().fit(x[rows], y[rows])
        if model is not None:
            predictions[begin : begin + 250] = model.predict(x[begin : begin + 250])
    return predictions


def ours(x: Any, y: Any, known: Any, delay: int) -> Any:
    return pw.Stream(label_delay=delay).process(x, np.where(known, y, np.nan)).predictions


def peer_predictions(key: str, *task: Any) -> Any:
    """Return the three peers' predictions. They are kept under build/, as they take long."""
    path = BIN.parent / "peer-cache" / f"stream-{key}.npy"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        np.save(
            path,
            [
                peers.river_forest(*task),
                retrained(*task, frozen=True),
                retrained(*task, frozen=False),
            ],
        )
    return np.load(path)


def learning(data: Path) -> None:
    """Accuracy from an empty pool, each set in its own order, scored after its first 750 rows."""

    def rows() -> Iterator[list[Any]]:
        for title, (delay, share) in SETTINGS.items():
            scores = []
            for name in ORDERED:
                frame = datasets.read(data, name)
                x, y = datasets.features(frame).to_numpy(float), frame["label"].factorize()[0]
                task = x, y, np.random.default_rng(0).random(len(y)) < share, delay
                answers = [ours(*task), *peer_predictions(f"{name}-{delay}-{share}", *task)]
                scores.append([100 * np.mean(answer[750:] == y[750:]) for answer in answers])
                yield [title, name, *(f"{score:.1f}" for score in scores[-1])]
            yield [title, "**mean**", *(f"**{score:.1f}**" for score in np.mean(scores, axis=0))]

    table(["labels", "set", "poolwise", "River's forest", "frozen", "sliding window"], rows())


def speed(data: Path) -> None:
    """Rows a second over the first 5,000 rows of each set, on one thread."""

    def measure(name: str) -> list[Any]:
        frame = datasets.read(data, name)[:5000]
        x, y = datasets.features(frame).to_numpy(float), frame["label"].factorize()[0]
        pool = pw.Pool(n_jobs=1)
        learn = timed(pw.Stream(pool, learn=True).process, x, y)[0]
        predict = timed(pw.Stream(pool).process, x)[0]
        river = timed(peers.river_forest, x, y, np.full(len(y), True), 0)[0]
        return [
            name,
            f"{len(y) / river:,.0f}",
            *(f"{len(y) / time:,.0f} ({river / time:.0f}x)" for time in (learn, predict)),
        ]

    table(
        ["set", "River's forest, learning", "poolwise, learning", "poolwise, predicting"],
        map(measure, ORDERED),
    )


def routing_speed(_: Path) -> None:
    """Routing alone among 100 models at d = 16, on one thread, through `poolwise stream`."""
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(100, 16))
    with tempfile.TemporaryDirectory() as folder:
        pool, rows = Path(folder, "pool"), Path(folder, "rows.npy")
        pw.Pool(pool).add_by(
            np.repeat(np.arange(100), 100),
            np.repeat(centers, 100, axis=0) + rng.normal(size=(10_000, 16)),
        )

        def measure(size: int) -> list[Any]:
            states = np.repeat(rng.integers(100, size=size // 1000), 1000)
            np.save(rows, centers.astype("f4")[states] + rng.standard_normal((size, 16), "f4"))
            seconds, megabytes = command("stream", pool, rows, "--route-only", "--threads", 1)
            return [f"{size:,}", f"{size / seconds:,.0f}", f"{megabytes:.0f} MB"]

        table(["rows", "rows a second", "peak memory"], map(measure, (1_000_000, 10_000_000)))


if __name__ == "__main__":
    main(routing, learning, speed, routing_speed)
