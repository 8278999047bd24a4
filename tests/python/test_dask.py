import os
import signal

import dask.dataframe as dd
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from support import simulate

import poolwise as pw
import poolwise.dask

pytestmark = pytest.mark.filterwarnings("ignore::poolwise.Notice")
FEATURES = ["a", "b", "c", "shade"]


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture
def rows():
    return simulate([0, 1, 2, 3], 150, seed=0).sample(frac=1, random_state=0).reset_index(drop=True)


def in_one_process(rows):
    pool = pw.Pool()
    pool.add_by(rows["site"], rows[FEATURES], rows["label"])
    return pool


def test_workers_give_the_pool_ranking_and_predictions_of_one_process(client, rows, tmp_path):
    local, pool = in_one_process(rows), pw.Pool(tmp_path / "p")
    assert (
        poolwise.dask.add_by(pool, dd.from_pandas(rows, npartitions=3), by="site", target="label")
        == local.names
    )
    batch = simulate([1, 1, 3], 8000, seed=1)[
        FEATURES
    ]  # long enough for the self term to be sampled
    np.testing.assert_array_equal(pool.predict_proba(batch), local.predict_proba(batch))

    spread = dd.from_pandas(batch, npartitions=3)
    ranking, expected = poolwise.dask.rank(pool, spread), local.rank(batch)
    assert (ranking.names, ranking.novel_share) == (expected.names, expected.novel_share)
    np.testing.assert_allclose(ranking.mmd2, expected.mmd2, atol=1e-7)
    assert poolwise.dask.predict(pool, spread).compute().tolist() == local.predict(batch).tolist()
    np.testing.assert_allclose(
        poolwise.dask.predict(pool, spread, proba=True).compute(),
        local.predict_proba(batch),
        atol=1e-4,
    )


def test_a_worker_killed_midway_loses_nothing(client, rows, tmp_path):
    marker = str(tmp_path / "killed")

    class KillOnce(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if "_train" in str(key) and finish == "memory" and not os.path.exists(marker):
                os.mkdir(marker)
                os.kill(os.getpid(), signal.SIGKILL)

    client.register_plugin(KillOnce())
    pool = pw.Pool()
    poolwise.dask.add_by(pool, dd.from_pandas(rows, npartitions=3), by="site", target="label")
    assert os.path.exists(marker)
    np.testing.assert_array_equal(
        pool.predict_proba(rows), in_one_process(rows).predict_proba(rows)
    )


def test_parquet_files_that_dask_fuses(rows, tmp_path):
    wide = rows.assign(**{f"unused{i}": 0.5 for i in range(12)})
    dd.from_pandas(wide, npartitions=9).to_parquet(tmp_path / "rows")
    local, pool = in_one_process(rows), pw.Pool()
    frame = dd.read_parquet(tmp_path / "rows", columns=list(rows))
    poolwise.dask.add_by(pool, frame, by="site", target="label")
    batch = dd.read_parquet(tmp_path / "rows", columns=FEATURES)
    np.testing.assert_allclose(
        poolwise.dask.rank(pool, batch).mmd2, local.rank(rows).mmd2, atol=1e-7
    )
    joined = batch.assign(prediction=poolwise.dask.predict(pool, batch)).compute()
    assert joined["prediction"].tolist() == local.predict(rows).tolist()


ODDITIES = {
    "numbers as text": lambda rows: rows.assign(b=rows["b"].astype(str)),
    "empty in a group": lambda rows: rows.assign(shade=rows["shade"].mask(rows["site"] == "site0")),
    "empty at first": lambda rows: rows.assign(b=rows["b"].mask(rows.index < 300)),
    "integer labels": lambda rows: rows[[*FEATURES, "site", "label"]].set_axis(range(6), axis=1),
    "other integers": lambda rows: rows.set_axis([7, 3, 9, 8, 1, 2], axis=1),
    "an id": lambda rows: rows.assign(line=rows.index)[["line", *rows]],
    "a counter at first": lambda rows: rows.assign(hour=rows.index % 200)[["hour", *rows]],
    "a group with no label": lambda rows: rows.assign(
        label=rows["label"].mask(rows["site"] == "site0")
    ),
    "many classes": lambda rows: rows.assign(label=rows.groupby("site").cumcount() % 80),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_odd_frames_give_the_results_of_one_process(rows, oddity):
    rows = ODDITIES[oddity](rows)
    *features, by, target = rows.columns
    model, local, pool = pw.Classifier(learners=["lda"]), pw.Pool(), pw.Pool()
    local.add_by(rows[by], rows[features], rows[target], model=model)
    frame = dd.from_pandas(rows, npartitions=3)
    poolwise.dask.add_by(pool, frame, by=by, target=target, model=model)
    assert pool.info().to_dict() == local.info().to_dict()
    np.testing.assert_allclose(
        poolwise.dask.predict(pool, frame[features], proba=True).compute(),
        local.predict_proba(rows[features]),
        atol=1e-4,
    )


def test_nullable_labels_with_gaps_give_the_pool_of_one_process(history):
    labels = history["label"].map({"ant": 1, "bee": 2, "cow": 3}).astype("Int64")
    rows = history.assign(label=labels.mask(history.index == 5))
    local, spread, model = pw.Pool(), pw.Pool(), pw.Classifier(learners=["lda"])
    x = rows.drop(columns=["site", "label"])
    local.add_by(rows["site"], x, rows["label"], model=model)
    frame = dd.from_pandas(rows, npartitions=3)
    poolwise.dask.add_by(spread, frame, by="site", target="label", model=model)
    assert repr(spread.classes_) == repr(local.classes_) == "array([1, 2, 3])"
    np.testing.assert_array_equal(spread.predict_proba(x), local.predict_proba(x))
