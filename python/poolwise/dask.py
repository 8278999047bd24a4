"""Pools over Dask data frames, on whichever Dask scheduler is current.

Workers send back fingerprints, models and partial sums as bytes, and the library merges them. No
worker opens the pool's file, or is sent the samples that it holds.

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
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import dask
import numpy as np
import pandas as pd

from . import _core
from ._call import call
from ._classifier import Classifier
from ._dataset import listed, to_dataset
from ._labels import Labels, answers, restore
from ._model import Model
from ._options import takes
from ._pool import Pool
from ._results import Ranking
from ._tables import column_names, to_table

__all__ = ["add_by", "predict", "rank"]

_PLACE = "poolwise place"
_GROUP = "poolwise group"
_FILLER = "poolwise filler"


def _in_memory(pool: Pool, content: bytes) -> Pool:
    """Return a pool with the same settings and loader, which travels without its file."""
    portable = Pool.__new__(Pool)
    portable.__setstate__(
        vars(pool) | {"path": None, "_pool": content, "_external": copy.deepcopy(pool._external)}
    )
    return portable


def _usable_rows(
    part: Any, sources: dict[str, Any], partition_info: dict[str, int] | None = None
) -> Any:
    """Return the rows that would be trained on, under new column names and with their places."""
    first = (partition_info or {"number": 0})["number"] << 40
    rows = part[list(sources.values())].set_axis(list(sources), axis=1)
    rows = rows.assign(**{_PLACE: range(first, first + len(part))})
    rows = rows.dropna(subset=[role for role in ("by", "y") if role in sources])
    return rows[rows["weights"].fillna(1) != 0] if "weights" in sources else rows


def _number_groups(part: Any, values: list[Any]) -> Any:
    return part.assign(**{_GROUP: pd.Index(values).get_indexer(part["by"])})


def _judge_columns(columns: Any, first: int, names: list[str], how: Classifier) -> dict[int, Any]:
    """Return the positions and readings of the features among whole columns, from `first` on."""
    columns = columns.set_axis(names, axis=1)
    # With a column that is always a feature beside them, these are judged as in the whole frame,
    # where only the very first can be a row index.
    shift = min(first, 1)
    columns.insert(0 if shift else len(names), _FILLER, 0.5)
    features = to_dataset(columns, how=how).schema.features
    return {first + k - shift: one for k, one in features.items() if columns.columns[k] != _FILLER}


def _find_features(frame: Any, model: Any, include_all: bool = False) -> dict[int, Any]:
    """Choose a new pool's columns as one process would, a partition's worth of cells at a time."""
    labels = frame.columns.tolist()
    names, named = column_names(labels)
    given = model if isinstance(model, Model) else Classifier()
    tasks = []
    for part in np.array_split(np.arange(len(labels)), min(len(labels), frame.npartitions)):
        own = [names[k] for k in part]
        (whole,) = frame[[labels[k] for k in part]].repartition(npartitions=1).to_delayed()
        how = Classifier(
            types={name: kind for name, kind in (given.types or {}).items() if str(name) in own},
            missing=given.missing,
            include=[n for n in own if include_all or not named or n in listed(given, "include")],
            ignore=[name for name in own if name in listed(given, "ignore")],
        )
        tasks.append(dask.delayed(_judge_columns)(whole, int(part[0]), own, how))
    features = {k: one for found in dask.compute(*tasks) for k, one in found.items()}
    return features if features or include_all else _find_features(frame, model, True)


def _new_schema(labels: list[Any], features: dict[int, Any], model: Any) -> _core.Schema:
    names, named = column_names(labels)
    names = names if named else [f"c{k + 1}" for k in range(len(names))]
    return _core.Schema(names, named, features, listed(model, "missing"))


def _train(
    empty: Pool,
    rows: Any,
    labels: list[Any],
    features: dict[int, Any],
    roles: dict[str, Any],
    model: Any,
    classes: list[str],
    keep_rows: int | None,
) -> Pool:
    pool = copy.deepcopy(empty)
    rows = rows.sort_values(_PLACE)  # A shuffle loses the order, which the folds depend on.
    given = {role: None if label is None else rows[role] for role, label in roles.items()}
    schema = pool._pool.schema() or _new_schema(labels, features, model)
    columns = rows.iloc[:, : len(schema.names)].set_axis(schema.names, axis=1)
    options = pool._add_options(model, keep_rows=keep_rows, fit=False)
    options.known_classes = classes
    data = to_dataset(
        columns,
        given["y"],
        groups=given["groups"],
        domains=given["by"],
        sample_weight=given["weights"],
        schema=schema,
        regress=pool._regresses(model),
    )
    pool._pool.add_by_domain(data, options, call(pool._n_jobs(model)))
    return pool


def _judge_target(pool: Pool, labels: Any, model: Any) -> list[str]:
    """Judge the target on all its rows, and return its classes."""
    counts = labels.value_counts(dropna=False).compute()
    counts = counts[counts > 0]
    given = Labels("y", counts.index.to_series())
    train = pool._add_options(model).train
    return _core.check_target(
        given.column, int(counts.sum()), given.type, train, pool._pool.classes()
    )


def add_by(
    pool: Pool,
    frame: Any,
    *,
    by: str | int,
    target: str | int | None = None,
    model: Model | str | None = "train",
    weights: str | int | None = None,
    groups: str | int | None = None,
    replace: bool = False,
    keep_rows: int | None = None,
    overall: bool | None = None,
    order: Sequence[Any] | None = None,
    metric: str | None = None,
    positive: Any = None,
    fit: bool = True,
) -> list[str]:
    """Train a member for each value of a column, across the workers, and add them all at once.

    The pool is the one that `Pool.add_by` makes. Each group must fit on one worker, and all the
    samples in this process, which fits the pool; `keep_rows` bounds them.

    Parameters
    ----------
    pool : Pool
    frame : Dask data frame
        For a new pool, each column must fit on one worker too, where its type is worked out.
    by, target, weights, groups : str or int
        Column labels.
    model, replace, keep_rows, overall, order, metric, positive, fit
        As in `Pool.add_by`.
    """
    pool._pool.require_writable()
    settings = pool._add_options(
        model, keep_rows=keep_rows, overall=overall, order=order, metric=metric, positive=positive
    )
    if pool.info().no_rows:
        raise _core.OptionError("workers cannot add to a pool with no_rows; use Pool.add_by")
    roles = {"by": by, "y": target, "weights": weights, "groups": groups}
    labels = [label for label in frame.columns if label not in roles.values()]
    if (schema := pool._pool.schema()) is None:
        features = _find_features(frame[labels], model)
        positions = list(features)
    else:
        features = {}
        positions = schema.locate(to_table(pd.DataFrame([[0] * len(labels)], columns=labels)))
    classes = (
        []
        if target is None or pool._regresses(model)
        else _judge_target(pool, frame[target], model)
    )

    # A shuffle needs names that are text. The features come first, in the pool's order.
    sources = {f"feature {k}": labels[k] for k in positions}
    sources |= {role: label for role, label in roles.items() if label is not None}
    needed = frame[list(dict.fromkeys(sources.values()))]
    rows = needed.map_partitions(_usable_rows, sources)
    values = rows["by"].unique().compute().tolist()
    if not values:
        raise _core.DataError(f"the data frame has no usable row with a value of {by!r}.")
    # Each group goes to a partition of its own.
    rows = rows.map_partitions(_number_groups, values)
    parts = rows.set_index(_GROUP, divisions=[*range(len(values)), len(values) - 1]).to_delayed()

    empty = _in_memory(pool, pool._pool.without_members().serialize())
    train = dask.delayed(_train)
    trained = dask.compute(
        *(train(empty, part, labels, features, roles, model, classes, keep_rows) for part in parts)
    )
    for other in trained[1:]:
        trained[0].merge(other)
    pool.merge(trained[0], replace=replace)
    pool._pool.configure(settings)
    if fit:
        pool.fit()
    return list(trained[0].names)


def _summarize(pool: Pool, part: Any, first_row: int, total_rows: int) -> bytes:
    return pool._pool.summarize(to_table(part), first_row, total_rows, call(pool.n_jobs))


def _summaries(shipped: Any, frame: Any) -> list[bytes]:
    # Dask may fuse partitions differently in each query, so sizes and sums come from one list.
    parts = frame.to_delayed()
    sizes = dask.compute(*(dask.delayed(len)(part) for part in parts))
    tasks = zip(parts, accumulate(sizes, initial=0), sizes, strict=False)
    return list(
        dask.compute(
            *(
                dask.delayed(_summarize)(shipped, part, first, sum(sizes))
                for part, first, size in tasks
                if size
            )
        )
    )


def _ship(pool: Pool, fitted: bool) -> tuple[Pool, Any]:
    """Freeze the pool, so that every worker and the client see one state."""
    frozen = _in_memory(pool, pool._pool.serialize_without_samples(fitted, call(pool.n_jobs)))
    return frozen, dask.delayed(frozen, traverse=False)


@takes(_core.RankOptions, without=("ifgt",))
def rank(pool: Pool, frame: Any, **options: Any) -> Ranking:
    """Rank the members for all of a Dask data frame's rows. The options are `Pool.rank`'s."""
    frozen, shipped = _ship(pool, fitted=False)
    batch = _core.Batch.from_summaries(_summaries(shipped, frame))
    return frozen._rank(batch, None, options)


def _predict_part(part: Any, pool: Pool, weights: bytes, proba: bool) -> Any:
    if len(part) == 0:
        return _shape(pool, proba)
    blend = pool._pool.restore_blend(weights, call(pool.n_jobs))
    outputs = _core.Outputs.PROBABILITIES if proba else _core.Outputs.LABELS
    predictions = pool._apply(blend, part, to_table(part), outputs)
    if proba:
        classes = restore(predictions.classes, predictions.label_type)
        return pd.DataFrame(predictions.probabilities, part.index, classes)
    labels = answers(predictions)
    return pd.Series(labels, part.index, labels.dtype, "prediction")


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

    The result is a Dask series of labels or values, or with `proba` a frame with a column for each
    class. The other options are `Pool.predict`'s, except `by`, `period`, `known` and `y`.
    """
    if "coverage" in options:
        raise _core.OptionError(
            "a coverage is given in one process; use Pool.predict_set or Pool.predict_interval"
        )
    if proba:
        pool._require_task("proba", regress=False)
    frozen, shipped = _ship(pool, fitted=combine in (None, "blend"))
    weights = frozen._choose(
        _core.Batch.from_summaries(_summaries(shipped, frame)), None, combine=combine, **options
    ).serialize()
    return frame.map_partitions(
        _predict_part, shipped, weights, proba, meta=_shape(frozen, proba), enforce_metadata=False
    )
