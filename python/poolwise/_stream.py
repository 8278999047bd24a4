"""Rows in, predictions out, as they arrive."""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from os.path import exists
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import call, to_path, warn
from ._dataset import to_dataset
from ._labels import restore
from ._model import Model
from ._options import configure, takes
from ._pool import Pool
from ._results import Result
from ._tables import row_table

_MAX_EVENTS = 10_000


@dataclass(frozen=True)
class StreamOutput:
    """What a stream made of some rows. A row that nothing could predict has None and zeros.

    In a regression it has NaN, and there are no classes.
    """

    predictions: NDArray[Any]
    probabilities: NDArray[np.float64]
    classes: NDArray[Any]
    models: list[str]
    events: list[dict[str, Any]]

    def to_frame(self) -> Any:
        """Return the predictions and the reported models as a pandas data frame."""
        import pandas as pd

        return pd.DataFrame({"prediction": self.predictions, "model": self.models})


@takes(_core.StreamOptions)
class Stream:
    """Predicts rows as they arrive, with the models that fit a sliding window.

    The output does not depend on how the rows are cut into calls. Only poolwise's own models run.

    Parameters
    ----------
    pool : Pool or path, optional
        By default a new one in memory, in which case the stream learns.
    learn : bool, optional
        When labels arrive that nothing in the pool fits, train a model and add it to the pool, and
        so to the pool's file if it has one.
    **options
    estimator : Classifier or Regressor, optional
        How learned models are trained. By default they use quick learners only, or boosted
        trees alone if the pool has the fast preset.
    checkpoint : path, optional
        Continue from what `save` wrote there, if the file exists.

    Attributes
    ----------
    model : str
        The reported model.
    events : deque of dict
        The latest events.

    Examples
    --------
    >>> stream = Stream()
    >>> for i in range(60):
    ...     stream.learn_one({"speed": i % 10}, "fast" if i % 10 > 4 else "slow")
    >>> stream.predict_one({"speed": 9})
    'fast'
    """

    def __init__(
        self,
        pool: Pool | str | PathLike[str] | None = None,
        *,
        learn: bool | None = None,
        estimator: Model | None = None,
        checkpoint: str | PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        self.pool = pool if isinstance(pool, Pool) else Pool(pool)
        self.model = ""
        self.events: deque[dict[str, Any]] = deque(maxlen=_MAX_EVENTS)
        self._estimator = estimator
        self._settings = {"learn": pool is None if learn is None else learn} | options
        path = "" if checkpoint is None else to_path(checkpoint)
        self._open(_core.read_file(path) if exists(path) else None)

    def _open(self, state: bytes | None) -> None:
        options = configure(_core.StreamOptions(), self._settings)
        if self._estimator is None:
            if self.pool._preset == "fast":
                options.train = _core.TrainOptions.fast()
            options.train.seed = self.pool._seed
        else:
            options.train = self._estimator._options()
        self._call = call(self.pool._n_jobs(self._estimator))
        self._regress = self.pool._regresses(self._estimator)
        pool = self.pool._pool
        if state is None:
            self._stream = _core.Stream.open(pool, options, self._call)
        else:
            self._stream = _core.Stream.open(pool, options, state, self._call)
        self._lock = Lock()
        if state is not None and self._stream.pool_has_changed:
            warn("the pool differs from the checkpoint's copy, which is the one in use")

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return vars(self) | {"_stream": self._stream.checkpoint(), "_lock": None, "_call": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open(state["_stream"])

    def _note(self, lines: list[str]) -> list[dict[str, Any]]:
        events = [json.loads(line) for line in lines]
        self.events.extend(events)
        return events

    def _dataset(self, X: Any, y: Any) -> _core.Dataset:
        new = self._stream.schema is None
        return to_dataset(X, y, how=self._estimator, new=new, regress=self._regress)

    def process(self, X: Any, y: Any = None) -> StreamOutput:
        """Predict rows in order, then learn from those of their labels that are not None.

        Ctrl-C leaves the stream as it was before the call, unless all the rows were done by then.
        ``summary().rows`` counts the rows that the stream has taken.
        """
        with self._lock:
            output = self._stream.process(self._dataset(X, y), self._call)
            classes = restore(output.predictions.classes, self._stream.label_type)
        probabilities, models = output.predictions.probabilities, output.models
        for notice in output.predictions.notices:
            warn(notice)
        predicted = probabilities.any(axis=1)
        if self._stream.label_type is _core.LabelType.CONTINUOUS:
            labels = output.predictions.values
        elif self._regress:  # It has yet to see a target.
            labels = np.full(len(models), np.nan)
        elif len(classes) and predicted.all():
            labels = classes[output.predictions.labels]
        else:
            labels = np.full(len(models), None)
            labels[predicted] = classes[output.predictions.labels[predicted]]
        self.model = models[-1] if models and models[-1] else self.model
        return StreamOutput(labels, probabilities, classes, models, self._note(output.events))

    def learn(self, X: Any, y: Any) -> None:
        """Take labels that arrive apart from their rows. The window does not move."""
        with self._lock:
            self._note(self._stream.learn(self._dataset(X, y), self._call))

    def _row(self, x: Mapping[Any, Any]) -> _core.Table:
        schema = self._stream.schema
        table = row_table(x, schema.names if schema and schema.named else ())
        if not self._settings["learn"]:
            return table
        return table.settled(_core.ReadOptions(), schema.non_numbers if schema else [], call())

    def predict_one(self, x: Mapping[Any, Any]) -> Any:
        """Predict one row, which enters the window. Keys that it lacks are missing cells.

        The result is None, or in a regression NaN, before there is a model and for a row with no
        usable cell.
        """
        return self.process(self._row(x)).predictions.tolist()[0]

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Any, float]:
        """Return each class's probability for one row, which enters the window."""
        output = self.process(self._row(x))
        return dict(zip(output.classes.tolist(), output.probabilities[0].tolist(), strict=True))

    def learn_one(self, x: Mapping[Any, Any], y: Any) -> None:
        """Take one row's label."""
        self.learn(self._row(x), [y])

    def scores(self) -> dict[str, float]:
        """Return the window's squared MMD to every member, the best first."""
        with self._lock:
            return dict(self._stream.scores())

    def summary(self) -> Result:
        """Describe the stream so far, with the timeline of its models."""
        with self._lock:
            return Result(self._stream.report(), "timeline")

    def save(self, path: str | PathLike[str]) -> None:
        """Write a checkpoint. It holds the pool and recent rows, so only its owner may read it."""
        with self._lock:
            _core.write_file(to_path(path), self._stream.checkpoint(), True)
