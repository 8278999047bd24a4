"""Puts rows together with what is known about them."""

from typing import Any

import numpy as np

from . import _core
from ._call import call
from ._labels import Labels, Targets, check_alignment, text, to_labels
from ._options import configure
from ._tables import to_table


def listed(how: Any, name: str) -> list[str]:
    """Return one of an estimator's lists of columns or values, as text."""
    given = getattr(how, name, None)
    return [] if given is None else [text(one) for one in np.array(given, object, ndmin=1)]


def _new_dataset(
    table: _core.Table, labels: Labels | Targets | None, how: Any, keep_empty: bool
) -> _core.Dataset:
    values = {"types": getattr(how, "types", None), "missing": listed(how, "missing")}
    options, ignored = configure(_core.ReadOptions(), values), listed(how, "ignore")
    table = table.settled(options, ignored, call())
    include, column = listed(how, "include"), labels.column if labels else None
    return _core.Dataset.of_new_table(table, options, include, ignored, keep_empty, column, call())


def to_domains(by: Any, period: str | None) -> _core.Column:
    """Convert each row's domain, or with `period` each row's date."""
    if isinstance(by, str):
        raise _core.OptionError(f"by takes a value for each row, as in frame[{by!r}]")
    if period is None:
        return Labels("groups", by).column
    dates = by.to_frame() if hasattr(by, "to_frame") else np.asarray(by).reshape(-1, 1)
    return _core.periods(to_table(dates).first_column, period)


def to_dataset(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    domains: Any = None,
    period: str | None = None,
    sample_weight: Any = None,
    how: Any = None,
    new: bool = True,
    keep_empty: bool = False,
    schema: _core.Schema | None = None,
    regress: bool = False,
) -> _core.Dataset:
    """Convert rows and labels.

    For a `new` model or pool, this works out what the columns mean and which are features, as far
    as the estimator in `how` does not say. Otherwise the stored columns will decide.
    """
    table = to_table(X)
    labels = None if y is None else to_labels(y, regress)
    if schema is not None:
        data = _core.Dataset.of_schema(table, schema)
    else:
        data = _new_dataset(table, labels, how, keep_empty) if new else _core.Dataset(table)
        data.set_missing(listed(how, "missing"))
    if labels is not None:
        check_alignment(X, y)
        data.labels, data.label_type = labels.column, labels.type
    if isinstance(labels, Targets):
        data.set_targets(labels.column)
    if groups is not None:
        data.groups = Labels("groups", groups).column
    if domains is not None:
        data.domains = to_domains(domains, period)
    if sample_weight is not None:
        weights = np.ascontiguousarray(np.asarray(sample_weight), np.float64)
        if weights.ndim != 1:
            raise _core.DataError("sample_weight needs one number for each row")
        data.set_weights(weights)
    return data
