"""A pool of models, ours and other tools'."""

from collections.abc import Callable, Sequence
from os import PathLike
from os import path as paths
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import NoveltyWarning, call, long_call, to_path, warn
from ._classifier import Classifier
from ._dataset import to_dataset, to_domains
from ._explanation import Explanation
from ._external import ExternalModels
from ._kernels import Kernel, to_core
from ._labels import answers, check_alignment, restore, to_labels
from ._model import Model, seed_of
from ._options import configure, is_paper, take, take_goal, takes
from ._regressor import Regressor
from ._results import Ranking, Result, intervals_of, sets_of
from ._tables import to_table


@takes(_core.PoolOptions)
class Pool:
    """Models with fingerprints of their training rows, ranked and blended for unlabeled batches.

    Threads and processes may share a pool. Settings that are left out come from the file, or for a
    new pool from the defaults; the first add fixes the kernel and the scale.

    Parameters
    ----------
    path : path, optional
        The pool file, which the first add makes. Without it the pool is in memory.
    task : {"classify", "regress"}, optional
        Whether the members predict a class or a number. By default it is the task of the stored
        members, or of the estimator that is added, or else "classify".
    kernel : Gaussian, Laplacian, Linear, Polynomial or str, optional
    **options
    preset : {"fast", "paper"}, optional
        "fast" trains each member as boosted trees alone. "paper" takes both papers' settings.
    loader : callable, optional
        Turns a member's URI into a model. Called only for members that get weight.
    n_jobs : int, optional
    random_state : int, optional
    progress : bool, optional

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> pool = Pool()
    >>> for name, level in [("winter", 0), ("summer", 5)]:
    ...     X = rng.normal(level, size=(200, 3))
    ...     pool.add(name, X, X[:, 0] > level)
    >>> pool.rank(rng.normal(5, size=(50, 3))).names
    ['summer', 'winter']
    """

    _task: str | None = None  # A pickle from release 0.1.0 has none.

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        task: str | None = None,
        kernel: Kernel | str | None = None,
        preset: str | None = None,
        loader: Callable[[str], Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        self.path = None if path is None else paths.abspath(to_path(path))
        if task not in (None, "classify", "regress"):
            raise _core.OptionError(f"task is {task!r}; choose 'classify', 'regress' or None")
        self._task = task
        self.n_jobs = n_jobs
        self.progress = progress
        self._preset = preset
        self._seed = seed_of(random_state)
        self._external = ExternalModels(loader)
        self._settings: dict[str, Any] = {"kernel": kernel} | options
        self._open(b"")

    def _options(self) -> _core.PoolOptions:
        options = _core.PoolOptions.paper() if is_paper(self._preset) else _core.PoolOptions()
        values = dict(self._settings)
        if (kernel := values.pop("kernel")) is not None:
            options.kernel = to_core(kernel)
        return configure(options, values)

    def _open(self, content: bytes) -> None:
        options = self._options()
        self._pool = (
            _core.Pool.open(self.path, options) if self.path else _core.Pool.parse(content, options)
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": b"" if self.path else self._pool.serialize()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open(state["_pool"])

    def info(self) -> Result:
        """Describe the pool and its members, as ``pool list`` does."""
        return Result(self._pool.report(), "models")

    @property
    def names(self) -> list[str]:
        """The members' names, sorted."""
        return [member["name"] for member in self.info().models]

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes of all members, in the order of `predict_proba`'s columns."""
        return restore(self._pool.classes(), self._pool.label_type())

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def __repr__(self) -> str:
        return repr(self.info())

    def _regresses(self, model: Any = None) -> bool:
        """Tell whether labels that come with `model` are the targets of a regression."""
        asked = None if self._task is None else self._task == "regress"
        if isinstance(model, Model):
            if asked not in (None, isinstance(model, Regressor)):
                name = type(model).__name__
                raise _core.OptionError(f"the task is {self._task!r}, which a {name} cannot do")
            return isinstance(model, Regressor)
        return self._pool.label_type() is _core.LabelType.CONTINUOUS if asked is None else asked

    def _add_options(self, model: Any, **values: Any) -> _core.AddOptions:
        goal = take_goal(values)
        options, uri = configure(_core.AddOptions(), values), values.get("uri")
        options.train = Classifier(preset=self._preset, random_state=self._seed)._options()
        trains = isinstance(model, str) and model == "train"
        if isinstance(model, Model) and hasattr(model, "n_features_in_"):
            options.source, options.model = _core.Source.GIVEN, model._model
        elif isinstance(model, Model):
            options.train = model._options()
        elif model is None or trains:
            without = _core.Source.TRAIN if trains else _core.Source.NONE
            options.source = _core.Source.EXTERNAL if uri else without
        else:
            options.source = _core.Source.EXTERNAL
            options.classes, options.label_type = self._external.check(model, uri, self.path)
        if self._regresses(model):
            if options.classes:
                raise _core.DataError("the pool predicts a number, but this model has classes.")
            options.label_type = _core.LabelType.CONTINUOUS
        configure(options.train, goal)
        return options

    def _n_jobs(self, model: Any) -> int | None:
        """Return the threads to train on: the pool's, or else those of the model's recipe."""
        return model.n_jobs if self.n_jobs is None and isinstance(model, Model) else self.n_jobs

    def _dataset(
        self, X: Any, y: Any, model: Any, sample_weight: Any, **roles: Any
    ) -> _core.Dataset:
        how = model if isinstance(model, Model) else None
        roles |= {"regress": self._regresses(model)}
        new = self._pool.schema() is None
        return to_dataset(X, y, sample_weight=sample_weight, how=how, new=new, **roles)

    @takes(_core.AddOptions, without=("fit",))
    def add(
        self,
        name: str,
        X: Any,
        y: Any = None,
        *,
        model: Any = "train",
        sample_weight: Any = None,
        groups: Any = None,
        **options: Any,
    ) -> None:
        """Add one member. The pool fits itself again when it next predicts, or on `fit`.

        Parameters
        ----------
        name : str
        X : array, data frame or sparse matrix
            The rows that the model was, or is to be, trained on.
        y : array of labels, optional
        model : object or None, default="train"
            By default one is trained, if there is `y`. A fitted `Classifier` or `Regressor` is
            stored, and an unfitted one says how to train. Any other object with ``predict`` or
            ``predict_proba`` is used as it is. None stores only the fingerprint.
        sample_weight, groups : array, optional
        **options
        """
        adding = self._add_options(model, **options)
        data = self._dataset(X, y, model, sample_weight, groups=groups)
        with long_call("training", self._n_jobs(model), self.progress) as settings:
            self._pool.add(str(name), data, adding, settings)
        self._external.keep(
            str(name), options.get("uri"), model if adding.source is _core.Source.EXTERNAL else None
        )

    @takes(_core.AddOptions, without=("uri",))
    def add_by(
        self,
        by: Any,
        X: Any,
        y: Any = None,
        *,
        period: str | None = None,
        model: Model | str | None = "train",
        sample_weight: Any = None,
        groups: Any = None,
        **options: Any,
    ) -> list[str]:
        """Add a member for each value of `by`, fit the pool, and return the members' names.

        Parameters
        ----------
        by : array
            Each row's domain.
        period : {"day", "week", "month", "quarter", "year"}, optional
            Take `by` for dates, and make each such period a domain.
        X, y, model, sample_weight, groups
            As in `add`.
        **options
        """
        adding = self._add_options(model, **options)
        if adding.source is _core.Source.EXTERNAL:
            raise _core.OptionError("add another tool's models one at a time, with add")
        data = self._dataset(X, y, model, sample_weight, groups=groups, domains=by, period=period)
        with long_call("training", self._n_jobs(model), self.progress) as settings:
            return self._pool.add_by_domain(data, adding, settings)

    def remove(self, *names: str | Sequence[str]) -> None:
        """Remove members, given one by one or as a list, and erase their rows from the file."""
        flat = [str(name) for given in names for name in np.atleast_1d(given)]
        self._pool.remove(flat)
        for name in flat:
            self._external.keep(name, None, None)

    def merge(self, other: "Pool", *, replace: bool = False) -> None:
        """Copy every member of another pool."""
        for uri, model in other._external.held():
            self._external.check(model, uri, self.path)
        self._pool.merge(other._pool, bool(replace), call(self.n_jobs))
        self._external.adopt(other._external)

    def fit(self, *, overall: bool | None = None, order: Sequence[Any] | None = None) -> Result:
        """Train the overall model and learn how to adapt, unless that is up to date.

        Parameters
        ----------
        overall, order
            As in `add_by`.

        Returns
        -------
        Result
            With ``unadapted`` and ``adapted``, the accuracies or RMSEs on its left-out domains.
        """
        if overall is not None or order is not None:
            settings = {"overall": overall, "order": order}
            self._pool.configure(configure(_core.AddOptions(), settings))
        with long_call("fitting", self.n_jobs, self.progress) as running:
            return Result(self._pool.fit(running))

    def export(self, name: str) -> Classifier | Regressor:
        """Return a member's model."""
        return estimator_of(self._pool.export(name))

    def pin(self, pinned: bool = True) -> None:
        """Freeze the scaling and the bandwidth, so that scores stay comparable over time."""
        self._pool.pin(bool(pinned), call(self.n_jobs))

    def index(self) -> None:
        """Do now, and store, what the first query after a change would otherwise do."""
        with long_call("indexing", self.n_jobs, self.progress) as settings:
            self._pool.index(settings)

    @takes(_core.RankOptions)
    def rank(self, X: Any, y: Any = None, **options: Any) -> Ranking:
        """Rank the members for a batch, without running any model.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        y : array of labels, optional
            For the scores "joint" and "accuracy".
        **options
        """
        return self._rank(_batch(to_table(X), y), X, options)

    def _models_on(self, X: Any) -> _core.ExternalModels:
        return self._external.bound_to(X, self._regresses)

    def _rank(self, batch: _core.Batch, X: Any, values: dict[str, Any]) -> Ranking:
        options = configure(_core.RankOptions(), values)
        options.seed, options.external = self._seed, self._models_on(X)
        return Ranking(self._pool.rank(batch, options, call(self.n_jobs)), call(self.n_jobs))

    def _blend_options(self, X: Any, values: dict[str, Any]) -> _core.BlendOptions:
        decision = configure(_core.Decision(), take(values, _core.Decision))
        options = configure(_core.BlendOptions(), values)
        options.decision = decision
        options.external = self._models_on(X)
        return options

    def _choose(
        self, batch: _core.Batch, X: Any, fail_on_novel: bool = False, **values: Any
    ) -> _core.Blend:
        blend = self._pool.choose(batch, self._blend_options(X, values), call(self.n_jobs))
        _raise_alarm(blend.alarm, fail_on_novel)
        return blend

    def _columns(
        self,
        X: Any,
        by: Any,
        period: str | None,
        y: Any = None,
        known: Any = None,
        given: Any = None,
    ) -> _core.BatchColumns:
        if by is None and period is not None:
            raise _core.OptionError("period needs each row's date, in by")
        for column in (by, y, known, given):
            check_alignment(X, column)
        groups, regress = None if by is None else to_domains(by, period), self._regresses()
        return _core.BatchColumns(
            groups, *(_label_column(one, regress) for one in (y, known, given))
        )

    def _predict_groups(
        self,
        X: Any,
        table: _core.Table,
        outputs: _core.Outputs,
        columns: _core.BatchColumns,
        fail_on_novel: bool = False,
        **values: Any,
    ) -> _core.GroupedPredictions:
        options = self._blend_options(X, values)
        grouped = self._pool.predict_by(table, columns, options, outputs, call(self.n_jobs))
        _raise_alarm(grouped.alarm, fail_on_novel)
        if outputs is _core.Outputs.PROBABILITIES:
            _check_classes(grouped.predictions.classes, self._pool.classes())
        return grouped

    def _predictions(
        self,
        X: Any,
        table: _core.Table,
        outputs: _core.Outputs,
        y: Any = None,
        by: Any = None,
        period: str | None = None,
        known: Any = None,
        **options: Any,
    ) -> _core.Predictions:
        if by is not None or period is not None or known is not None:
            columns = self._columns(X, by, period, y, known)
            return self._predict_groups(X, table, outputs, columns, **options).predictions
        return self._apply(self._choose(_batch(table, y), X, **options), X, table, outputs)

    def _apply(
        self, blend: _core.Blend, X: Any, table: _core.Table, outputs: _core.Outputs
    ) -> _core.Predictions:
        predictions = blend.predict(table, self._models_on(X), outputs, call(self.n_jobs))
        if outputs is _core.Outputs.PROBABILITIES:
            _check_classes(predictions.classes, blend.classes)
        return predictions

    @takes(_core.BlendOptions)
    def weights(
        self, X: Any, *, y: Any = None, fail_on_novel: bool = False, **options: Any
    ) -> dict[str, float]:
        """Return the weights that `predict` would use. The name "" is an overall model."""
        weights: dict[str, float] = {}
        for name, weight in self._choose(
            _batch(to_table(X), y), X, fail_on_novel, **options
        ).shares:
            weights[name] = weights.get(name, 0) + weight
        return weights

    @takes(_core.BlendOptions)
    def plan(
        self, X: Any, *, by: Any = None, period: str | None = None, y: Any = None, **options: Any
    ) -> Result:
        """Say what `predict` does with a batch, and what that gained in the pool's own trials.

        Returns
        -------
        Result
            With ``weights``, ``adaptation`` and ``trial_gain``. With `by`, it has ``batches``.
        """
        table = to_table(X)
        if by is None:
            return Result(self._choose(_batch(table, y), X, **options).report(), "weights")
        outputs = _core.Outputs.LABELS
        grouped = self._predict_groups(
            X, table, outputs, self._columns(X, by, period, y), **options
        )
        return Result(grouped.report(), "batches")

    @takes(_core.BlendOptions, _core.Decision, without=("coverage",))
    def predict(
        self,
        X: Any,
        combine: str | None = None,
        *,
        by: Any = None,
        period: str | None = None,
        known: Any = None,
        y: Any = None,
        fail_on_novel: bool = False,
        **options: Any,
    ) -> NDArray[Any]:
        """Predict a batch with the models that fit it. A row's answer depends on the other rows.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            Other tools' models get it exactly as it is passed.
        combine : {"blend", "best", "softmax", "rank", "uniform"}, optional
            By default "blend", or "best" under the paper's preset.
        by : array, optional
            Each row's site or day. The rows of each value are a batch of their own.
        period : {"day", "week", "month", "quarter", "year"}, optional
            Take `by` for dates, and make each such period a batch.
        known : array of labels, optional
            A few of the rows' labels, with None or NaN for the rest. They correct the others.
        y : array of labels, optional
            For the scores "joint" and "accuracy".
        fail_on_novel : bool, default=False
            Raise `DataError` on a novel batch, and do not just warn.
        **options
        """
        options |= {"combine": combine, "by": by, "period": period, "fail_on_novel": fail_on_novel}
        predictions = self._predictions(
            X, to_table(X), _core.Outputs.LABELS, y, known=known, **options
        )
        return answers(predictions)

    @takes(_core.BlendOptions)
    def predict_proba(
        self,
        X: Any,
        combine: str | None = None,
        *,
        by: Any = None,
        period: str | None = None,
        known: Any = None,
        y: Any = None,
        fail_on_novel: bool = False,
        **options: Any,
    ) -> NDArray[np.float64]:
        """Return each row's probability of each of `classes_`. The parameters are `predict`'s."""
        options |= {"combine": combine, "by": by, "period": period, "fail_on_novel": fail_on_novel}
        self._require_task("predict_proba", regress=False)
        return self._predictions(
            X, to_table(X), _core.Outputs.PROBABILITIES, y, known=known, **options
        ).probabilities

    def _require_task(self, call_name: str, regress: bool) -> None:
        if self._regresses() != regress:
            kind = "classes; use predict_set" if regress else "a number; use predict_interval"
            raise _core.OptionError(f"{call_name} cannot apply to a pool that predicts {kind}")

    def predict_set(self, X: Any, coverage: float = 0.9, **options: Any) -> NDArray[np.bool_]:
        """Return whether each of `classes_` is in each row's prediction set.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        coverage : float, default=0.9
            The sets hold the true class for this share of the rows, on average over domains. One
            domain can fall well short of it.
        **options
            As in `predict`.
        """
        self._require_task("predict_set", regress=False)
        outputs = _core.Outputs.PROBABILITIES
        return sets_of(
            self._predictions(X, to_table(X), outputs, coverage=float(coverage), **options)
        )

    def predict_interval(
        self, X: Any, coverage: float = 0.9, **options: Any
    ) -> NDArray[np.float64]:
        """Return a low and a high end for each row of a regression, as `predict_set` does sets."""
        self._require_task("predict_interval", regress=True)
        options |= {"coverage": float(coverage)}
        return intervals_of(self._predictions(X, to_table(X), _core.Outputs.LABELS, **options))

    def assess(
        self,
        X: Any,
        y: Any = None,
        *,
        by: Any = None,
        period: str | None = None,
        predictions: Any = None,
        adapt: str = "auto",
        threshold: float | None = None,
        positive: Any = None,
    ) -> Result:
        """Say how far the predictions for a batch can be trusted.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        y : array of labels, optional
            The labels that have arrived, with None or NaN for the rest. They change no prediction.
        predictions : array of labels, optional
            Score these earlier predictions against `y`, in place of the pool's present ones.
        by, period, adapt, threshold, positive
            As in `predict`.

        Returns
        -------
        Result
            With ``verdict``, the ``expected`` accuracy or RMSE between ``low`` and ``high``, the
            ``real`` one, and ``column_alarms``. With `by`, it has ``batches``, each with those.
        """
        columns = self._columns(X, by, period, y, given=predictions)
        options = self._blend_options(
            X, {"adapt": adapt, "threshold": threshold, "positive": positive}
        )
        report = self._pool.assess(to_table(X), columns, options, call(self.n_jobs))
        return Result(report, None if by is None else "batches")

    def explain(
        self, X: Any, y: Any = None, *, background: Any = None, rounds: int = 1
    ) -> Explanation:
        """Explain the predictions as `Classifier.explain` does. The plan is held fixed."""
        return Explanation(self._explain, X, y, background, rounds)

    def _explain(
        self, table: _core.Table, options: _core.ExplainOptions, **values: Any
    ) -> _core.Explanation:
        options.blend = self._blend_options(None, values)
        with long_call("explaining", self.n_jobs, self.progress) as settings:
            return self._pool.explain(table, options, settings)

    def suggest(
        self,
        X: Any,
        n: int = 20,
        *,
        known: Any = None,
        by: Any = None,
        period: str | None = None,
        adapt: str = "auto",
    ) -> NDArray[np.intp]:
        """Return the positions, from 0, of the rows most worth labelling, the best first.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        n : int, default=20
            This many are chosen from each batch, among the rows whose labels are not `known`.
        known, by, period, adapt
            As in `predict`.
        """
        columns = self._columns(X, by, period, known=known)
        count = configure(_core.SuggestOptions(), {"n": n})
        options = self._blend_options(X, {"adapt": adapt})
        rows = self._pool.suggest(to_table(X), columns, count, options, call(self.n_jobs))
        return np.array(rows, np.intp)


def estimator_of(model: _core.Model) -> Classifier | Regressor:
    """Return the fitted estimator that suits a model of the library's."""
    regresses = model.label_type is _core.LabelType.CONTINUOUS
    return Regressor._of(model) if regresses else Classifier._of(model)


def _label_column(y: Any, regress: bool = False) -> _core.Column | None:
    return None if y is None else to_labels(y, regress).column


def _batch(table: _core.Table, y: Any) -> _core.Batch:
    return _core.Batch(table, _label_column(y))


def _raise_alarm(alarm: str, fail: bool) -> None:
    if alarm and fail:
        raise _core.DataError(alarm)
    if alarm:
        warn(f"{alarm}, so the predictions may be poor", NoveltyWarning)


def _check_classes(found: Sequence[str], known: Sequence[str]) -> None:
    if unknown := sorted(set(found) - set(known)):
        raise _core.DataError(
            f"a model or a known label brings the classes {unknown}, which the pool has no column "
            "for; use predict, or add a member with labels of every class"
        )
