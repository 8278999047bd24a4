"""Predicting with a pool, and its alarm, on the sets with natural domains or drift."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import datasets
import poolwise as pw
from harness import main, table

ORDERED = ["gas_drift", "keystroke", "elec2", "weather", "outdoor", "insects_2013"]
SHIFT = [*ORDERED, "office_caltech_surf", "wisdm", "handwritten_qg", "vowel_speakers"]


def with_domains(data: Path, name: str) -> pd.DataFrame:
    """Keep the twelve largest domains, or cut a set that has none into ten blocks."""
    frame = datasets.read(data, name)
    if "domain" not in frame:
        return frame.assign(domain=(np.arange(len(frame)) * 10 // len(frame)).astype(str))
    return frame[frame["domain"].isin(frame["domain"].value_counts().index[:12])]


def main_job(data: Path) -> None:
    """gas_drift: a pool from a random 70% of the rows, and each domain's other rows as a batch."""
    frame = datasets.read(data, "gas_drift")

    def trial(seed: int) -> list[Any]:
        train = frame.sample(frac=0.7, random_state=seed)
        pool = pw.Pool()
        pool.add_by(train["domain"], datasets.features(train), train["label"])
        batches = list(frame.drop(train.index).groupby("domain"))
        firsts = sum(
            pool.rank(datasets.features(rows)).names[0] == domain for domain, rows in batches
        )
        right = [
            np.concatenate(
                [pool.predict(datasets.features(rows), how) == rows["label"] for _, rows in batches]
            )
            for how in ("blend", "best")
        ]
        return [
            seed,
            f"{firsts} of {len(batches)}",
            *(f"{100 * hits.mean():.2f}" for hits in right),
        ]

    table(["seed", "own model first", "% right, blend", "% right, best"], map(trial, range(3)))


def backtests(data: Path) -> None:
    """Mean accuracy over the sets. At most 1,000 training rows a domain, in batches of 100."""
    columns: dict[str, tuple[list[str], dict[str, Any]]] = {
        "known domain": (SHIFT, {"scheme": "within"}),
        "known, classes skewed": (SHIFT, {"scheme": "within", "skew": 0.3}),
        "domain left out": (SHIFT, {"scheme": "leave-out"}),
        "past domains only": (ORDERED, {"scheme": "past"}),
    }

    def accuracies(name: str, options: dict[str, Any]) -> Any:
        frame = with_domains(data, name)
        result = pw.backtest(
            datasets.features(frame),
            frame["label"],
            frame["domain"],
            max_rows=1000,
            batch_rows=100,
            **options,
        )
        return result.to_frame().set_index("name")["accuracy"]

    means = pd.DataFrame(
        {
            title: sum(accuracies(name, options) for name in names) / len(names)
            for title, (names, options) in columns.items()
        }
    )
    table(
        ["strategy", *columns],
        ([name, *(f"{100 * value:.1f}" for value in row)] for name, row in means.iterrows()),
    )


if __name__ == "__main__":
    main(main_job, backtests)
