"""A pool of classifiers, as a scikit-learn estimator."""

from . import _core
from ._classifier import Classifier
from ._estimator import TableClassifier
from ._options import takes
from ._pool_estimator import PoolEstimator


@takes(_core.PoolOptions)
class PoolClassifier(PoolEstimator, TableClassifier):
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
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> site = np.repeat([0, 1], 100)
    >>> y = (X[:, 0] > 0) ^ site
    >>> X[:, 1] += 8 * site
    >>> PoolClassifier().fit(X, y, groups=site).score(X[100:], y[100:]) > 0.95
    True
    """

    _member = Classifier

    # A pickle from release 0.1.0 has neither of these.
    adapt: str = "auto"
    keep_rows: int | None = None
