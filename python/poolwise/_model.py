"""What a classifier and a regressor share: their options, training and file."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, TypeVar

from sklearn.utils import check_random_state

from . import _core
from ._call import call, long_call, to_path
from ._dataset import to_dataset
from ._estimator import TableEstimator
from ._labels import text
from ._options import configure, defaults, is_paper, with_defaults
from ._results import Result
from ._tables import to_table

_Self = TypeVar("_Self", bound="Model")


class Model(TableEstimator):
    """One model of the library's."""

    _without: tuple[str, ...] = ()  # Its task has no use for these options.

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
        self.__dict__.update(with_defaults(_core.TrainOptions, options, self._without))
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

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> _Self:
        """Train.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            NumPy, pandas, Polars, Arrow or SciPy.
        y : array of labels or targets
            A row whose entry is None or NaN is left out.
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
        self._remember(table.width, names, labels)
        return self

    @classmethod
    def _of(cls: type[_Self], model: _core.Model) -> _Self:
        fitted = cls()
        fitted._model = model
        names = model.schema.source_names or model.schema.names
        width = len(names) if len(names) > 1 or model.schema.named else model.schema.width
        fitted._remember(width, names if model.schema.named else None, model.label_type)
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
