"""One model of a number, as a scikit-learn estimator."""

from . import _core
from ._estimator import TableRegressor
from ._model import Model
from ._options import takes

_FOR_CLASSES = ("meta", "tune_per_pair", "class_weight", "positive")


@takes(_core.TrainOptions, without=_FOR_CLASSES)
class Regressor(Model, TableRegressor):
    """An accurate model of a number that needs no tuning.

    It takes the same tables as `Classifier`, and targets of any size or shape.

    Parameters
    ----------
    method : {"auto", "boosting"}, optional
        How the learners combine. It is "auto" unless a preset chooses another.
    preset : {"fast"}, optional
        "fast" trains boosted trees alone.
    **options
    types, missing, include, ignore, n_jobs, random_state, progress
        As in `Classifier`.

    Attributes
    ----------
    summary_ : Result
        The learners' weights and settings.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = Regressor().fit(X[100:], y[100:])
    >>> model.score(X[:100], y[:100]) > 0.35
    True
    >>> model.predict_interval(X[:100]).shape
    (100, 2)
    """

    _without = _FOR_CLASSES
