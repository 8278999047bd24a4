"""The default model beside a tuned scikit-learn stack, LightGBM, a tuned SVC and FLAML."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

import datasets
import peers
import poolwise as pw
from datasets import Split, score
from harness import best_time, command, duration, main, table, timed, versus


def ours(split: Split) -> tuple[float, float]:
    return score(
        split, pw.Classifier().fit(split.x_train, split.y_train).predict_proba(split.x_test)
    )


def against_stack(data: Path, names: Sequence[str], most_rows: int | None, count: int) -> None:
    def both(split: Split) -> list[float]:
        return [*ours(split), *score(split, peers.probabilities(peers.Stack, split))]

    scores = np.array(
        [
            np.mean(
                [both(split) for split in datasets.splits(data, name, most_rows, count)], axis=0
            )
            for name in names
        ]
    )
    rows = zip([*names, "mean"], [*scores, scores.mean(axis=0)], strict=True)
    table(
        ["set", "error %", "the stack's", "log loss", "the stack's"],
        (
            [name, f"{row[0]:.2f}", f"{row[2]:.2f}", f"{row[1]:.3f}", f"{row[3]:.3f}"]
            for name, row in rows
        ),
    )
    p_error, p_loss = wilcoxon(scores[:, :2], scores[:, 2:]).pvalue
    print(f"Wilcoxon over the sets: p = {p_error:.2g} for error, and {p_loss:.2g} for log loss.")


def twenty(data: Path) -> None:
    """The twenty sets: at most 1,200 rows, five folds twice."""
    against_stack(data, datasets.TWENTY, 1200, 10)


def full_size(data: Path) -> None:
    """The twenty sets with all their rows, on one fold."""
    against_stack(data, datasets.TWENTY, None, 1)


def others(data: Path) -> None:
    """Sets on which no default was chosen: at most 5,000 rows, on one fold."""
    against_stack(data, datasets.OTHERS, 5000, 1)


def speed(data: Path) -> None:
    """Time beside the stack on the twenty sets, on two threads. Batches have 5,000 rows."""

    def ratios(name: str) -> list[float]:
        split = next(datasets.splits(data, name, 1200, 1))
        batch = split.x_test.sample(5000, replace=True, random_state=0)
        times = []
        for model in (pw.Classifier(n_jobs=2), peers.Stack(2)):
            fit = timed(model.fit, split.x_train, split.y_train)[0]
            times.append(
                [fit, *(best_time(model.predict_proba, x, budget=0.05) for x in (batch, batch[:1]))]
            )
        return [time for pair in zip(*times, strict=True) for time in pair]

    ratios("iris")  # starts joblib's workers
    times = np.array([ratios(name) for name in datasets.TWENTY])
    rows = []
    for k, job in enumerate(["fit", "predict a batch", "predict one row"]):
        own, theirs = times[:, 2 * k], times[:, 2 * k + 1]
        rows.append([job, *versus(own.mean(), theirs.mean()), f"{(theirs / own).min():.1f}x"])
    table(["mean time", "poolwise", "the stack", "ratio", "least ratio"], rows)


def flaml(data: Path) -> None:
    """FLAML with ten times our fit time, and at least a second, on one fold of the twenty sets."""
    scores = []
    for name in datasets.TWENTY:
        for split in datasets.splits(data, name, 1200, 1):
            seconds, own = timed(ours, split)
            peer = peers.Flaml(2, max(10 * seconds, 1)).fit(split.x_train, split.y_train)
            scores.append([own, score(split, peer.predict_proba(split.x_test))])
    means = np.mean(scores, axis=0)
    table(["", "error %", "log loss"], [["poolwise", *means[0]], ["FLAML", *means[1]]])


def large_splits(data: Path) -> Iterator[tuple[Split, list[type[peers.Peer]]]]:
    for name in ("letter", "shuttle"):
        yield next(datasets.splits(data, name, None, 1)), [peers.LightGbm, peers.TunedSvc]
    yield datasets.simulated(20_000, 50, 100, 5000), [peers.LightGbm, peers.TunedSvc]
    yield datasets.simulated(1_000_000, 50, 5, 100_000), [peers.LightGbm]


def large(data: Path) -> None:
    """`poolwise train` with defaults on large tables, from a file."""

    def measure(split: Split, rivals: list[type[peers.Peer]]) -> list[Any]:
        with tempfile.TemporaryDirectory() as folder:
            rows, model = Path(folder, "rows.npy"), Path(folder, "model")
            np.save(rows, np.column_stack([split.x_train, split.y_train]))
            seconds, megabytes = command(
                "train", rows, "--target", split.x_train.shape[1] + 1, "-o", model
            )
            size = model.stat().st_size
            wrong = np.mean(
                pw.load(model).predict(split.x_test.to_numpy()).astype(int) != split.y_test
            )
        errors = [f"{score(split, peers.probabilities(peer, split))[0]:.2f}" for peer in rivals]
        return [
            split.key,
            len(split.y_train),
            duration(seconds),
            f"{megabytes:.0f} MB",
            f"{size / 1e6:.1f} MB",
            f"{100 * wrong:.2f}",
            *errors,
            "",
        ][:8]

    header = [
        "set",
        "rows",
        "time",
        "peak memory",
        "model",
        "error %",
        "LightGBM's",
        "a tuned SVC's",
    ]
    table(header, (measure(*task) for task in large_splits(data)))


if __name__ == "__main__":
    main(twenty, full_size, others, speed, flaml, large)
