"""A pool, as a scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn.base import clone

from . import _core
from ._call import warn
from ._classifier import Classifier
from ._estimator import TableClassifier
from ._kernels import Kernel
from ._options import configure, takes, with_defaults
from ._pool import Pool
from ._tables import to_table

_OWN_PARAMETERS = {"estimator", "combine", "overall", "adapt", "keep_rows"}
_NO_GROUPS = (
    "fit got no groups, so the pool has only one member. cross_val_score and its kin give their "
    "groups= to the splitter alone; add params={'groups': groups} to pass them on"
)


@takes(_core.PoolOptions)
class PoolClassifier(TableClassifier):
    """One model for each group of rows, blended for each batch that is predicted.

    A row's prediction depends on the other rows of its batch, which choose the models.

    Parameters
    ----------
    estimator : Classifier, optional
        How each group's model is trained.
    combine : {"blend", "best", "softmax", "rank", "uniform"}, default="blend"
    overall : bool, default=True
        Also train a model on all the rows, which joins the blend.
    adapt : {"auto", "off"}, default="auto"
        Whether the blend is corrected for each batch.
    keep_rows : int, optional
        As in `Pool.add`.
    **options
    kernel, n_jobs, random_state, progress
        As in `Pool`.

    Attributes
    ----------
    classes_ : ndarray
    pool_ : Pool

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> site = np.repeat([0, 1], 100)
    >>> y = (X[:, 0] > 0) ^ site
    >>> X[:, 1] += 8 * site
    >>> PoolClassifier().fit(X, y, groups=site).score(X[100:], y[100:]) > 0.95
    True
    """

    # A pickle from release 0.1.0 has neither of these.
    adapt: str = "auto"
    keep_rows: int | None = None

    def __init__(
        self,
        estimator: Classifier | None = None,
        *,
        combine: str = "blend",
        overall: bool = True,
        adapt: str = "auto",
        keep_rows: int | None = None,
        kernel: Kernel | str | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        self.__dict__.update(with_defaults(_core.PoolOptions, options))
        self.estimator = estimator
        self.combine = combine
        self.overall = overall
        self.adapt = adapt
        self.keep_rows = keep_rows
        self.kernel = kernel
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None
    ) -> "PoolClassifier":
        """Train a model for each value of `groups`, or one for all the rows without it."""
        configure(_core.BlendOptions(), {"combine": self.combine, "adapt": self.adapt})
        if not isinstance(self.estimator, Classifier | None):
            raise _core.OptionError(
                "estimator must be a poolwise Classifier; add other tools' models to a Pool"
            )
        labels, table = self._check_labels(X, y), to_table(X)
        if groups is None:
            warn(_NO_GROUPS)
        settings = self.get_params(deep=False)
        pool = Pool(**{name: settings[name] for name in settings.keys() - _OWN_PARAMETERS})
        pool.add_by(
            np.zeros(table.rows, int) if groups is None else groups,
            table,
            labels,
            model="train" if self.estimator is None else clone(self.estimator),
            sample_weight=sample_weight,
            overall=self.overall and self.combine == "blend",
            keep_rows=self.keep_rows,
            fit=self.combine == "blend",
        )
        self.pool_ = pool
        classes = labels.classes(pool._pool.classes())
        self._remember(table.width, table.names if table.named else None, classes)
        return self

    def _native(self) -> tuple[list[str], _core.Schema | None]:
        return self.pool_._pool.classes(), self.pool_._pool.schema()

    def _predictions(self, table: _core.Table, outputs: _core.Outputs) -> _core.Predictions:
        return self.pool_._predictions(None, table, outputs, combine=self.combine, adapt=self.adapt)

    def _decide(
        self, table: _core.Table, outputs: _core.Outputs, **decision: Any
    ) -> _core.Predictions:
        decision |= {"combine": self.combine, "adapt": self.adapt}
        return self.pool_._predictions(None, table, outputs, **decision)

    def _explain(self, table: _core.Table, options: _core.ExplainOptions) -> _core.Explanation:
        return self.pool_._explain(table, options, combine=self.combine, adapt=self.adapt)
