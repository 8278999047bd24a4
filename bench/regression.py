"""Regression: one model, its intervals and a pool, beside their peers."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from joblib import Parallel, delayed
from mapie.regression import SplitConformalRegressor
from sklearn.datasets import make_friedman1

import datasets
import poolwise as pw
import shift
import table_peers
from datasets import Split, features
from harness import best_time, duration, main, table

WITH_DOMAINS = shift.FURTHER
SETS = sorted([*WITH_DOMAINS, "airfoil", "concrete"])
# The learners' settings were chosen on other splits of these.
TUNED = ["airfoil", "bike_months", "california", "parkinsons", "turbine_years"]
LEVELS = [0.7, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94, 0.96, 0.98, 0.99, 0.995]


def read(data: Path, name: str) -> pd.DataFrame:
    """Read a set with its targets as numbers, and its text columns as categories."""
    frame = datasets.read(data, name).astype({"label": float})
    frame.columns = frame.columns.str.replace(":", "_")  # LightGBM refuses a colon.
    words = features(frame).select_dtypes(exclude="number")
    return frame.astype(dict.fromkeys(words, "category"))


def splits(data: Path, name: str) -> Iterator[Split]:
    """Yield five splits of at most 10,000 rows, of which 60% or 4,000 are for training."""
    frame = read(data, name)
    for seed in range(5):
        rows = frame.sample(min(len(frame), 10_000), random_state=seed)
        x, y, cut = features(rows), rows["label"].to_numpy(), min(4000, len(rows) * 3 // 5)
        yield Split(f"{name}-regression-{seed}", x[:cut], y[:cut], x[cut:], y[cut:])


def rmse(values: Any, targets: Any) -> float:
    """Return the root of the mean squared error."""
    return float(np.sqrt(np.mean((values - targets) ** 2)))


def light(threads: int = 1) -> Any:
    """Return LightGBM on its defaults."""
    return lightgbm.LGBMRegressor(n_jobs=threads, verbose=-1)


def errors_and_times(split: Split) -> dict[str, tuple[float, float]]:
    """Return each tool's RMSE over the targets' deviation, and its CPU seconds."""
    answers = {name: table_peers.run(name, split, "rmse") for name in ("AutoGluon", "CatBoost")}
    models = {
        "LightGBM": light(),
        "poolwise": pw.Regressor(n_jobs=1),
        "fast": pw.Regressor(preset="fast", n_jobs=1),
    }
    for name, model in models.items():
        start = time.process_time()
        values = model.fit(split.x_train, split.y_train).predict(split.x_test)
        answers[name] = values, time.process_time() - start
    return {
        name: (rmse(values, split.y_test) / split.y_test.std(), seconds)
        for name, (values, seconds) in answers.items()
    }


def accuracy(data: Path) -> None:
    """RMSE over the targets' deviation, in five splits. A gap has its paired standard error."""
    jobs = [(name, split) for name in SETS for split in splits(data, name)]
    runs = pd.DataFrame(Parallel(-1)(delayed(errors_and_times)(split) for _, split in jobs))
    runs.index = [name for name, _ in jobs]
    errors, seconds = runs.map(lambda run: run[0]), runs.map(lambda run: run[1])
    tools = ["poolwise", "AutoGluon", "CatBoost", "LightGBM", "fast"]
    rows = [
        [
            f"{name} (tuned)" if name in TUNED else name,
            *(f"{own[tool].mean():.3f}" for tool in tools),
            shift.lead(own["poolwise"] - own["CatBoost"], 3),
        ]
        for name, own in errors.groupby(level=0)
    ]
    means = errors.groupby(level=0).mean()
    ratios = (f"{(means[tool] / means['AutoGluon']).mean():.3f}" for tool in tools)
    rows.append(["**mean ratio to AutoGluon**", *ratios, ""])
    rows.append(["**mean CPU time**", *(duration(seconds[tool].mean()) for tool in tools), ""])
    table(["set", *tools, "poolwise less CatBoost"], rows)


def coverage_and_width(ends: Any, targets: Any) -> Any:
    """Return the share of the targets that lie between the ends, and the ends' mean distance."""
    low, high = ends[:, 0], ends[:, 1]
    return np.array([np.mean((low <= targets) & (targets <= high)), np.mean(high - low)])


def mapie(x: pd.DataFrame, y: Any, rows: pd.DataFrame, targets: Any, levels: list[float]) -> Any:
    """Give MAPIE three quarters of the rows for LightGBM, and score it at each level."""
    fits = np.random.default_rng(0).random(len(y)) < 0.75
    peer = SplitConformalRegressor(light().fit(x[fits], y[fits]), levels, prefit=True)
    ends = peer.conformalize(x[~fits], y[~fits]).predict_interval(rows)[1]
    return np.array([coverage_and_width(one, targets) for one in ends.transpose(2, 0, 1)])


def interval_rows(by_set: dict[str, list[tuple[Any, Any]]]) -> Iterator[list[Any]]:
    """Compare widths at MAPIE's level whose real coverage is ours, or else at its highest."""
    figures = []
    for name, runs in by_set.items():
        ours, theirs = (np.mean(side, axis=0) for side in zip(*runs, strict=True))
        ratio = ours[1] / np.interp(ours[0], *theirs.T)
        figures.append([ours[0], theirs[LEVELS.index(0.9), 0], ratio])
        yield [name, f"{ours[0]:.1%}", f"{figures[-1][1]:.1%}", f"{ratio:.2f}"]
    means = np.mean(figures, axis=0)
    yield ["**mean**", f"{means[0]:.1%}", f"{means[1]:.1%}", f"{means[2]:.2f}"]


INTERVAL_HEADER = ["set", "coverage", "MAPIE's", "width over MAPIE's at our coverage"]


def intervals(data: Path) -> None:
    """90% intervals on held-out rows, in five splits."""

    def score(split: Split) -> tuple[Any, Any]:
        model = pw.Regressor(n_jobs=1).fit(split.x_train, split.y_train)
        ours = coverage_and_width(model.predict_interval(split.x_test), split.y_test)
        levels = LEVELS[:-1]  # The smallest set has too few rows for the last.
        return ours, mapie(split.x_train, split.y_train, split.x_test, split.y_test, levels)

    runs = {name: Parallel(-1)(map(delayed(score), splits(data, name))) for name in SETS}
    table(INTERVAL_HEADER, interval_rows(runs))


def on_domains(data: Path, name: str, seed: int) -> list[dict[str, Any]]:
    """Score a pool and one model on each known domain's other rows, and on left-out domains."""
    frame, rng = read(data, name), np.random.default_rng(seed)
    frame = frame.loc[shift.domains(data, name).index]

    def fitted(train: pd.DataFrame) -> tuple[pw.Pool, pw.Regressor]:
        x, y, pool = features(train), train["label"], pw.Pool(task="regress", n_jobs=1)
        pool.add_by(train["domain"], x, y)
        return pool, pw.Regressor(n_jobs=1).fit(x, y)

    def scores(kind: str, pool: pw.Pool, one: pw.Regressor, batch: pd.DataFrame) -> dict[str, Any]:
        x, y = features(batch), batch["label"]
        errors = {"pool": rmse(pool.predict(x), y), "one": rmse(one.predict(x), y)}
        return {"set": name, "seed": seed, "kind": kind} | errors

    # A small domain keeps half of its rows to be tested on.
    train = shift.training_rows(frame.groupby("domain").sample(frac=0.5, random_state=seed), rng)
    pool, one = fitted(train)
    results = [
        scores("known", pool, one, shift.draw(rows, 400, rng))
        for _, rows in frame.drop(train.index).groupby("domain")
    ]
    for train, rows in shift.left_out(frame, rng):
        (pool, one), batch = fitted(train), shift.draw(rows, 400, rng)
        x, y = features(batch), batch["label"].to_numpy()
        ours = coverage_and_width(pool.predict_interval(x), y)
        theirs = mapie(features(train), train["label"].to_numpy(), x, y, LEVELS)
        judged, asked = pool.assess(x, y), pool.suggest(x[::2], 20) * 2
        helped = pool.predict(x, known=np.where(np.isin(np.arange(len(y)), asked), y, np.nan))
        results.append(
            scores("new", pool, one, batch)
            | {"intervals": (ours, theirs)}
            | {"in range": judged.low <= judged.real <= (judged.high or np.inf)}
            | {"labels": rmse(helped[1::2], y[1::2]) / rmse(pool.predict(x)[1::2], y[1::2])}
        )
    return results


def pools(data: Path) -> None:
    """A pool's RMSE over that of one model on everything, with standard errors over three seeds."""
    jobs = (delayed(on_domains)(data, name, seed) for name in WITH_DOMAINS for seed in range(3))
    runs = pd.DataFrame([run for own in Parallel(-1)(jobs) for run in own])
    means = runs.groupby(["set", "seed", "kind"])[["pool", "one"]].mean()
    ratios = (means["pool"] / means["one"]).unstack()[["known", "new"]]
    new = runs[runs["kind"] == "new"]
    ratios[["labels", "in range"]] = (
        new.groupby(["set", "seed"])[["labels", "in range"]].mean().astype(float)
    )
    groups = [*ratios.groupby("set"), ("**mean**", ratios.groupby("seed").mean())]
    table(
        ["set", "known domains", "left-out domains", "with 20 labels, over none", "RMSE in range"],
        (
            [
                name,
                *(f"{own[key].mean():.3f} ± {own[key].sem():.3f}" for key in list(own)[:3]),
                f"{own['in range'].mean():.0%}",
            ]
            for name, own in groups
        ),
    )
    by_set = {name: list(own["intervals"]) for name, own in new.groupby("set")}
    table(INTERVAL_HEADER, interval_rows(by_set))


def speed(data: Path) -> None:
    """The fast preset's RMSE and times as shares of LightGBM's and XGBoost's, on one thread."""

    def tables() -> Iterator[tuple[str, pd.DataFrame, Any]]:
        for name in ("concrete", "parkinsons", "king_county", "turbine_years", "beijing_stations"):
            frame = read(data, name).sample(frac=1, random_state=0)
            yield name, features(frame), frame["label"].to_numpy()
        for count in (125_000, 1_250_000):
            x, y = make_friedman1(count, 20, noise=1, random_state=0)
            yield "generated", pd.DataFrame(x).add_prefix("x"), y

    def rows() -> Iterator[list[Any]]:
        for name, x, y in tables():
            cut, batch = len(y) * 4 // 5, x.sample(20_000, replace=True, random_state=0)
            peer = xgboost.XGBRegressor(n_jobs=1, enable_categorical=True)
            ours, *theirs = (
                np.array(
                    [
                        best_time(model.fit, x[:cut], y[:cut]),
                        rmse(model.predict(x[cut:]), y[cut:]),
                        best_time(model.predict, batch, budget=0.2),
                        best_time(model.predict, x[:1], budget=0.05),
                    ]
                )
                for model in (pw.Regressor(preset="fast", n_jobs=1), light(), peer)
            )
            shares = np.transpose([ours / one for one in theirs])
            yield [name, f"{cut:,}", duration(ours[0]), *(f"{a:.2f}, {b:.2f}" for a, b in shares)]

    table(["set", "rows", "fit", "fit time", "RMSE", "a batch's time", "one row's time"], rows())


if __name__ == "__main__":
    main(accuracy, intervals, pools, speed)
