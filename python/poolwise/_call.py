"""How a call into C++ runs: its threads, its progress bar and its warnings."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from types import FrameType

import joblib
from tqdm.auto import tqdm

from . import _core


class Notice(UserWarning):
    """Something to know about a call that succeeded, such as a column that was left out."""


class NoveltyWarning(Notice):
    """The batch is unlike anything in the pool, so its predictions may be poor."""


def warn(message: str, category: type[Notice] = Notice) -> None:
    """Warn at the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _threads(n_jobs: int | None) -> int:
    if n_jobs is not None:
        return int(joblib.effective_n_jobs(n_jobs))
    # joblib and Dask set this in their workers, to keep them from sharing cores.
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdigit() else 0


@cache
def call(n_jobs: int | None = None) -> _core.Call:
    """Return the settings of a call without a progress bar."""
    return _core.Call(_threads(n_jobs))


@contextmanager
def long_call(activity: str, n_jobs: int | None, progress: bool | None) -> Iterator[_core.Call]:
    """Give the settings of a call whose bar appears after a second."""
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not progress:
        yield call(n_jobs)
        return
    layout = "{desc} {bar} {percentage:3.0f}%, {remaining} left"
    with tqdm(total=1, desc=activity, bar_format=layout, delay=1, leave=False) as bar:

        def show(share: float) -> None:
            bar.update(share - bar.n)

        yield _core.Call(_threads(n_jobs), show)


def to_path(path: str | PathLike[str]) -> str:
    """Expand a leading ``~``, as pandas does."""
    return os.path.expanduser(os.fsdecode(path))
