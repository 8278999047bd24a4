"""One model, as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from . import _core
from ._call import call, long_call, to_path
from ._dataset import to_dataset
from ._estimator import TableClassifier
from ._labels import restore, text
from ._options import configure, defaults, is_paper, takes, with_defaults
from ._results import Result
from ._tables import to_table


@takes(_core.TrainOptions)
class Classifier(TableClassifier):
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

    def __init__(
        self,
        method: str | None = None,
        *,
        preset: str | None = None,
        types: Mapping[Any, str] | None = None,
        missing: Sequence[Any] | None = None,
        include: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        self.__dict__.update(with_defaults(_core.TrainOptions, options))
        self.method = method
        self.preset = preset
        self.types = types
        self.missing = missing
        self.include = include
        self.ignore = ignore
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def _options(self) -> _core.TrainOptions:
        options = _core.TrainOptions.paper() if is_paper(self.preset) else _core.TrainOptions()
        if self.preset == "fast":
            options = _core.TrainOptions.fast()
        values = {name: getattr(self, name, None) for name in defaults(_core.TrainOptions)}
        if isinstance(weights := values["class_weight"], Mapping):
            values["class_weight"] = {text(label): weight for label, weight in weights.items()}
        elif weights == "balanced":
            options.set("balanced", bool(values.pop("class_weight")))
        options.seed = seed_of(self.random_state)
        return configure(options, values)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "Classifier":
        """Train.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            NumPy, pandas, Polars, Arrow or SciPy.
        y : array of labels
        sample_weight : array, optional
        groups : array, optional
            Rows of one group stay on one side of every split.
        """
        options = self._options()
        labels, table = self._check_labels(X, y), to_table(X)
        data = to_dataset(table, labels, groups=groups, sample_weight=sample_weight, how=self)
        with long_call("training", self.n_jobs, self.progress) as settings:
            self._model = _core.train(data, options, settings)
        names = table.names if table.named else None
        self._remember(table.width, names, labels.classes(self._model.classes))
        return self

    @classmethod
    def _of(cls, model: _core.Model) -> "Classifier":
        fitted = cls()
        fitted._model = model
        names = model.schema.source_names or model.schema.names
        classes = np.sort(restore(model.classes, model.label_type))
        width = len(names) if len(names) > 1 or model.schema.named else model.schema.width
        fitted._remember(width, names if model.schema.named else None, classes)
        return fitted

    def _native(self) -> tuple[list[str], _core.Schema | None]:
        return self._model.classes, self._model.schema

    def _predictions(self, table: _core.Table, outputs: _core.Outputs) -> _core.Predictions:
        return self._model.predict(table, outputs, call(self.n_jobs))

    def _decide(
        self, table: _core.Table, outputs: _core.Outputs, **decision: Any
    ) -> _core.Predictions:
        options = configure(_core.Decision(), decision)
        return self._model.decide(table, options, outputs, call(self.n_jobs))

    def _explain(self, table: _core.Table, options: _core.ExplainOptions) -> _core.Explanation:
        with long_call("explaining", self.n_jobs, self.progress) as settings:
            return self._model.explain(table, options, settings)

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
