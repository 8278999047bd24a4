"""Runs NannyML and Evidently for `trust.py`, in an environment of their own."""

import os
import pickle
import sys
import warnings
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

os.environ |= {"NML_DISABLE_USAGE_LOGGING": "1", "DO_NOT_TRACK": "1", "PYTHONWARNINGS": "ignore"}


def cbpe(reference: Any, labels: Any, present: Any, batch: Any) -> float:
    """Estimate a batch's accuracy. CBPE takes only classes that the reference rows have."""
    import nannyml

    classes = [f"c{c}" for c in np.flatnonzero(present)]

    def frame(probabilities: Any) -> pd.DataFrame:
        rows = pd.DataFrame(np.array(probabilities)[:, present], columns=classes)
        return rows.assign(predicted=rows.idxmax(axis=1))

    known, unknown = frame(reference).assign(label=[f"c{c}" for c in labels]), frame(batch)
    binary = len(classes) == 2
    if binary:
        for rows, columns in [(known, ["predicted", "label"]), (unknown, ["predicted"])]:
            rows[columns] = (rows[columns] == classes[1]).astype(int)
    estimator = nannyml.CBPE(
        metrics=["accuracy"],
        y_pred_proba=classes[1] if binary else dict(zip(classes, classes, strict=True)),
        y_pred="predicted",
        y_true="label",
        problem_type="classification_binary" if binary else "classification_multiclass",
        chunk_number=1,
    )
    result = estimator.fit(known).estimate(unknown).filter(period="analysis").to_df()
    return float(result["accuracy", "value"].iloc[0])


def evidently(reference: Any, batch: Any) -> float:
    """Return the share of the columns that have drifted. An emptied one stops it, which counts."""
    from evidently import Report
    from evidently.metrics import DriftedColumnsCount

    try:
        run = Report([DriftedColumnsCount()]).run(pd.DataFrame(batch), pd.DataFrame(reference))
    except ValueError:
        return 1
    return float(run.dict()["metrics"][0]["value"]["share"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job, cases = {"cbpe": cbpe, "evidently": evidently}[sys.argv[1]], pickle.load(sys.stdin.buffer)
    with redirect_stdout(sys.stderr):
        results = Parallel(-1)(delayed(job)(*case) for case in cases)
    pickle.dump(results, sys.stdout.buffer)
