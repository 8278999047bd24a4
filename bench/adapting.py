"""What a pool gains on a new domain by fitting itself, beside one model and skada's methods."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import skada

import poolwise as pw
import shift
from datasets import features
from harness import main, table
from shift import Scores, each_set, lead, pool_of, right, with_means

ADAPTERS = {
    "CORAL": skada.CORALAdapter,
    "optimal transport": skada.LinearOTMappingAdapter,
    "reweighting": skada.DiscriminatorReweightAdapter,
    "subspace alignment": skada.SubspaceAlignmentAdapter,
}


def on_new_domains(frame: pd.DataFrame, rng: np.random.Generator) -> Scores:
    """Score the pool and one model on each kind of batch."""
    for train, rows in shift.left_out(frame, rng):
        pool, one = pool_of(train), pw.Classifier(n_jobs=1).fit(features(train), train["label"])
        for kind, batch in shift.batches(rows, rng):
            yield {
                "kind": kind,
                "one": right(one, batch),
                "unadapted": right(pool, batch, adapt="off"),
                "pool": right(pool, batch),
            }


def new_domains(data: Path) -> None:
    """A new domain: percent right for one model on whole batches, and the pool's lead in points."""
    scores = each_set(data, on_new_domains, names=shift.TWENTY + shift.FURTHER)
    scores = scores.groupby(["set", "seed", "kind"]).mean().unstack()
    rows = with_means(scores).groupby("set", sort=False)
    table(
        ["set", "one model", "unadapted", *shift.KINDS],
        (
            [
                name,
                f"{own['one', 'whole'].mean():.1f}",
                lead(own["unadapted", "whole"] - own["one", "whole"]),
                *(lead(own["pool", kind] - own["one", kind]) for kind in shift.KINDS),
            ]
            for name, own in rows
        ),
    )


def standardized(train: pd.DataFrame, batch: pd.DataFrame) -> np.ndarray:
    """Return the rows of both as numbers, since skada takes no categories or missing cells."""
    x = pd.get_dummies(features(pd.concat([train, batch])), dtype=float)
    x = x.loc[:, x[: len(train)].std() > 0]
    return ((x - x[: len(train)].mean()) / x[: len(train)].std()).fillna(0).to_numpy()


def with_skada(frame: pd.DataFrame, rng: np.random.Generator) -> Scores:
    """Adapt the training rows to each whole batch, and train the default model on them."""
    for train, rows in shift.left_out(frame, rng):
        batch = shift.draw(rows, 400, rng)
        x, source = standardized(train, batch), np.arange(len(train) + len(batch)) < len(train)
        scores = {"pool": right(pool_of(train), batch)}
        for name, adapter in ADAPTERS.items():
            result = x  # Where a method fails on degenerate rows, they stay as they are.
            with suppress(ValueError):
                result = adapter().fit_transform(x, sample_domain=np.where(source, 1, -1))
            moved, extra = result if isinstance(result, tuple) else (result, {})
            weights = extra["sample_weight"][source] if extra else None
            model = pw.Classifier(n_jobs=1).fit(moved[source], train["label"], weights)
            scores[name] = 100 * np.mean(model.predict(moved[~source]) == batch["label"])
        yield scores


def peers(data: Path) -> None:
    """Percent right on whole batches of a new domain, with one seed."""
    scores = each_set(data, with_skada, seeds=1).groupby(["set", "seed"]).mean()
    means = with_means(scores).droplevel("seed")[-3:]
    table(["sets", *means], ([name, *(f"{x:.1f}" for x in row)] for name, row in means.iterrows()))


if __name__ == "__main__":
    main(new_domains, peers)
