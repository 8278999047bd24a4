"""One model of classes, as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import call
from ._estimator import TableClassifier
from ._model import Model
from ._options import takes


@takes(_core.TrainOptions)
class Classifier(Model, TableClassifier):
    """An accurate multi-class model that needs no tuning.

    Takes numbers, categories, dates, free text, vectors and missing cells as they are. A frame's
    serial numbers are left out. As in scikit-learn, ``class_weight`` may also be "balanced".

    Parameters
    ----------
    method : {"auto", "odoao", "doao", "vote", "ovo", "ovr", "boosting"}, optional
        How the learners combine. It is "auto" unless a preset chooses another.
    preset : {"fast", "paper"}, optional
        "fast" trains boosted trees alone. "paper" trains by ODOAO with ten folds, and tunes each
        pair on the published grids.
    **options
    types : dict, optional
        Maps a column to how it is read: "number", "category", "text", "date", "date:dmy",
        "date:mdy", "time", "id" or "vector". Otherwise its cells decide.
    missing : list, optional
        Further values, such as -9999, that mean a missing cell in training and in every batch.
    include : list of str, optional
        Columns to use though they look like serial numbers or ids.
    ignore : list of str, optional
        Columns to leave out.
    n_jobs : int, optional
        Threads. By default all cores, or ``OMP_NUM_THREADS`` if that is set.
    random_state : int or RandomState, optional
        One seed gives one model at any number of threads. None is the seed 0.
    progress : bool, optional
        By default a bar shows in terminals and notebooks.

    Attributes
    ----------
    classes_ : ndarray
    summary_ : Result
        The members' weights, and the best learner for each pair of classes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Classifier().fit(X, y).predict(X[:2])
    array([0, 0])
    """

    def pair_scores(self, X: Any) -> NDArray[np.float64]:
        """Return an "ovo" or "ovr" model's raw score for each of ``summary_.pairs``.

        A positive score favours the pair's first class.
        """
        table = self._check_batch(X)
        return np.reshape(self._model.pair_scores(table, call(self.n_jobs)), (table.rows, -1))
