"""Pools over Dask data frames, on whichever Dask scheduler is current.

Workers send back fingerprints, models and partial sums as bytes, and the library merges them. No
worker opens the pool's file.

Examples
--------
>>> import dask.dataframe as dd, numpy as np, pandas as pd, poolwise.dask
>>> rows = pd.DataFrame({"x": np.r_[0:1:60j, 5:6:60j], "site": np.repeat(["a", "b"], 60)})
>>> rows["label"] = rows["x"] % 1 > 0.5
>>> pool = poolwise.Pool()
>>> poolwise.dask.add_by(pool, dd.from_pandas(rows, npartitions=3), by="site", target="label")
['a', 'b']
>>> poolwise.dask.rank(pool, dd.from_pandas(rows[60:], npartitions=2)).names
['b', 'a']
"""

import copy
from itertools import accumulate
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd

from . import _core
from ._call import call
from ._classifier import Classifier
from ._labels import restore
from ._pool import Pool
from ._results import Ranking
from ._tables import to_dataset, to_table, training_table

__all__ = ["add_by", "predict", "rank"]

_PLACE = "poolwise place"
_GROUP = "poolwise group"


def _in_memory(pool: Pool, content: bytes) -> Pool:
    """Return a pool with the same settings and loader, which travels without its file."""
    portable = Pool.__new__(Pool)
    portable.__setstate__(
        vars(pool) | {"path": None, "_pool": content, "_external": copy.deepcopy(pool._external)}
    )
    return portable


def _number_rows(part: Any, partition_info: dict[str, int] | None = None) -> Any:
    first = (partition_info or {"number": 0})["number"] << 40
    return part.assign(**{_PLACE: range(first, first + len(part))})


def _train(empty: Pool, rows: Any, features: list[str], roles: dict[str, Any], model: Any) -> Pool:
    pool = copy.deepcopy(empty)
    rows = rows.sort_values(_PLACE)  # a shuffle loses the order, and the folds follow it
    given = {role: None if name is None else rows[name] for role, name in roles.items()}
    options = pool._plan(model, None, replace=False, no_rows=False)
    options.overall = False
    weights = (
        model._weights(given["y"], given["weights"])
        if isinstance(model, Classifier)
        else given["weights"]
    )
    data = to_dataset(
        to_table(rows[features]),
        given["y"],
        groups=given["groups"],
        domains=given["by"],
        sample_weight=weights,
        find_ids=False,
    )
    pool._pool.add_by_domain(data, options, call(pool.n_jobs))
    return pool


def add_by(
    pool: Pool,
    frame: Any,
    *,
    by: str,
    target: str | None = None,
    model: Classifier | str | None = "train",
    weights: str | None = None,
    groups: str | None = None,
    replace: bool = False,
) -> list[str]:
    """Train a member for each value of a column, across the workers, and add them all at once.

    The members are those of ``pool.add_by(..., overall=False)``. Each group must fit on one worker.

    Parameters
    ----------
    pool : Pool
    frame : Dask data frame
        For a new pool, its first partition tells which columns are ids or dates.
    by, target, weights, groups : str
        Column names.
    model, replace
        As in `Pool.add`.
    """
    roles = {"by": by, "y": target, "weights": weights, "groups": groups}
    named = list(dict.fromkeys(name for name in roles.values() if name is not None))
    schema = pool._pool.schema()
    if schema is None:
        first = frame.drop(columns=named).partitions[0].compute()
        schema = to_dataset(training_table(first), include=getattr(model, "include", None)).schema
    values = frame[by].dropna().unique().compute().tolist()
    # Each group goes to a partition of its own.
    places = {value: place for place, value in enumerate(values)}
    rows = frame[[*schema.names, *named]].map_partitions(_number_rows).dropna(subset=[by])
    rows = rows.assign(**{_GROUP: rows[by].map(places, meta=(by, "int64")).astype("int64")})
    parts = rows.set_index(_GROUP, divisions=[*range(len(values)), len(values) - 1]).to_delayed()

    empty = _in_memory(pool, pool._pool.without_members().serialize())
    trained = dask.compute(
        *(dask.delayed(_train)(empty, part, schema.names, roles, model) for part in parts)
    )
    for other in trained[1:]:
        trained[0].merge(other)
    pool.merge(trained[0], replace=replace)
    return list(trained[0].names)


def _summarize(pool: Pool, part: Any, first_row: int, total_rows: int) -> bytes:
    return pool._pool.summarize(to_table(part), first_row, total_rows, call(pool.n_jobs))


def _summaries(shipped: Any, frame: Any) -> list[bytes]:
    sizes = frame.map_partitions(len).compute().tolist()
    tasks = zip(
        frame.to_delayed(optimize_graph=False), accumulate(sizes, initial=0), sizes, strict=False
    )
    return list(
        dask.compute(
            *(
                dask.delayed(_summarize)(shipped, part, first, sum(sizes))
                for part, first, size in tasks
                if size
            )
        )
    )


def _ship(pool: Pool) -> tuple[Pool, Any]:
    """Freeze the pool, so that every worker and the client see one state."""
    frozen = _in_memory(pool, pool._pool.serialize())
    return frozen, dask.delayed(frozen, traverse=False)


def rank(
    pool: Pool, frame: Any, *, top: int | None = None, score: str = "mmd", estimator: str = "biased"
) -> Ranking:
    """Rank the members for all of a Dask data frame's rows. The options are `Pool.rank`'s."""
    frozen, shipped = _ship(pool)
    batch = _core.Batch.from_summaries(_summaries(shipped, frame))
    return frozen._rank(batch, None, top, score, estimator, None)


def _predict_part(pool: Pool, part: Any, weights: bytes, proba: bool) -> Any:
    if len(part) == 0:
        return _shape(pool, proba)
    blend = pool._pool.restore_blend(weights)
    predictions = blend.predict(to_table(part), pool._external.runner(part), call(pool.n_jobs))
    classes = restore(predictions.classes, pool._pool.label_type())
    if proba:
        return pd.DataFrame(predictions.probabilities, part.index, classes)
    return pd.Series(classes[predictions.labels], part.index, classes.dtype, "prediction")


def _shape(pool: Pool, proba: bool) -> Any:
    classes = pool.classes_
    return (
        pd.DataFrame(columns=classes, dtype=float)
        if proba
        else pd.Series(name="prediction", dtype=classes.dtype)
    )


def predict(
    pool: Pool, frame: Any, combine: str | None = None, *, proba: bool = False, **options: Any
) -> Any:
    """Choose the models for the whole frame now, and return a lazy prediction of each partition.

    The result is a Dask series of labels, or with `proba` a frame with a column for each class. The
    other options are `Pool.predict`'s.
    """
    frozen, shipped = _ship(pool)
    weights = frozen._choose(
        _core.Batch.from_summaries(_summaries(shipped, frame)), combine, **options
    ).serialize()
    parts = [
        dask.delayed(_predict_part)(shipped, part, weights, proba) for part in frame.to_delayed()
    ]
    return dd.from_delayed(
        parts, meta=_shape(frozen, proba), divisions=frame.divisions, verify_meta=False
    )
