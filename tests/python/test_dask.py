import os
import signal

import dask.dataframe as dd
import numpy as np
import pytest
from conftest import simulate
from distributed import Client, LocalCluster, WorkerPlugin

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
    pool.add_by(rows["site"], rows[FEATURES], rows["label"], overall=False)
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
