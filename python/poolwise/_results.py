"""Results that print as the command line does, and show as its pages in a notebook."""

import html
import json
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import to_path


def sets_of(predictions: _core.Predictions) -> NDArray[np.bool_]:
    """Return the prediction sets, with a row for each row and a column for each class."""
    return np.frombuffer(predictions.sets, np.bool_).reshape(-1, len(predictions.classes))


def intervals_of(predictions: _core.Predictions) -> NDArray[np.float64]:
    """Return the prediction intervals, with a row of a low and a high end for each row."""
    return np.column_stack([predictions.lows, predictions.highs])


class Result:
    """A report. Each key of the command line's ``--json`` output is an attribute."""

    def __init__(self, report: _core.Report, rows: str | None = None) -> None:
        self._report = report
        self._rows = rows

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self._report.json()))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(name)
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __reduce__(self) -> tuple[Any, ...]:
        report = self._report
        return Result, (_FrozenReport(report.text(), report.json(), report.html()), self._rows)

    def __repr__(self) -> str:
        return self._report.text().rstrip()

    def _repr_html_(self) -> str:
        # The page goes in an iframe, so that its styles and the notebook's stay apart.
        page = html.escape(self._report.html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:36em;border:0"></iframe>'

    def to_dict(self) -> dict[str, Any]:
        """Return everything, as ``--json`` gives it."""
        return dict(self._fields)

    def to_frame(self) -> Any:
        """Return the main table as a pandas data frame."""
        import pandas as pd

        return pd.DataFrame(self._fields[self._rows] if self._rows else [self._fields])

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write the page that ``--report`` writes."""
        _core.write_file(to_path(path), self._report.html().encode(), False)


class _FrozenReport:
    """A report's three forms, which unlike the report itself can be pickled."""

    def __init__(self, *forms: str) -> None:
        self._forms = forms

    def text(self) -> str:
        return self._forms[0]

    def json(self) -> str:
        return self._forms[1]

    def html(self) -> str:
        return self._forms[2]


class Ranking(Result):
    """A pool's models for one batch, the best first.

    The scores are ready at once. The rest is worked out when first asked for, from a sample of the
    batch that the ranking keeps.

    Attributes
    ----------
    names, uris : list of str
    mmd2 : ndarray
    novel_share : float
        The share of rows that lie far from every likely model's stored rows.
    novel : bool
        Whether that share, or a column, sets off the alarm.
    column_alarms, differences : list of dict
    """

    def __init__(self, ranking: _core.Ranking, call: _core.Call) -> None:
        self._ranking = ranking
        self._call = call
        self._rows = "ranking"
        self.names: list[str] = ranking.names
        self.mmd2: NDArray[np.float64] = np.array(ranking.mmd2)

    @cached_property
    def _report(self) -> _core.Report:  # type: ignore[override]
        return self._ranking.report(self._call)

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {
            name: getattr(self, name) for name in ("names", "mmd2", "uris", "accuracy")
        }

    @property
    def uris(self) -> list[str]:
        """Where each model of another tool lives, or an empty string."""
        return self._ranking.uris

    @property
    def accuracy(self) -> NDArray[np.float64]:
        """Each model's accuracy under that score, and otherwise NaN."""
        return np.array(self._ranking.accuracy, np.float64)

    @cached_property
    def novel_share(self) -> float:
        """The share of rows that lie far from every likely model's stored rows."""
        return self._ranking.novel_share(self._call)
