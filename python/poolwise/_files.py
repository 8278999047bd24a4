"""Reading models, pools and tables."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from . import _core
from ._call import call, to_path
from ._classifier import Classifier
from ._options import configure, takes
from ._pool import Pool, estimator_of
from ._regressor import Regressor
from ._results import Result


def load(path: str | PathLike[str], **options: Any) -> Classifier | Regressor | Pool:
    """Open a model file or a pool file. Neither runs any code from the file.

    A pool takes any keyword argument of `Pool`, such as ``loader``. A model takes ``n_jobs``,
    ``progress`` and ``random_state``.
    """
    path = to_path(path)
    if _core.Pool.recognizes(path):
        return Pool(path, **options)
    model = estimator_of(_core.Model.load(path))
    _refuse(options.keys() - {"n_jobs", "progress", "random_state"}, path, "a model")
    model.set_params(**options)
    return model


def _refuse(names: Iterable[str], path: str, kind: str) -> None:
    if listed := ", ".join(sorted(names)):
        raise _core.OptionError(f"{path!r} is {kind}, to which {listed} cannot apply")


@takes(_core.ReadOptions)
def read_table(path: str | PathLike[str], *, n_jobs: int | None = None, **options: Any) -> Any:
    """Read a table into a pandas data frame, as the command line reads it.

    Number columns are float64, and text columns are categorical. Dates keep their spelling unless
    ``types`` asks for them. What the options leave unset is worked out from the file.

    Parameters
    ----------
    path : path
        Delimited text, ARFF, LIBSVM text or .npy, gzipped or not.
    n_jobs : int, optional
    **options
    """
    import pandas as pd

    names, columns = _core.read_table(
        to_path(path), configure(_core.ReadOptions(), options), call(n_jobs)
    )

    def values(kind: _core.ColumnType, cells: Any) -> Any:
        if kind is _core.ColumnType.DATE:
            return pd.to_datetime(cells, unit="s")
        if kind is _core.ColumnType.TIME:
            return pd.to_timedelta(cells, unit="s")
        is_text = isinstance(cells, tuple)
        return pd.Categorical.from_codes(*cells, validate=False) if is_text else cells

    frame = pd.DataFrame({k: values(*column) for k, column in enumerate(columns)}, copy=False)
    frame.columns = names
    return frame


@takes(_core.ReadOptions)
def inspect(path: str | PathLike[str], *, n_jobs: int | None = None, **options: Any) -> Result:
    """Describe a model, a pool, or how a table is read. The options are `read_table`'s."""
    path = to_path(path)
    if _core.Pool.recognizes(path):
        _refuse(options, path, "a pool")
        return Pool(path).info()
    if _core.Model.recognizes(path):
        _refuse(options, path, "a model")
        return Result(_core.Model.load(path).report(), "members")
    return Result(
        _core.inspect_table(path, configure(_core.ReadOptions(), options), call(n_jobs)), "columns"
    )
