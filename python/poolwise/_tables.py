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
from ._labels import factorize, label_column, text

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_BLANKS = ("", "?")
_PLAIN = ("int", "uint", "float", "bool", "object", "str")
_FEW_ROWS = 1000


def _categories(name: str, codes: Any, values: Sequence[Any]) -> _core.Column:
    """Make a column from codes, -1 for missing. Values that read the same become one level."""
    levels: dict[str, int] = {}
    places = [
        -1 if word in _BLANKS else levels.setdefault(word, len(levels))
        for word in map(text, values)
    ]
    return _core.Column.categories(name, np.array([*places, -1], np.int32)[codes], list(levels))


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def _object_column(name: str, codes: Any, values: Sequence[Any]) -> _core.Column:
    if all(map(_is_number, values)):
        return _core.Column.numbers(name, np.array([*values, np.nan], np.float64)[codes])
    return _categories(name, codes, values)


def _series_column(name: str, series: Any) -> _core.Column:
    kind = series.dtype.kind
    if series.dtype in _FLOATS:
        return _core.Column.numbers(name, np.require(series.to_numpy(), requirements="A"))
    if kind in "iuf":
        return _core.Column.numbers(name, series.to_numpy(np.float64, na_value=np.nan))
    if series.dtype.name == "category" and len(levels := series.dtype.categories) <= len(series):
        return _categories(name, series.array.codes, levels.tolist())
    try:
        codes, values = series.factorize()
    except TypeError:  # Cells such as lists cannot be hashed, but the column may never be used.
        codes, values = series.astype(str).factorize()
    if kind in "Mm":
        values = values.astype(str)
    return (_categories if series.dtype.name == "category" else _object_column)(
        name, codes, values.tolist()
    )


def _lists_table(names: Sequence[str], lists: Sequence[list[Any]], named: bool) -> _core.Table:
    columns = [
        _core.Column.of_list(name, cells) or _object_column(name, *factorize(cells))
        for name, cells in zip(names, lists, strict=True)
    ]
    return _core.Table(columns, named)


def column_names(labels: list[Any]) -> tuple[list[str], bool]:
    """Return the names of a frame's columns, and whether they are more than positions."""
    named = labels != list(range(len(labels)))
    return [str(label) if named else f"c{i + 1}" for i, label in enumerate(labels)], named


def _pandas_table(frame: Any) -> _core.Table:
    names, named = column_names(frame.columns.tolist())
    # For a few rows, one copy costs less than taking the frame apart column by column.
    dtypes = set(frame.dtypes.tolist()) if len(frame) <= _FEW_ROWS else {None}
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        table = _core.Table.of_array(frame.to_numpy(np.float64))
        return table.renamed(names) if named else table
    if len(frame) <= _FEW_ROWS // 10 and all(str(dtype).startswith(_PLAIN) for dtype in dtypes):
        return _lists_table(names, frame.to_numpy(object).T.tolist(), named)
    columns = zip(names, frame.items(), strict=True)
    return _core.Table([_series_column(name, series) for name, (_, series) in columns], named)


def _array_table(x: Any) -> _core.Table:
    cells = check_array(
        x if hasattr(x, "shape") else np.array(x, dtype=_list_dtype(x)),
        dtype=None,
        accept_sparse=True,
        ensure_all_finite=False,
    )
    if hasattr(cells, "toarray"):
        _core.require_room(cells.shape[0], cells.shape[1], "the sparse matrix")
        cells = cells.toarray()
    if cells.dtype.kind in "OUS" and any(isinstance(cell, str) for cell in cells.flat):
        columns = [_object_column(f"c{i + 1}", *factorize(own)) for i, own in enumerate(cells.T)]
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
    if hasattr(x, "__arrow_c_stream__") and len(getattr(x, "shape", (0, 0))) == 2:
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


def training_table(x: Any) -> _core.Table:
    """Convert rows whose column types are not yet known. Text may turn out to hold numbers."""
    if isinstance(x, _core.Table):
        return x
    table = to_table(x)
    types = getattr(x, "schema", getattr(x, "dtypes", {}))
    pairs = types.items() if hasattr(types, "items") else ((f.name, f.type) for f in types)
    kinds = ("categor", "enum", "dictionary")  # in pandas, Polars and Arrow
    declared = [str(name) for name, kind in pairs if str(kind).lower().startswith(kinds)]
    return table.settled(declared, call())


def row_table(row: Mapping[Any, Any], names: Sequence[str]) -> _core.Table:
    """Convert one row given as a dictionary. Those of `names` that it lacks are missing."""
    if not hasattr(row, "items") or getattr(row, "ndim", 1) != 1:
        raise _core.DataError(f"a row maps column names to values; found a {type(row).__name__}")
    cells = {str(key): value for key, value in row.items()}
    given = {name.strip().lower() for name in cells}
    cells |= dict.fromkeys(name for name in names if name.lower() not in given)
    return _lists_table(list(cells), [[value] for value in cells.values()], named=True)


def to_dataset(
    table: _core.Table,
    y: Any = None,
    *,
    groups: Any = None,
    domains: Any = None,
    sample_weight: Any = None,
    include: Sequence[str] | None = None,
    find_ids: bool = True,
    keep_empty: bool = False,
    schema: _core.Schema | None = None,
) -> _core.Dataset:
    """Put rows together with what is known about them. A frame's ids and dates are left out."""
    if schema is not None:
        data = _core.Dataset.of_schema(table, schema)
    elif table.named and find_ids:
        data = _core.Dataset.without_ids(
            table, list(map(str, () if include is None else include)), keep_empty, call()
        )
    else:
        data = _core.Dataset(table)
    if y is not None:
        data.labels, data.label_type = label_column("y", y)
    if groups is not None:
        data.groups = label_column("groups", groups)[0]
    if domains is not None:
        data.domains = label_column("groups", domains)[0]
    if sample_weight is not None:
        weights = np.ascontiguousarray(np.asarray(sample_weight), np.float64)
        if weights.ndim != 1:
            raise _core.DataError("sample_weight needs one number for each row")
        data.set_weights(weights)
    return data
