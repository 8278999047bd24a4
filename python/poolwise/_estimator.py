"""What scikit-learn asks of every estimator, and of those for each task."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.utils import Tags

from . import _core
from ._call import call
from ._explanation import Explanation
from ._labels import Labels, Targets, check_alignment, label_cells, plain, restore, text
from ._results import intervals_of, sets_of
from ._tables import batch_table


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose predictions come from the library."""

    def _native(self) -> tuple[list[str], _core.Schema | None]:
        """Return the classes and the columns as the library has them."""
        raise NotImplementedError

    def _predictions(self, table: _core.Table, outputs: _core.Outputs) -> _core.Predictions:
        raise NotImplementedError

    def _decide(
        self, table: _core.Table, outputs: _core.Outputs, **decision: Any
    ) -> _core.Predictions:
        raise NotImplementedError

    def _explain(self, table: _core.Table, options: _core.ExplainOptions) -> _core.Explanation:
        raise NotImplementedError

    def _read_labels(self, y: Any) -> Labels | Targets:
        raise NotImplementedError

    def _check_labels(self, X: Any, y: Any) -> Labels | Targets:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        check_alignment(X, y)
        return self._read_labels(y)

    def _remember(self, width: int, names: Sequence[str] | None, labels: Any) -> None:
        """Set the fitted attributes. `labels` are the training labels, or their type."""
        self.n_features_in_ = width
        if names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = np.array(names, dtype=object)
        self._remember_classes(labels)
        self._match_library()

    def _remember_classes(self, labels: Any) -> None:
        """Set what only a classifier has."""

    def _match_library(self) -> None:
        # An array may come with or without the columns that training left out.
        schema = self._native()[1]
        self._widths = {self.n_features_in_, schema.width if schema else self.n_features_in_}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "n_features_in_"):
            self._match_library()

    def _check_batch(self, X: Any) -> _core.Table:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit'."
            )
        table = batch_table(X)
        by_name = table.named and hasattr(self, "feature_names_in_")
        # The vectors of a LIBSVM file have no fixed length, and so a width of zero.
        if not by_name and self._widths.isdisjoint({table.width, 0}):
            raise ValueError(
                f"X has {table.width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table

    def explain(
        self, X: Any, y: Any = None, *, background: Any = None, rounds: int = 1
    ) -> Explanation:
        """Return each column's importance, and its part in each row's prediction.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        y : array of labels, optional
            With these, the importance is each column's part in the true class's probability, or in
            moving the prediction towards the target.
        background : array, data frame or sparse matrix, optional
            The rows that those of `X` are compared with. By default they are `X` itself.
        rounds : int, default=1
            Four times as many take four times as long, and halve the error of sampling.
        """
        self._check_batch(X)
        # The copy keeps this model, even if the estimator is fitted again.
        return Explanation(copy.copy(self)._explain, X, y, background, rounds)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


class TableClassifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    """An estimator that predicts classes."""

    classes_: NDArray[Any]

    def _read_labels(self, y: Any) -> Labels:
        labels = Labels("y", y, warn_2d=True)
        if any(isinstance(value, complex) for value in labels.values):
            raise ValueError("Complex data not supported")
        if labels.type is _core.LabelType.REAL and any(value % 1 != 0 for value in labels.values):
            raise ValueError(
                "Unknown label type: continuous. A classifier needs classes in y; "
                "Regressor and PoolRegressor predict a number."
            )
        return labels

    def _remember_classes(self, labels: Labels | _core.LabelType) -> None:
        names = self._native()[0]
        if isinstance(labels, Labels):
            self.classes_ = labels.classes(names)
        else:
            self.classes_ = np.sort(restore(names, labels))

    def _match_library(self) -> None:
        """Match ``classes_`` to the library's classes, which it knows only as text."""
        super()._match_library()
        order = self._native()[0]
        columns = [order.index(text(label)) for label in plain(self.classes_)]
        self._columns = None if columns == sorted(columns) else np.array(columns)
        self._labels = self.classes_[np.argsort(columns)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's probability of each of ``classes_``.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            A frame's columns are matched by name, and those that are not needed are skipped.
        """
        table = self._check_batch(X)
        probabilities = self._predictions(table, _core.Outputs.PROBABILITIES).probabilities
        return probabilities if self._columns is None else probabilities[:, self._columns]

    def predict(
        self, X: Any, *, threshold: float | None = None, positive: Any = None
    ) -> NDArray[Any]:
        """Return each row's class, of the type that the labels had.

        It is the likeliest class, unless training's ``metric`` is better served by another.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        threshold : float, optional
            Predict the positive class wherever it is at least this probable.
        positive : label, optional
            By default it is the one that training was given, or the rarer of two.
        """
        table, outputs = self._check_batch(X), _core.Outputs.LABELS
        if threshold is None and positive is None:
            best = self._predictions(table, outputs).labels
        else:
            best = self._decide(table, outputs, threshold=threshold, positive=positive).labels
        return np.asarray(self._labels[best])

    def predict_set(self, X: Any, coverage: float = 0.9) -> NDArray[np.bool_]:
        """Return whether each of ``classes_`` is in each row's prediction set.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        coverage : float, default=0.9
            On average, the sets hold the true class for this share of the rows. A `Classifier`
            promises that only for rows like its training rows.
        """
        outputs = _core.Outputs.PROBABILITIES
        sets = sets_of(self._decide(self._check_batch(X), outputs, coverage=float(coverage)))
        return sets if self._columns is None else sets[:, self._columns]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of the labelled rows that are predicted rightly."""
        best = self._predictions(self._check_batch(X), _core.Outputs.LABELS).labels
        check_alignment(X, y)
        classes = self._native()[0]
        cells: Any = Labels("y", y).column.known_labels(classes, call()).cells()
        codes, levels = cells
        if len(codes) != len(best):
            raise _core.DataError(f"there are {len(best)} rows but {len(codes)} labels.")
        places = np.array([classes.index(one) if one in classes else -1 for one in (*levels, "")])
        weights = (codes >= 0) * np.asarray(1 if sample_weight is None else sample_weight)
        if not weights.any():
            raise _core.DataError("no row has a label and a weight.")
        return float(np.average(places[codes] == best, weights=weights))


class TableRegressor(RegressorMixin, TableEstimator):  # type: ignore[misc]
    """An estimator that predicts a number."""

    def _read_labels(self, y: Any) -> Targets:
        cells = label_cells(y, warn_2d=True)
        if cells.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        return Targets("y", cells)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return each row's value.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            A frame's columns are matched by name, and those that are not needed are skipped.
        """
        return self._predictions(self._check_batch(X), _core.Outputs.LABELS).values

    def predict_interval(self, X: Any, coverage: float = 0.9) -> NDArray[np.float64]:
        """Return a low and a high end for each row. They lie further apart where errors are larger.

        Parameters
        ----------
        X : array, data frame or sparse matrix
        coverage : float, default=0.9
            On average, the intervals hold the target for this share of the rows. A `Regressor`
            promises that only for rows like its training rows.
        """
        table = self._check_batch(X)
        return intervals_of(self._decide(table, _core.Outputs.LABELS, coverage=float(coverage)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R² on the rows that have a target."""
        values = self.predict(X)
        check_alignment(X, y)
        targets = np.asarray(Targets("y", y).column.targets().cells())
        if len(targets) != len(values):
            raise _core.DataError(f"there are {len(values)} rows but {len(targets)} labels.")
        known = ~np.isnan(targets)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(r2_score(targets[known], values[known], sample_weight=weights))
