"""What a pool needs to be a scikit-learn estimator, for either task."""

from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone, is_regressor

from . import _core
from ._call import warn
from ._estimator import TableEstimator
from ._kernels import Kernel
from ._model import Model
from ._options import configure, with_defaults
from ._pool import Pool
from ._tables import to_table

_Self = TypeVar("_Self", bound="PoolEstimator")
_OWN_PARAMETERS = {"estimator", "combine", "overall", "adapt", "keep_rows"}
_NO_GROUPS = (
    "fit got no groups, so the pool has only one member. cross_val_score and its kin give their "
    "groups= to the splitter alone; add params={'groups': groups} to pass them on"
)


class PoolEstimator(TableEstimator):
    """One model for each group of rows, blended for each batch that is predicted."""

    _member: type[Model]

    def __init__(
        self,
        estimator: Model | None = None,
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

    def fit(self: _Self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> _Self:
        """Train a model for each value of `groups`, or one for all the rows without it."""
        configure(_core.BlendOptions(), {"combine": self.combine, "adapt": self.adapt})
        if not (self.estimator is None or isinstance(self.estimator, self._member)):
            raise _core.OptionError(
                f"estimator must be a poolwise {self._member.__name__}; "
                "add other tools' models to a Pool"
            )
        labels, table = self._check_labels(X, y), to_table(X)
        if groups is None:
            warn(_NO_GROUPS)
        settings = self.get_params(deep=False)
        settings = {name: settings[name] for name in settings.keys() - _OWN_PARAMETERS}
        pool = Pool(task="regress" if is_regressor(self) else None, **settings)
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
        self._remember(table.width, table.names if table.named else None, labels)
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
