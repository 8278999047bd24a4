"""Other tools' models in a pool. The library sees only their names, URIs and predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._labels import factorize, label_type, text


class ExternalModels:
    """The model objects that were added or loaded, by member name and URI."""

    def __init__(self, loader: Callable[[str], Any] | None) -> None:
        self._loader = loader
        self._models: dict[str, tuple[str, Any]] = {}

    @staticmethod
    def check(model: Any, uri: str | None, path: str | None) -> tuple[list[str], _core.LabelType]:
        """Refuse what cannot be kept, and return the model's classes if it tells them."""
        if not (hasattr(model, "predict") or hasattr(model, "predict_proba")):
            raise _core.OptionError(
                f"the model needs predict or predict_proba; {model!r} has neither"
            )
        if path is not None and not uri:
            raise _core.OptionError(
                "a pool file cannot hold another tool's model. Save the model yourself, pass "
                "uri= to say where, and open the pool with loader=."
            )
        classes = np.asarray(getattr(model, "classes_", [])).tolist()
        return [text(label) for label in classes], label_type(classes)

    def keep(self, name: str, uri: str | None, model: Any) -> None:
        """Hold a member's model, or with no model forget the one that it had."""
        if model is None or isinstance(model, str):
            self._models.pop(name, None)
        else:
            self._models[name] = (uri or "", model)

    def held(self) -> list[tuple[str, Any]]:
        """Return each model with its URI."""
        return list(self._models.values())

    def adopt(self, other: "ExternalModels") -> None:
        """Hold another pool's models too."""
        self._models.update(other._models)

    def _holds(self, name: str, uri: str) -> bool:
        return name in self._models and self._models[name][0] == uri

    def can_run(self, name: str, uri: str) -> bool:
        """Tell whether the member's model is here or can be loaded."""
        return self._holds(name, uri) or (bool(uri) and self._loader is not None)

    def bound_to(self, X: Any, regresses: Callable[[], bool]) -> _core.ExternalModels:
        """Return what runs the members on `X`, which it passes on untouched."""

        def run(name: str, uri: str) -> _core.Predictions:
            if not self._holds(name, uri):
                if not uri or self._loader is None:
                    raise _core.OptionError(
                        f"{name!r} is another tool's model; open the pool with loader="
                    )
                self._models[name] = (uri, self._loader(uri))
            predict = _predict_values if regresses() else _predict_classes
            return predict(name, self._models[name][1], X)

        return _core.ExternalModels(self.can_run, run)


def _predict_values(name: str, model: Any, X: Any) -> _core.Predictions:
    values = np.asarray(model.predict(X) if hasattr(model, "predict") else None)
    if values.dtype.kind not in "iuf":
        raise _core.DataError(f"{name!r} does not predict a number for each row")
    return _core.Predictions.of_values(values.astype(np.float64).ravel())


def _predict_classes(name: str, model: Any, X: Any) -> _core.Predictions:
    if hasattr(model, "predict_proba") and hasattr(model, "classes_"):
        classes, probabilities = np.asarray(model.classes_).tolist(), model.predict_proba(X)
    elif hasattr(model, "predict"):
        labels = np.asarray(model.predict(X))
        if labels.size != len(labels) or (
            labels.dtype.kind == "f" and len(np.unique(labels)) > 500
        ):
            raise _core.DataError(
                f"{name!r} does not predict one label for each row; wrap it in an object that does"
            )
        codes, classes = factorize(labels.ravel())
        probabilities = np.eye(len(classes))[codes]
    else:
        classes, probabilities = (
            [],
            model.predict_proba(X),
        )  # With no classes named, the C++ library uses the member's.
    return _core.Predictions(
        [text(label) for label in classes], np.ascontiguousarray(probabilities, np.float64)
    )
