"""The twenty sets with natural domains or drift, their batches, and scoring on them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import datasets
import poolwise as pw

# The corrections were designed on the first ten. The others then showed one kind of harm, and the
# remedy for that was chosen on all but office_caltech_surf.
SETTLED_ON = [
    "bank_months", "covertype_areas", "defects_promise", "elec2", "gas_drift", "keystroke",
    "outdoor", "rodents_years", "vowel_speakers", "wisdm",
]  # fmt: skip
HELD_BACK = [
    "bearing_loads", "defects_nasa", "emg_myo", "handwritten_qg", "insects_2013", "landmine",
    "occupancy_days", "office_caltech_surf", "rain_australia", "weather",
]  # fmt: skip
# Nothing was chosen on these. Their numeric targets are cut into three equal classes.
FURTHER = [
    "air_sensor_months",
    "beijing_stations",
    "bike_months",
    "california",
    "king_county",
    "parkinsons",
    "turbine_years",
]
TWENTY = SETTLED_ON + HELD_BACK
KINDS = ["whole", "50 rows", "run", "skewed"]
DOMAINS, TESTED, TRAINING_ROWS = 8, 6, 250
Scores = Iterator[dict[str, Any]]


def domains(data: Path, name: str) -> pd.DataFrame:
    """Keep the eight largest domains, or cut a set that has none into eight blocks."""
    frame = datasets.read(data, name)
    if name in FURTHER:
        frame["label"] = pd.qcut(frame["label"].astype(float), 3, labels=False).astype(str)
    if "domain" not in frame:
        return frame.assign(domain=(np.arange(len(frame)) * DOMAINS // len(frame)).astype(str))
    largest = frame["domain"].value_counts(sort=False).nlargest(DOMAINS).index
    return frame[frame["domain"].isin(largest)]


def draw(rows: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Return at most `count` random rows, in their source order."""
    return rows.iloc[np.sort(rng.permutation(len(rows))[:count])]


def training_rows(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Draw each domain's training rows."""
    return pd.concat(
        draw(rows, TRAINING_ROWS, rng) for _, rows in frame.groupby("domain", sort=False)
    )


def left_out(
    frame: pd.DataFrame, rng: np.random.Generator
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Leave out each of the last six domains. Yield the others' training rows, and its own rows."""
    train = training_rows(frame, rng)
    for domain in frame["domain"].unique()[-TESTED:]:
        yield train[train["domain"] != domain], frame[frame["domain"] == domain]


def skewed(rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Draw 100 rows with class shares from Dirichlet(0.3), repeating rows only if there are few."""
    classes = [own for _, own in rows.groupby("label")]
    counts = rng.multinomial(100, rng.dirichlet([0.3] * len(classes)))
    return pd.concat(
        own.sample(count, replace=count > len(own), random_state=rng)
        for own, count in zip(classes, counts, strict=True)
    )


def batches(rows: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield one whole batch of a domain, and three of each of the other kinds."""
    yield "whole", draw(rows, 400, rng)
    for _ in range(3):
        yield "50 rows", draw(rows, 50, rng)
        start = rng.integers(max(1, len(rows) - 99))
        yield "run", rows.iloc[start : start + 100]
        yield "skewed", skewed(rows, rng)


def pool_of(train: pd.DataFrame, **options: Any) -> pw.Pool:
    """Build a pool on one thread, since the sets run side by side."""
    pool = pw.Pool(n_jobs=1)
    pool.add_by(train["domain"], datasets.features(train), train["label"], **options)
    return pool


def right(model: Any, batch: pd.DataFrame, **options: Any) -> float:
    """Return the accuracy in percent."""
    return float(
        100 * np.mean(model.predict(datasets.features(batch), **options) == batch["label"])
    )


def each_set(
    data: Path,
    job: Callable[[pd.DataFrame, np.random.Generator], Scores],
    seeds: int = 3,
    names: list[str] = TWENTY,
) -> Any:
    """Run a job for each set and seed, and gather its scores."""

    def run(name: str, seed: int) -> pd.DataFrame:
        scores = job(domains(data, name), np.random.default_rng(seed))
        return pd.DataFrame(scores).assign(set=name, seed=seed)

    return pd.concat(
        Parallel(-1)(delayed(run)(name, seed) for name in names for seed in range(seeds))
    )


def with_means(by_seed: Any) -> Any:
    """Add the means over each half of the sets and over all, to figures by set and seed."""
    groups = {"settled on": SETTLED_ON, "held back": HELD_BACK, "all twenty": TWENTY}
    if FURTHER[0] in by_seed.index:
        groups["further"] = FURTHER
    means = {
        f"**{key}**": by_seed.loc[names].groupby("seed").mean() for key, names in groups.items()
    }
    return pd.concat([by_seed.loc[TWENTY], pd.concat(means, names=["set"])])


def lead(gaps: Any, digits: int = 1) -> str:
    """Format the mean of some differences, with its standard error."""
    return f"{gaps.mean():+.{digits}f} ± {gaps.sem():.{digits}f}"
