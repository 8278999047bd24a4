"""What scikit-learn asks of both estimators."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from . import _core
from ._labels import plain, text
from ._tables import batch_table, training_table


class TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose predictions come from the library."""

    classes_: NDArray[Any]

    def _native(self) -> tuple[list[str], _core.Schema | None]:
        """Return the classes and the columns as the library has them."""
        raise NotImplementedError

    def _predictions(self, table: _core.Table, outputs: _core.Outputs) -> _core.Predictions:
        raise NotImplementedError

    def _check_fit_input(self, X: Any, y: Any) -> tuple[_core.Table, NDArray[Any]]:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        table = training_table(X)
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        if type_of_target(labels, raise_unknown=True) == "continuous":
            raise ValueError("Unknown label type: continuous. A classifier needs classes in y.")
        return table, labels

    def _remember(self, width: int, names: Sequence[str] | None, classes: NDArray[Any]) -> None:
        """Set the fitted attributes."""
        self.n_features_in_ = width
        if names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = np.array(names, dtype=object)
        self.classes_ = classes
        self._match_library()

    def _match_library(self) -> None:
        """Match ``classes_`` to the library's classes, which it knows only as text."""
        order, schema = self._native()
        columns = [order.index(text(label)) for label in plain(self.classes_)]
        self._columns = None if columns == sorted(columns) else np.array(columns)
        self._labels = self.classes_[np.argsort(columns)]
        # An array may come with or without the columns that training left out.
        self._widths = {self.n_features_in_, len(schema.names) if schema else self.n_features_in_}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "classes_"):
            self._match_library()

    def _check_batch(self, X: Any) -> _core.Table:
        if not hasattr(self, "classes_"):
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit'."
            )
        table = batch_table(X)
        if table.width not in self._widths and not (
            table.named and hasattr(self, "feature_names_in_")
        ):
            raise ValueError(
                f"X has {table.width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table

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

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's likeliest class, of the type that the labels had."""
        best = self._predictions(self._check_batch(X), _core.Outputs.LABELS).labels
        return np.asarray(self._labels[best])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags
