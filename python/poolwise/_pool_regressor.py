"""A pool of regressors, as a scikit-learn estimator."""

from . import _core
from ._estimator import TableRegressor
from ._options import takes
from ._pool_estimator import PoolEstimator
from ._regressor import Regressor


@takes(_core.PoolOptions)
class PoolRegressor(PoolEstimator, TableRegressor):
    """One model of a number for each group of rows, blended for each batch that is predicted.

    A row's prediction depends on the other rows of its batch, which choose the models.

    Parameters
    ----------
    estimator : Regressor, optional
        How each group's model is trained.
    combine, overall, adapt, keep_rows
        As in `PoolClassifier`.
    **options
    kernel, n_jobs, random_state, progress
        As in `Pool`.

    Attributes
    ----------
    pool_ : Pool

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> site = np.repeat([-1, 1], 100)
    >>> y = X[:, 0] * site
    >>> X[:, 1] += 4 * site
    >>> PoolRegressor().fit(X, y, groups=site).score(X[100:], y[100:]) > 0.95
    True
    """

    _member = Regressor
