"""Arrays, data frames and sparse matrices as the library's tables, with no copy where it can."""

import numbers
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from os import PathLike
from typing import Any

import numpy as np
from sklearn.utils import check_array

from . import _core
from ._call import call
from ._labels import factorize, text

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_BLANKS = ("", "?")
_PLAIN = ("int", "uint", "float", "bool", "object", "str")
_FEW_ROWS = 1000
_LONG = 2**53
_LISTS = (list, tuple, np.ndarray)


def _categories(name: str, codes: Any, values: Sequence[Any]) -> _core.Column:
    """Make a column from codes, -1 for missing. Values that read the same become one level."""
    levels: dict[str, int] = {}
    places = [
        -1 if word in _BLANKS else levels.setdefault(word, len(levels))
        for word in map(text, values)
    ]
    return _core.Column.categories(name, np.array([*places, -1], np.int32)[codes], list(levels))


def _is_number(value: Any) -> bool:
    if isinstance(value, numbers.Integral):
        return not isinstance(value, bool) and abs(int(value)) < _LONG
    return isinstance(value, numbers.Real | Decimal)


def _object_column(name: str, codes: Any, values: Sequence[Any]) -> _core.Column:
    if all(map(_is_number, values)):
        return _core.Column.numbers(name, np.array([*values, np.nan], np.float64)[codes])
    return _categories(name, codes, values)


def _vector_column(name: str, cells: Sequence[Any]) -> _core.Column:
    """Make a column from cells that are lists or arrays. It may turn out never to be used."""
    cells = [cell.ravel() if isinstance(cell, np.ndarray) else cell for cell in cells]
    rows = [k for k, cell in enumerate(cells) if isinstance(cell, _LISTS) and len(cell)]
    try:
        given = np.array([cells[k] for k in rows], np.float64)
    except (TypeError, ValueError):
        given = np.empty(0)
    if given.ndim != 2:
        texts = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
        column = _categories(name, *factorize([str(cell) for cell in texts]))
        return column.unreadable("its cells are neither values nor vectors of one length")
    values = np.full((len(cells), given.shape[1]), np.nan)
    values[rows] = given
    return _core.Column.vectors(name, values.ravel(), given.shape[1])


def _list_column(name: str, cells: list[Any]) -> _core.Column:
    if column := _core.Column.of_list(name, cells):
        return column
    if any(isinstance(cell, (*_LISTS, dict, set)) for cell in cells):
        return _vector_column(name, cells)
    return _object_column(name, *factorize(cells))


def _time_column(name: str, series: Any) -> _core.Column:
    dates = series.dtype.kind == "M"
    if dates and series.dt.tz is not None:
        series = series.dt.tz_convert(None)
    times = series.to_numpy(f"{series.dtype.kind}8[us]", na_value=np.datetime64("NaT"))
    seconds = np.where(np.isnat(times), np.nan, times.view(np.int64) / 1e6)
    kind = _core.ColumnType.DATE if dates else _core.ColumnType.TIME
    return _core.Column.numbers(name, seconds).retyped(kind)


def _series_column(name: str, series: Any) -> _core.Column:
    kind = series.dtype.kind
    if series.dtype in _FLOATS:
        return _core.Column.numbers(name, np.require(series.to_numpy(), requirements="A"))
    if kind in "iuf":
        values = series.to_numpy(np.float64, na_value=np.nan)
        if kind == "f" or not _has_long_integers(values):
            return _core.Column.numbers(name, values)
    if series.dtype.name == "category":
        levels = series.dtype.categories
        if len(levels) <= len(series):
            return _categories(name, series.array.codes, levels.tolist()).coded()
        codes, levels = series.factorize()
        return _categories(name, codes, levels.tolist()).coded()
    if kind in "Mm" and type(series.dtype).__name__ != "ArrowDtype":
        return _time_column(name, series)
    # Making a Python string of each cell would be slow where they repeat.
    repeats = series.dtype.name in ("str", "string") and series.iloc[:200].nunique() < 100
    if kind == "b" or repeats:
        codes, values = series.factorize()
        return _categories(name, codes, values.tolist())
    if not isinstance(series.dtype, np.dtype):
        series = series.to_numpy(object, na_value=None)
    return _list_column(name, series.tolist())


def _has_long_integers(values: Any) -> bool:
    """Tell whether floats may have lost digits of integers, which must then be codes."""
    return bool((np.abs(values) >= _LONG).any())


def _lists_table(names: Sequence[str], lists: Sequence[list[Any]], named: bool) -> _core.Table:
    columns = [_list_column(name, cells) for name, cells in zip(names, lists, strict=True)]
    return _core.Table(columns, named)


def column_names(labels: list[Any]) -> tuple[list[str], bool]:
    """Return the names of a frame's columns, and whether they are more than positions."""
    return [str(label) for label in labels], labels != list(range(len(labels)))


def _pandas_table(frame: Any) -> _core.Table:
    names, named = column_names(frame.columns.tolist())
    # For a few rows, one copy costs less than taking the frame apart column by column.
    dtypes = set(frame.dtypes.tolist()) if len(frame) <= _FEW_ROWS else {None}
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        values = frame.to_numpy(np.float64)
        if all(dtype in _FLOATS for dtype in dtypes) or not _has_long_integers(values):
            return _core.Table.of_array(values).renamed(names, named)
    if len(frame) <= _FEW_ROWS // 10 and all(str(dtype).startswith(_PLAIN) for dtype in dtypes):
        return _lists_table(names, frame.to_numpy(object).T.tolist(), named)
    columns = zip(names, frame.items(), strict=True)
    return _core.Table([_series_column(name, series) for name, (_, series) in columns], named)


def _sparse_column(matrix: Any) -> _core.Column:
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    parts = (matrix.indptr, np.int64), (matrix.indices, np.int32), (matrix.data, np.float64)
    return _core.Column.sparse(matrix.shape[1], *(np.ascontiguousarray(*part) for part in parts))


def _array_table(x: Any) -> _core.Table:
    if isinstance(x, np.ma.MaskedArray):
        x = np.where(x.mask, np.nan, x.data.astype(object) if x.dtype.kind in "US" else x.data)
    cells = check_array(
        x if hasattr(x, "shape") else np.array(x, dtype=_list_dtype(x)),
        dtype=None,
        accept_sparse="csr",
        ensure_all_finite=False,
    )
    if hasattr(cells, "toarray"):
        return _core.Table([_sparse_column(cells)], False)
    if cells.dtype.kind in "OUS" and any(isinstance(cell, str) for cell in cells.flat):
        columns = [_list_column(f"c{i + 1}", own.tolist()) for i, own in enumerate(cells.T)]
        return _core.Table(columns, False)
    return _core.Table.of_array(
        np.require(cells, cells.dtype if cells.dtype in _FLOATS else np.float64, "A")
    )


def _list_dtype(x: Any) -> Any:
    """Keep the numbers in a list of mixed rows from turning into text."""
    return object if np.asarray(x).dtype.kind == "U" else None


def to_table(x: Any) -> _core.Table:
    """Convert anything that holds rows."""
    if isinstance(x, _core.Table):
        return x
    if type(x) is np.ndarray and x.ndim == 2 and x.dtype in _FLOATS and x.size and x.flags.aligned:
        return _core.Table.of_array(x)
    if "pandas" in sys.modules and isinstance(x, sys.modules["pandas"].DataFrame):
        return _pandas_table(x)
    if isinstance(x, str | PathLike):
        raise _core.DataError(f"expected rows, found {x!r}; read a file with read_table")
    # A DuckDB relation would run its query to give its shape.
    if hasattr(x, "__arrow_c_stream__") and (hasattr(x, "columns") or not hasattr(x, "shape")):
        return _core.Table.of_arrow(x.__arrow_c_stream__(), call())
    return _array_table(x)


def batch_table(x: Any) -> _core.Table:
    """Convert rows whose column types a model already knows, so that one row needs no dtypes."""
    if "pandas" in sys.modules and isinstance(x, sys.modules["pandas"].DataFrame) and len(x) == 1:
        names, named = column_names(x.columns.tolist())
        row = x.iloc[0]  # If its dtype is one of pandas' own, the cells may have changed type.
        if isinstance(row.dtype, np.dtype) and (
            table := _core.Table.of_row(names, row.tolist(), named)
        ):
            return table
    return to_table(x)


def row_table(row: Mapping[Any, Any], names: Sequence[str]) -> _core.Table:
    """Convert one row given as a dictionary. Those of `names` that it lacks are missing."""
    if not hasattr(row, "items") or getattr(row, "ndim", 1) != 1:
        raise _core.DataError(f"a row maps column names to values; found a {type(row).__name__}")
    cells = {str(key): value for key, value in row.items()}
    given = {name.strip().lower() for name in cells}
    cells |= dict.fromkeys(name for name in names if name.lower() not in given)
    return _lists_table(list(cells), [[value] for value in cells.values()], named=True)
