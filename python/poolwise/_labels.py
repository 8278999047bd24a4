"""Labels are text in the library. This takes them there and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from . import _core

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
    kinds = {np.asarray(value).dtype.kind for value in values}
    if kinds == {"b"}:
        return _Type.BOOLEAN
    if kinds <= {"i", "u"}:
        return _Type.INTEGER
    return _Type.REAL if kinds <= {"i", "u", "f"} else _Type.TEXT


def label_column(name: str, y: Any) -> tuple[_core.Column, _core.LabelType]:
    """Convert labels or groups. None and NaN are missing."""
    # NumPy would turn a NaN among strings into the string "nan".
    cells = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    codes, values = factorize(cells if cells.ndim == 1 else column_or_1d(cells))
    levels = [text(value) for value in values]
    if len(set(levels)) < len(levels):
        raise _core.DataError(f"{name} has different values that read the same, such as 1 and '1'")
    return _core.Column.categories(name, codes, levels), label_type(values)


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
