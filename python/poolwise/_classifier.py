"""One model, as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from . import _core
from ._call import builtin, call, choose, is_paper, long_call, to_path
from ._estimator import TableClassifier
from ._labels import restore, text
from ._results import Result
from ._tables import to_dataset


class Classifier(TableClassifier):
    """An accurate multi-class model that needs no tuning.

    Takes numbers, categories and missing cells as they are. A frame's ids and dates are left out.

    Parameters
    ----------
    method : {"auto", "odoao", "doao", "vote", "ovo", "ovr"}, optional
        How the learners combine. By default "auto", or "odoao" under the paper's preset.
    learners : list of str, optional
        Of "svm", "linear_svm", "knn", "tree", "lda", "logistic" and "mlp", and for "auto" also
        "extra_trees" and "boosting".
    meta : {"svm", "mlp", "tree"}, default="svm"
        ODOAO's meta-classifier.
    grid : dict, optional
        The values to try, by learner and parameter: ``{"svm": {"C": [1, 10]}}``.
    trees : int, default=200
        The extra trees in an "auto" model.
    folds : int, optional
        For tuning and stacking. By default 5, or 10 under the paper's preset.
    preset : {"paper"}, optional
        Tune each pair on the published grids.
    tune_per_pair : bool, default=False
        Choose settings for each class pair, and not one for all.
    class_weight : "balanced" or dict, optional
        Weighs classes in training only. Scores and fingerprints count every row as it is.
    standardize : bool, default=True
    include : list of str, optional
        Columns to use though they look like ids or dates.
    time_limit : float, optional
        In seconds, for "auto". The model then depends on the machine's speed.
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

    def __init__(
        self,
        method: str | None = None,
        *,
        learners: Sequence[str] | None = None,
        meta: str = "svm",
        grid: Mapping[str, Mapping[str, Sequence[float]]] | None = None,
        trees: int = 200,
        folds: int | None = None,
        preset: str | None = None,
        tune_per_pair: bool = False,
        class_weight: str | Mapping[Any, float] | None = None,
        standardize: bool = True,
        include: Sequence[str] | None = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        progress: bool | None = None,
    ) -> None:
        self.method = method
        self.learners = learners
        self.meta = meta
        self.grid = grid
        self.trees = trees
        self.folds = folds
        self.preset = preset
        self.tune_per_pair = tune_per_pair
        self.class_weight = class_weight
        self.standardize = standardize
        self.include = include
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def _options(self) -> _core.TrainOptions:
        options = _core.TrainOptions.paper() if is_paper(self.preset) else _core.TrainOptions()
        if self.method is not None:
            options.method = choose(_core.Method, self.method, "method")
        if self.folds is not None:
            options.folds = max(builtin(self.folds), 0)
        options.learners = np.atleast_1d(
            self.learners if self.learners is not None else []
        ).tolist()
        options.meta = self.meta
        options.trees = max(builtin(self.trees), 0)
        options.grids = {
            learner: {name: np.atleast_1d(values).tolist() for name, values in grid.items()}
            for learner, grid in (self.grid or {}).items()
        }
        options.tune_per_pair |= bool(self.tune_per_pair)
        if isinstance(self.class_weight, Mapping):
            weights = self.class_weight.items()
            options.class_weights = {text(label): float(weight) for label, weight in weights}
        elif self.class_weight not in (None, "balanced"):
            raise _core.OptionError(
                f"class_weight is {self.class_weight!r}; give 'balanced' or a dictionary"
            )
        options.balance_classes = self.class_weight == "balanced"
        options.standardize = bool(self.standardize)
        options.time_limit_seconds = builtin(self.time_limit)
        options.seed = seed_of(self.random_state)
        return options

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "Classifier":
        """Train.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            NumPy, pandas, Polars, Arrow or SciPy. A sparse matrix is made dense.
        y : array of labels
        sample_weight : array, optional
        groups : array, optional
            Rows of one group stay on one side of every split.
        """
        options = self._options()
        table, labels = self._check_fit_input(X, y)
        data = to_dataset(
            table, labels, groups=groups, sample_weight=sample_weight, include=self.include
        )
        with long_call("training", self.n_jobs, self.progress) as settings:
            self._model = _core.train(data, options, settings)
        names = table.names if table.named else None
        self._remember(table.width, names, np.unique(labels), self._model.classes, data.schema)
        return self

    @classmethod
    def _of(cls, model: _core.Model) -> "Classifier":
        fitted = cls()
        fitted._model = model
        names = model.schema.source_names or model.schema.names
        classes = np.sort(restore(model.classes, model.label_type))
        fitted._remember(
            len(names), names if model.schema.named else None, classes, model.classes, model.schema
        )
        return fitted

    def _predictions(self, table: _core.Table, outputs: _core.Outputs) -> _core.Predictions:
        return self._model.predict(table, outputs, call(self.n_jobs))

    def pair_scores(self, X: Any) -> NDArray[np.float64]:
        """Return an "ovo" or "ovr" model's raw score for each of ``summary_.pairs``.

        A positive score favours the pair's first class.
        """
        table = self._check_batch(X)
        return np.reshape(self._model.pair_scores(table, call(self.n_jobs)), (table.rows, -1))

    @property
    def summary_(self) -> Result:
        """What training chose."""
        return Result(self._model.report(), "members")

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that `load` and the command line read."""
        self._model.save(to_path(path))


def seed_of(random_state: Any) -> int:
    """Turn any of scikit-learn's forms of random state into a seed."""
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0) % 2**64
    return int(check_random_state(random_state).randint(2**31))
