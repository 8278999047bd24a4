"""How far a pool can be trusted on a new domain, and what a few labels add, beside its peers."""

import pickle
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from mapie.classification import SplitConformalClassifier

import poolwise as pw
import shift
from datasets import features
from harness import BIN, best_time, main, table
from shift import FURTHER, TWENTY, Scores, draw, each_set, pool_of

GROUPS = {"the twenty": TWENTY, "further": FURTHER}
LEVELS = [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99]
FAULTS = ["stuck", "times 1,000", "over 100", "times 10", "swapped", "emptied"]


def ask_monitors(job: str, cases: list[Any]) -> list[Any]:
    """Run a job of `monitors.py`, whose peers need an environment of their own."""
    line = [BIN.parent / "monitors/bin/python", Path(__file__).with_name("monitors.py"), job]
    done = subprocess.run(line, input=pickle.dumps(cases), stdout=subprocess.PIPE, check=True)
    return list(pickle.loads(done.stdout))


def coverage_and_size(sets: Any, classes: Any, labels: pd.Series) -> tuple[float, float]:
    """Return the share of the sets that hold the label, and their mean size."""
    return (sets & (classes == labels.to_numpy()[:, None])).any(axis=1).mean(), sets.sum(1).mean()


def on_whole_batches(frame: pd.DataFrame, rng: np.random.Generator) -> Scores:
    """Give the peers the default model of three quarters of the rows, and the rest to calibrate."""
    for train, rows in shift.left_out(frame, rng):
        pool, batch = pool_of(train), draw(rows, 400, rng)
        x, y = features(batch), batch["label"]
        held = train.groupby("label").sample(frac=0.25, random_state=rng)
        rest = train.drop(held.index)
        one = pw.Classifier(n_jobs=1).fit(features(rest), rest["label"])
        mapie = SplitConformalClassifier(one, confidence_level=LEVELS, prefit=True)
        peer_sets = mapie.conformalize(features(held), held["label"]).predict_set(x)[1]
        codes = [np.searchsorted(one.classes_, held["label"]), np.isin(one.classes_, held["label"])]
        yield pool.assess(x, y).to_dict() | {
            "time": best_time(pool.assess, x, budget=0.01)
            / best_time(pool.predict, x, budget=0.01),
            "sets": np.array(coverage_and_size(pool.predict_set(x), pool.classes_, y)),
            "mapie": np.array(
                [coverage_and_size(s, one.classes_, y) for s in peer_sets.transpose(2, 0, 1)]
            ),
            "one": one.score(x, y),
            "cbpe": [
                part.tolist()
                for part in (one.predict_proba(features(held)), *codes, one.predict_proba(x))
            ],
        }


def set_rows(scores: pd.DataFrame) -> Iterator[list[Any]]:
    """Compare sizes at MAPIE's level whose real coverage is ours."""
    for group, names in GROUPS.items():
        own = scores[scores["set"].isin(names)]
        ours, theirs = (
            np.mean([np.mean(list(part[key]), 0) for _, part in own.groupby("set")], 0)
            for key in ("sets", "mapie")
        )
        by_set = own.groupby("set")["sets"].apply(lambda sets: np.mean(list(sets), 0)[0])
        asked = theirs[LEVELS.index(0.9)]
        yield [
            group,
            f"{ours[0]:.1%}",
            f"{by_set.min():.1%}",
            f"{ours[1]:.2f}",
            f"{asked[0]:.1%}",
            f"{asked[1]:.2f}",
            f"{np.interp(ours[0], *theirs.T):.2f}",
        ]


def estimate_rows(scores: pd.DataFrame) -> Iterator[list[Any]]:
    """A constant range is centred on our estimate, and is as narrow as hindsight allows."""
    scores = scores.assign(cbpe=ask_monitors("cbpe", list(scores["cbpe"])))
    for group, names in GROUPS.items():
        own = scores[scores["set"].isin(names)].dropna(subset="expected")
        errors = (own["expected"] - own["real"]).abs().astype(float)
        inside = own["real"].between(own["low"], own["high"]).mean()
        constant = errors.quantile(inside)
        width = np.minimum(own["expected"] + constant, 1) - np.maximum(
            own["expected"] - constant, 0
        )
        figures = errors, (own["cbpe"] - own["one"]).abs(), own["high"] - own["low"], width
        points = [f"{100 * one.mean():.1f}" for one in figures]
        yield [
            group,
            len(own),
            *points[:2],
            f"{inside:.0%}",
            *points[2:],
            f"{own['time'].median():.2f}",
        ]


def sets_and_estimates(data: Path) -> None:
    """Whole batches of a new domain: 90% sets, and the estimate of accuracy in points."""
    scores = each_set(data, on_whole_batches, seeds=1, names=TWENTY + FURTHER).reset_index()
    table(
        [
            "sets",
            "coverage",
            "lowest set's",
            "size",
            "MAPIE's coverage",
            "size",
            "size at our coverage",
        ],
        set_rows(scores),
    )
    table(
        [
            "sets",
            "batches",
            "error",
            "CBPE's",
            "in the range",
            "width",
            "a constant range's",
            "time over `predict`'s",
        ],
        estimate_rows(scores),
    )


def damaged(x: pd.DataFrame, fault: str, rng: np.random.Generator) -> tuple[pd.DataFrame, set[str]]:
    """Damage a random column of numbers that varies in the batch, and return its name too."""
    numbers = x.select_dtypes("number")
    a, b = rng.choice(numbers.columns[numbers.std() > 0], 2, replace=False)
    changes = {
        "stuck": {a: rng.choice(x[a].dropna())},
        "times 1,000": {a: x[a] * 1000},
        "over 100": {a: x[a] / 100},
        "times 10": {a: x[a] * 10},
        "swapped": {a: x[b], b: x[a]},
        "emptied": {a: np.nan},
    }[fault]
    return x.assign(**changes), set(changes)


def on_faults(frame: pd.DataFrame, rng: np.random.Generator) -> Scores:
    """The alarm needs no models. An ordinary batch has no damaged column to name."""
    for train, rows in shift.left_out(frame, rng):
        pool = pool_of(train, model=None)
        cases = [(kind, features(batch), set[str]()) for kind, batch in shift.batches(rows, rng)]
        if (cases[0][1].select_dtypes("number").std() > 0).sum() > 1:
            cases += [(fault, *damaged(cases[0][1], fault, rng)) for fault in FAULTS]
        cases.append(("its own training rows", features(train), set()))
        for kind, batch, columns in cases:
            ranking = pool.rank(batch, top=1)
            named = {alarm["column"] for alarm in ranking.column_alarms}
            shown = list(columns) or list(batch)
            yield {
                "kind": kind,
                "alarm": bool(named & columns) if columns else ranking.novel,
                "case": [part[shown].to_dict("list") for part in (train, batch)]
                if kind in (*FAULTS, "whole")
                else None,
            }


def alarm(data: Path) -> None:
    """Percent of batches from a new domain with an alarm. A damaged column must be named."""
    scores = each_set(data, on_faults, seeds=2, names=TWENTY + FURTHER).reset_index()
    asked = scores["case"].notna() & (scores["seed"] == 0) & scores["set"].isin(TWENTY)
    drifted = pd.Series(ask_monitors("evidently", list(scores["case"][asked])), scores.index[asked])
    # Evidently calls a table drifted if half of its columns are.
    peer = (drifted >= 0.5).groupby(scores["kind"]).mean()
    rates = [
        scores[scores["set"].isin(names)].groupby("kind", sort=False)["alarm"].mean()
        for names in GROUPS.values()
    ]
    table(
        ["batch", *GROUPS, "Evidently, on the twenty"],
        (
            [
                kind,
                *(f"{100 * rate[kind]:.1f}" for rate in rates),
                f"{100 * peer[kind]:.1f}" if kind in peer else "",
            ]
            for kind in rates[0].index
        ),
    )


def retrained(train: pd.DataFrame, labelled: pd.DataFrame, test: pd.DataFrame) -> float:
    """Return the accuracy of LightGBM with the new labels at ten times the weight."""
    x = pd.get_dummies(features(pd.concat([train, labelled, test])), dtype=float).to_numpy()
    y, weights = pd.concat([train, labelled])["label"], [1] * len(train) + [10] * len(labelled)
    model = lightgbm.LGBMClassifier(n_estimators=60, n_jobs=1, verbose=-1).fit(
        x[: len(y)], y, weights
    )
    return float(100 * np.mean(model.predict(x[len(y) :]) == test["label"]))


def with_labels(frame: pd.DataFrame, rng: np.random.Generator) -> Scores:
    """Take labels from a random half of the batch, and score the other half."""
    for train, rows in shift.left_out(frame, rng):
        if len(rows) < 200:
            continue
        pool, batch = pool_of(train), draw(rows, 400, rng).reset_index(drop=True)
        x, y = features(batch), batch["label"]
        for repeat in range(4):
            asked, scored = np.array_split(rng.permutation(len(batch)), 2)
            picks = {
                "none": [],
                "random": asked[:20],
                "suggested": asked[pool.suggest(x.iloc[asked], 20)],
            }
            scores = {
                name: 100 * (pool.predict(x, known=y.where(y.index.isin(own))) == y)[scored].mean()
                for name, own in picks.items()
            }
            if repeat == 0:
                scores["LightGBM"] = (
                    retrained(train, batch.iloc[asked[:60]], batch.iloc[scored])
                    - scores["suggested"]
                )
            yield scores


def few_labels(data: Path) -> None:
    """Twenty labels in a batch of 200 to 400 rows. Gains are in points, with standard errors."""
    scores = each_set(data, with_labels, seeds=1, names=TWENTY + FURTHER)
    means = scores.groupby("set").mean()
    gains = means["suggested"] - means["none"]
    low, seen = means["none"] < 80, means.index.isin(TWENTY)
    parts = {
        "the twenty, under 80%": low & seen,
        "the twenty, the rest": ~low & seen,
        "further": ~seen,
    }
    table(
        [
            "sets",
            "% right with none",
            "random labels",
            "suggested labels",
            "least gain",
            "lead over LightGBM with 60",
        ],
        (
            [
                f"{name} ({chosen.sum()})",
                f"{means['none'][chosen].mean():.1f}",
                shift.lead((means["random"] - means["none"])[chosen]),
                shift.lead(gains[chosen]),
                f"{gains[chosen].min():+.1f} on {gains[chosen].idxmin()}",
                shift.lead(-means["LightGBM"][chosen]),
            ]
            for name, chosen in parts.items()
        ),
    )


if __name__ == "__main__":
    main(sets_and_estimates, alarm, few_labels)
