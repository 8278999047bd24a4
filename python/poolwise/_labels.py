"""Labels are text in the library. This takes them there and back."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from . import _core
from ._call import call, warn

_Type = _core.LabelType


def text(value: Any) -> str:
    """Spell a value as a table would, so that 1 and 1.0 are one label."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def plain(values: NDArray[Any]) -> list[Any]:
    """Return an array's values as Python's own, but for times, which would turn into integers."""
    return list(values if values.dtype.kind in "Mm" else values.tolist())


def _is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def factorize(values: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Return each value's code, -1 if it is missing, and the distinct values."""
    if isinstance(values, np.ndarray) and values.dtype.kind != "O":
        unique, codes = np.unique(values, return_inverse=True)
        distinct = plain(unique)
    else:
        places: dict[Any, int] = {}
        codes = np.array([places.setdefault(value, len(places)) for value in values], np.intp)
        distinct = list(places)
    present = np.array([not _is_missing(value) for value in distinct], bool)
    renumbered = np.where(present, np.cumsum(present) - 1, -1).astype(np.int32)
    return renumbered[codes], [value for value, kept in zip(distinct, present, strict=True) if kept]


def label_type(values: Sequence[Any]) -> _core.LabelType:
    """Tell what distinct labels are."""
    if values and all(isinstance(value, bool | np.bool_) for value in values):
        return _Type.BOOLEAN
    if all(isinstance(value, Integral) for value in values):
        return _Type.INTEGER
    return _Type.REAL if all(isinstance(value, Real) for value in values) else _Type.TEXT


def label_cells(y: Any, *, warn_2d: bool = False) -> NDArray[Any]:
    """Return labels as an array, without the change of type that missing ones often bring."""
    if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1 and hasattr(y, "iloc"):
        column_or_1d(np.zeros((1, 1)), warn=warn_2d)  # This gives the usual warning.
        y = y.iloc[:, 0]
    if hasattr(y, "has_nulls") and y.has_nulls():  # This is a Polars series.
        y = y.to_list()
    elif (
        hasattr(y, "to_pylist") and hasattr(y, "null_count") and y.null_count
    ):  # This is an Arrow array.
        y = y.to_pylist()
    elif isinstance(y, np.ma.MaskedArray):
        y = np.where(y.mask, np.array(None), y.data).tolist()
    elif hasattr(y, "isna") and not isinstance(getattr(y, "dtype", None), np.dtype | None):
        y = y.astype(object) if y.isna().any() else y
    # NumPy would turn a NaN among strings into the string "nan".
    cells = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    return cells if cells.ndim == 1 else np.asarray(column_or_1d(cells, warn=warn_2d))


class Labels:
    """Labels, groups or domains as the library takes them. None and NaN are missing."""

    def __init__(self, name: str, y: Any, *, warn_2d: bool = False) -> None:
        cells = label_cells(y, warn_2d=warn_2d)
        codes, self.values = factorize(cells)
        self._dtype = cells.dtype
        self.type = label_type(self.values)
        levels: dict[str, int] = {}
        places = [levels.setdefault(text(value), len(levels)) for value in self.values]
        column = _core.Column.categories(name, np.array([*places, -1], np.int32)[codes], [*levels])
        self.column = column.known_labels([], call())

    def classes(self, names: Sequence[str]) -> NDArray[Any]:
        """Return the values that have these names in the library, in scikit-learn's order."""
        by_name = {text(value): value for value in self.values}
        values = [by_name[name] for name in names]
        with suppress(TypeError):  # Values of several types have no order.
            values = sorted(values)
        if self._dtype.kind != "O":
            return np.array(values, self._dtype)
        if self.type is not _Type.TEXT:
            return restore([text(value) for value in values], self.type)
        return np.fromiter(values, object)


class Targets:
    """The targets of a regression as the library takes them. None and NaN are missing."""

    type = _Type.CONTINUOUS

    def __init__(self, name: str, y: Any, *, warn_2d: bool = False) -> None:
        cells = label_cells(y, warn_2d=warn_2d)
        if cells.dtype.kind in "biuf":
            self.column = _core.Column.numbers(name, cells.astype(np.float64))
        else:  # The library reads any other cells as it would a file's.
            self.column = Labels(name, cells).column


def to_labels(y: Any, regress: bool) -> Labels | Targets:
    """Convert `y` as the task needs it, unless that has been done."""
    if isinstance(y, Labels | Targets):
        return y
    return Targets("y", y) if regress else Labels("y", y)


def answers(predictions: _core.Predictions) -> NDArray[Any]:
    """Return each row's value, or its class with the type that the labels had."""
    if predictions.label_type is _Type.CONTINUOUS:
        return predictions.values
    return np.asarray(restore(predictions.classes, predictions.label_type)[predictions.labels])


def check_alignment(X: Any, y: Any) -> None:
    """Warn if pandas indexes show that the rows and their labels are in different orders."""
    ours, theirs = (getattr(one, "index", None) if hasattr(one, "iloc") else None for one in (X, y))
    if ours is None or theirs is None or len(ours) != len(theirs) or ours.equals(theirs):
        return
    warn(
        "X and y have different indexes, but rows are paired by position; "
        "pass y.loc[X.index], or y.to_numpy() if the order is right"
    )


def restore(classes: Sequence[str], kind: _core.LabelType) -> NDArray[Any]:
    """Give class names the type that the labels had."""
    try:
        if kind is _Type.BOOLEAN:
            return np.array([bool(["False", "True"].index(name)) for name in classes])
        if kind is not _Type.TEXT:
            return np.array([(int if kind is _Type.INTEGER else float)(name) for name in classes])
    except ValueError:
        pass  # Another tool's model, or a later label, brought a class of another type.
    return np.array(classes, dtype=object)
