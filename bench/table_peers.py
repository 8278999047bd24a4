"""AutoGluon and CatBoost on their defaults, run in an environment of their own on one thread.

``run`` is called from the benchmarks, and starts this file there:
``table_peers.py PEER FOLDER METRIC``.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

BUILD = Path(__file__).resolve().parent.parent / "build"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def run(peer: str, split: Any, metric: str = "log_loss") -> tuple[Any, float]:
    """Return a peer's test probabilities and CPU seconds. They are kept, as they take long.

    Under a metric that scores labels, AutoGluon's labels take the place of its probabilities.
    Under RMSE, a peer's values do.
    """
    kept = BUILD / "peer-cache" / f"{peer}-{metric}-{split.key}.npz"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            split.x_train.assign(label=split.y_train).to_csv(folder / "train.csv", index=False)
            split.x_test.to_csv(folder / "test.csv", index=False)
            # -P keeps this folder off the path, where our `datasets` would hide the peers' own.
            line = [BUILD / "autogluon" / "bin" / "python", "-P", __file__, peer, folder, metric]
            subprocess.run(line, env=os.environ | ONE_THREAD, cwd=folder, check=True)
            kept.write_bytes((folder / "result.npz").read_bytes())
    result = np.load(kept)
    return result["probabilities"], float(result["seconds"])


def autogluon(train: pd.DataFrame, test: pd.DataFrame, metric: str) -> tuple[Any, float]:
    """Fit and predict with AutoGluon. Loading its libraries is not timed."""
    import catboost  # noqa: F401
    import fastai.tabular.all  # noqa: F401
    import lightgbm  # noqa: F401
    import xgboost  # noqa: F401
    from autogluon.tabular import TabularPredictor

    start = time.process_time()
    task = "regression" if metric == "rmse" else None
    predictor = TabularPredictor("label", task, eval_metric=metric, verbosity=0)
    predictor.fit(train, num_cpus=1)
    if metric in ("balanced_accuracy", "f1", "rmse"):
        return predictor.predict(test).to_numpy(), time.process_time() - start
    return predictor.predict_proba(test).sort_index(axis=1).to_numpy(), time.process_time() - start


def catboost(train: pd.DataFrame, test: pd.DataFrame, metric: str) -> tuple[Any, float]:
    """Fit and predict with CatBoost, which is told that every text column is a category."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    labels = train.pop("label")
    words = [name for name in train if object in (train[name].dtype, test[name].dtype)]
    train[words], test[words] = train[words].astype(str), test[words].astype(str)
    start = time.process_time()
    kind = CatBoostRegressor if metric == "rmse" else CatBoostClassifier
    model = kind(thread_count=1, verbose=0, cat_features=words).fit(train, labels)
    predict = model.predict if metric == "rmse" else model.predict_proba
    return predict(test, thread_count=1), time.process_time() - start


if __name__ == "__main__":
    tables = (
        pd.read_csv(Path(sys.argv[2], name), keep_default_na=False, na_values="")
        for name in ("train.csv", "test.csv")
    )
    answer, seconds = {"AutoGluon": autogluon, "CatBoost": catboost}[sys.argv[1]](
        *tables, sys.argv[3]
    )
    np.savez(Path(sys.argv[2], "result.npz"), probabilities=answer, seconds=seconds)
