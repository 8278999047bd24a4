"""Pools beside those of release 0.1.0, which had no fit. `make` installs it in build/released."""

import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import datasets
import poolwise as pw
import shift
from datasets import Shape, features
from harness import BIN, best_time, duration, main, table, timed
from shift import Scores, each_set, lead, pool_of, right, with_means

RELEASE = BIN.parent / "released"
CALL = "import pickle, sys, released; sys.stdout.buffer.write(released.answer(sys.stdin.buffer))"


def answer(source: Any) -> bytes:
    """Run a job of this module that another process has sent."""
    warnings.simplefilter("ignore")
    if not Path(pw.__file__).is_relative_to(RELEASE):
        raise SystemExit(f"expected the release in {RELEASE}, but imported {pw.__file__}")
    name, arguments = pickle.load(source)
    return pickle.dumps(globals()[name](*arguments))


def both(job: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    """Return a job's result under this checkout, and then under the release."""
    paths = f"{RELEASE}:{Path(__file__).parent}"
    done = subprocess.run(
        [sys.executable, "-c", CALL],
        input=pickle.dumps((job.__name__, arguments)),
        env=os.environ | {"PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        check=True,
    )
    return job(*arguments), pickle.loads(done.stdout)


def on_known_domains(frame: pd.DataFrame, rng: np.random.Generator) -> Scores:
    """Hold out 30% of each domain, and score it alone, mixed, and as a stream of recurring runs."""
    held_out = frame.groupby("domain").sample(frac=0.3, random_state=rng)
    pool = pool_of(shift.training_rows(frame.drop(held_out.index), rng))
    domains = [rows.sort_index() for _, rows in held_out.groupby("domain")]
    for rows in domains:
        yield {"kind": "known", "right": right(pool, shift.draw(rows, 100, rng))}
        start = rng.integers(max(1, len(rows) - 99))
        yield {"kind": "known, a run", "right": right(pool, rows.iloc[start : start + 100])}
    for count in (2, 4, len(domains)):
        chosen = rng.permutation(len(domains))[:count]
        mixed = pd.concat(shift.draw(domains[d], 60, rng) for d in chosen)
        yield {"kind": "mixed", "right": right(pool, mixed)}
    runs = [shift.draw(domains[d], 400, rng) for d in rng.integers(len(domains), size=12)]
    stream = pd.concat(run.sample(frac=1, random_state=rng) for run in runs)
    predictions = pw.Stream(pool).process(features(stream)).predictions
    yield {"kind": "recurring stream", "right": 100 * np.mean(predictions == stream["label"])}


def score_known(data: Path) -> Any:
    """Return the mean accuracy of each kind, by set and seed."""
    scores = each_set(data, on_known_domains)
    return with_means(scores.groupby(["set", "seed", "kind"])["right"].mean().unstack())


def known_domains(data: Path) -> None:
    """Domains that the pool knows: percent right, and the lead over the release in points."""
    ours, theirs = both(score_known, data)
    gaps = (ours - theirs).groupby("set").mean()
    table(
        ["batches", "poolwise", "0.1.0", "lead", "least lead"],
        (
            [
                kind,
                *(f"{one.loc['**all twenty**', kind].mean():.2f}" for one in (ours, theirs)),
                lead((ours - theirs).loc["**all twenty**", kind], digits=2),
                f"{gaps[kind].min():+.1f} on {gaps[kind].idxmin()}",
            ]
            for kind in ours
        ),
    )


def large_split(data: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Hold out every fourth domain, and a tenth of the others' rows."""
    if name == "simulated":
        frame = Shape(1_480_000, 12, classes=3, domains=16).history()
    else:
        frame = datasets.read(data, name)
    new = frame["domain"].isin(frame["domain"].unique()[3::4])
    test = new | (np.random.default_rng(0).random(len(frame)) < 0.1)
    return frame[~test], frame[test].assign(kind=np.where(new[test], "new", "known"))


def by_domain(model: Any, test: pd.DataFrame) -> Any:
    """Return the accuracy on up to 10,000 rows of each domain."""
    groups = test.groupby(["kind", "domain"])
    return pd.Series(
        {key: right(model, rows[:10_000].drop(columns="kind")) for key, rows in groups}
    )


def score_large(data: Path, name: str) -> Any:
    """Return the accuracies of a pool of all the training rows."""
    train, test = large_split(data, name)
    pool = pw.Pool()
    pool.add_by(train["domain"], features(train), train["label"])
    return by_domain(pool, test)


def all_rows(data: Path) -> None:
    """Every row of large tables. Leads are in points, with standard errors over the domains."""

    def rows() -> Iterator[list[Any]]:
        for name in ("bank_months", "rain_australia", "simulated"):
            ours, theirs = both(score_large, data, name)
            train, test = large_split(data, name)
            one = by_domain(pw.Classifier().fit(features(train), train["label"]), test)
            for kind in ("known", "new"):
                leads = (lead((ours - other)[kind], digits=2) for other in (theirs, one))
                yield [f"{name}, {len(train):,} rows", kind, f"{ours[kind].mean():.2f}", *leads]

    table(["set", "domains", "% right", "over 0.1.0", "over one model"], rows())


def time_jobs(data: Path, name: str) -> dict[str, float]:
    """Time a pool of up to 1,000 rows a domain, on the last domain, which it has not seen."""
    frame = shift.domains(data, name)
    new = frame["domain"] == frame["domain"].iloc[-1]
    train = frame[~new].groupby("domain").head(1000)
    batch = features(frame[new]).sample(10_000, replace=True, random_state=0)
    pool = pw.Pool()
    return {
        "add_by": timed(pool.add_by, train["domain"], features(train), train["label"])[0],
        "predict 10,000 rows": best_time(pool.predict, batch, budget=0.2),
        "predict 100 rows": best_time(pool.predict, batch[:100], budget=0.1),
        "rank 1,000 rows": best_time(pool.rank, batch[:1000], budget=0.1),
    }


def time_all(data: Path) -> Any:
    """Return the times of each job on each set."""
    return pd.DataFrame({name: time_jobs(data, name) for name in shift.TWENTY}).T


def speed(data: Path) -> None:
    """Time over the release's, on the twenty sets."""
    ours, theirs = both(time_all, data)
    ratios = ours / theirs
    table(
        ["job", "median time", "ratio, geometric mean", "largest ratio"],
        (
            [
                job,
                duration(ours[job].median()),
                f"{np.exp(np.log(own).mean()):.2f}",
                f"{own.max():.2f} on {own.idxmax()}",
            ]
            for job, own in ratios.items()
        ),
    )


def growth(_: Path) -> None:
    """Simulated pools: the fit of 60,000 rows under the fast preset, and a loop of adds."""

    def fit(members: int) -> float:
        history, pool = Shape(60_000, 12, domains=members).history(), pw.Pool(preset="fast")
        pool.add_by(history["domain"], features(history), history["label"], fit=False)
        return timed(pool.fit)[0]

    def adds(members: int) -> float:
        rows, pool = Shape(50, 12).history(), pw.Pool()
        x, y, how = features(rows).to_numpy(), rows["label"], pw.Classifier(learners=["lda"])
        return sum(timed(pool.add, str(i), x, y, model=how)[0] for i in range(members))

    jobs = [("fit", fit, 100), ("a loop of `add`", adds, 1000)]
    table(
        ["job", "members", "time", "with ten times the members"],
        ([name, f"{n:,}", duration(job(n)), duration(job(10 * n))] for name, job, n in jobs),
    )


if __name__ == "__main__":
    main(known_domains, all_rows, speed, growth)
