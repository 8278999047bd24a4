"""Tables with a rare class, beside AutoGluon when it is given the same metric."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import metrics

import datasets
import poolwise as pw
import table_peers
from harness import main, table
from shift import lead

SETS = ["landmine", "defects_nasa", "bank_months", "rain_australia", "resumes"]
OF_LABELS = {"balanced_accuracy": metrics.balanced_accuracy_score, "f1": metrics.f1_score}
OF_SCORES = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}


def score(split: datasets.Split, metric: str) -> list[float]:
    """Return our score and AutoGluon's. In each of these sets the second class is the rare one."""
    assert split.y_train.mean() < 0.5
    model = pw.Classifier(metric=metric, n_jobs=1).fit(split.x_train, split.y_train)
    theirs = table_peers.run("AutoGluon", split, metric)[0]
    if metric in OF_LABELS:
        return [
            OF_LABELS[metric](split.y_test, one) for one in (model.predict(split.x_test), theirs)
        ]
    ours = model.predict_proba(split.x_test)
    return [OF_SCORES[metric](split.y_test, one[:, 1]) for one in (ours, theirs)]


def by_metric(data: Path) -> None:
    """The mean over two splits of five sets, times 100. A lead has its paired standard error."""
    splits = [split for name in SETS for split in datasets.business_splits(data, name, 2)]

    def rows() -> Iterator[list[Any]]:
        for metric in (*OF_LABELS, *OF_SCORES):
            ours, theirs = 100 * np.transpose(
                Parallel(-1)(delayed(score)(one, metric) for one in splits)
            )
            by_set = (ours - theirs).reshape(len(SETS), -1).mean(axis=1)
            worst = f"{by_set.min():+.1f} on {SETS[by_set.argmin()]}"
            yield [
                metric,
                f"{ours.mean():.1f}",
                f"{theirs.mean():.1f}",
                lead(pd.Series(ours - theirs)),
                worst,
            ]

    table(["metric", "poolwise", "AutoGluon", "lead", "least lead"], rows())


if __name__ == "__main__":
    main(by_metric)
