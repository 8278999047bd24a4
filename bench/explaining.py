"""Each column's part in a prediction, beside shap's explainer for any model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shap

import datasets
import poolwise as pw
from harness import duration, main, table, timed

ROWS, BACKGROUND = 12, 100


def compare(data: Path, name: str) -> list[Any]:
    """The reference has 64 rounds. shap is run with more and more orders of the columns."""
    frame = datasets.read(data, name).sample(frac=1, random_state=0)[:2000]
    x = datasets.features(frame).select_dtypes("number").fillna(0).to_numpy(float)
    model = pw.Classifier(n_jobs=1).fit(x[ROWS:], frame["label"][ROWS:])
    rows, background = x[:ROWS], x[ROWS : ROWS + BACKGROUND]
    reference = model.explain(rows, background=background, rounds=64).contributions
    explanation = model.explain(rows, background=background)
    seconds, ours = timed(getattr, explanation, "contributions")

    def error(parts: Any) -> float:
        return float(np.sqrt(np.mean((parts - reference) ** 2)))

    explainer = shap.PermutationExplainer(model.predict_proba, background, seed=0)
    explainer(rows[:1], max_evals=2 * x.shape[1] + 1, silent=True)  # This compiles its masker.
    runs = []
    for orders in (2, 8, 32):
        time, theirs = timed(explainer, rows, max_evals=orders * (2 * x.shape[1] + 1), silent=True)
        parts = theirs.values[np.arange(ROWS), :, model.predict_proba(rows).argmax(1)]
        runs.append((error(parts), time))
    # The error falls as one over the root of the time, so the nearest run is scaled to ours.
    its_error, time = min(runs, key=lambda run: abs(np.log(run[0] / error(ours))))
    equal = time * (its_error / error(ours)) ** 2
    times = duration(seconds / ROWS), duration(equal / ROWS)
    return [name, x.shape[1], f"{error(ours):.4f}", *times, f"{equal / seconds:.1f}x"]


def speed(data: Path) -> None:
    """Time for one row of the default model, at equal error, with 100 background rows."""

    def rows() -> Iterator[list[Any]]:
        for name in ("landmine", "vehicle", "pendigits", "satimage", "wisdm"):
            yield compare(data, name)

    table(["set", "columns", "error", "poolwise", "shap", "ratio"], rows())


if __name__ == "__main__":
    main(speed)
