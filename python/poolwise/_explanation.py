"""Which columns the predictions of a model or a pool rest on."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._labels import Labels, answers, check_alignment
from ._options import configure
from ._results import Result
from ._tables import to_table


def _own_table(x: Any) -> _core.Table:
    """Convert rows that are read later, by when the caller may have changed them."""
    return to_table(x.copy() if hasattr(x, "copy") else x)


class Explanation(Result):
    """Each column's importance, and its part in each row's prediction.

    The importance comes from a sample of the rows, and is ready at once. The rest is worked out for
    every row when first asked for, which takes some thousands of predictions a row. A pool must
    not have changed by then.

    Attributes
    ----------
    importance : dict
        Maps each column, in the order of `contributions`, to the mean size of its part.
    contributions : ndarray of shape (rows, columns)
        Each column's Shapley value for the probability of the row's predicted class, or for its
        predicted value.
    baseline : ndarray of shape (rows,)
        That class's mean probability, or the mean prediction, over the background. With the row's
        contributions, it adds up to the row's probability or value.
    predictions : ndarray of shape (rows,)
    """

    def __init__(
        self,
        explain: Callable[[_core.Table, _core.ExplainOptions], _core.Explanation],
        X: Any,
        y: Any,
        background: Any,
        rounds: int,
    ) -> None:
        check_alignment(X, y)
        self._explain, self._table = explain, _own_table(X)
        self._options = configure(_core.ExplainOptions(), {"rounds": rounds})
        self._options.background = None if background is None else _own_table(background)
        self._options.labels = None if y is None else Labels("y", y).column
        overall = explain(self._table, self._options)
        super().__init__(overall.report(), "columns")
        self.importance = dict(zip(overall.columns, overall.importance, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        ready = ("importance", "contributions", "baseline", "predictions")
        return *super().__reduce__(), {name: getattr(self, name) for name in ready}

    @cached_property
    def _by_row(self) -> _core.Explanation:
        self._options.rows, self._options.labels = True, None
        return self._explain(self._table, self._options)

    @cached_property
    def contributions(self) -> NDArray[np.float64]:
        """Each column's part in each row's prediction."""
        return np.reshape(self._by_row.contributions, (self._table.rows, -1))

    @cached_property
    def baseline(self) -> NDArray[np.float64]:
        """What each row's probability or value would be with none of its own cells."""
        return np.array(self._by_row.baselines)

    @cached_property
    def predictions(self) -> NDArray[Any]:
        """Each row's predicted value, or the class whose probability is the one explained."""
        return answers(self._by_row.predictions)
