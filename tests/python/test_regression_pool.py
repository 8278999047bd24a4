import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import root_mean_squared_error as rmse

import poolwise as pw
import poolwise.dask

COLUMNS = ["a", "b", "place"]


def sensors(sites, rows_each, seed, drift=1.0):
    """The column a reads the target with an offset of its site's own."""
    rng = np.random.default_rng(seed)
    site = np.repeat(sites, rows_each)
    offsets, places = np.random.default_rng(0).normal(size=(2, 99))
    signal, b, noise, place = rng.normal(size=(4, len(site)))
    columns = {"a": signal + drift * offsets[site], "b": b, "place": place + 5 * places[site]}
    target = 100 + 10 * signal + 5 * b + 2 * noise
    return pd.DataFrame(columns).assign(site=[f"s{i}" for i in site], y=target)


def pool_of(rows, path=None, **options):
    pool = pw.Pool(path, task="regress", preset="fast")
    pool.add_by(rows["site"], rows[COLUMNS], rows["y"], **options)
    return pool


HISTORY = sensors(range(10), 150, 0)


@pytest.fixture(scope="module")
def pool():
    return pool_of(HISTORY)


@pytest.fixture(scope="module")
def new():
    return [sensors([site], 200, site) for site in range(20, 50)]


def test_corrections_gain_where_sites_drift(pool, new):
    on, off = (
        np.mean([rmse(one["y"], pool.predict(one, adapt=adapt)) for one in new])
        for adapt in ("auto", "off")
    )
    assert on < 0.85 * off
    assert pool.fit().adapted < pool.fit().unadapted
    assert "% RMSE in the pool's trials" in repr(pool.plan(new[0]))


def test_a_shift_that_is_the_signal_is_left_alone():
    rows = sensors(range(11), 150, 0)
    rows["y"] = 10 * rows["a"] + rows["b"]
    pool, batch = pool_of(rows[:1500]), rows[1500:]
    assert rmse(batch["y"], pool.predict(batch)) < 1.05 * rmse(
        batch["y"], pool.predict(batch, adapt="off")
    )


def test_intervals_and_the_estimate_hold_on_new_and_known_domains(pool, new):
    known = [sensors([site], 200, 1) for site in range(10)]
    for batches in (new, known):
        ends = [pool.predict_interval(one).T for one in batches]
        covered = [one["y"].between(*own).mean() for one, own in zip(batches, ends, strict=True)]
        assert 0.84 < np.mean(covered) < 0.98
        results = [pool.assess(one, one["y"]) for one in batches]
        assert np.mean([one.low <= one.real <= (one.high or np.inf) for one in results]) >= 0.8
    assert results[0].metric == "rmse"
    assert results[0].real == pytest.approx(rmse(known[0]["y"], pool.predict(known[0])))


def test_a_few_known_targets_correct_the_rest_and_do_no_harm(pool, new):
    def errors(batch):
        asked = np.isin(np.arange(200), pool.suggest(batch, 20))
        known = batch["y"].where(asked)
        values = pool.predict(batch, known=known)
        assert (values[asked] == known[asked]).all()
        low, high = pool.predict_interval(batch, known=known).T
        assert ((low <= values) & (values <= high)).all()
        return [rmse(batch["y"][~asked], one[~asked]) for one in (values, pool.predict(batch))]

    helped, plain = errors(new[0].assign(y=new[0]["y"] + 30))
    assert helped < 0.3 * plain
    helped, plain = np.mean([errors(sensors([site], 200, 1)) for site in range(10)], axis=0)
    assert helped < 1.02 * plain


def test_a_grown_pool_predicts_like_one_built_at_once(tmp_path, new):
    rows, grown = HISTORY[:600], pw.Pool(tmp_path / "p", task="regress", preset="fast")
    for site, own in reversed(list(rows.groupby("site"))):
        grown.add(site, own[COLUMNS][:100], own["y"][:100])
        grown.add(site, own[COLUMNS][100:], own["y"][100:], append=True)
    grown.add("gone", new[1][COLUMNS], model=None)
    grown.remove("gone")
    expected = pool_of(rows).predict_interval(new[0])
    for one in (grown, pw.load(tmp_path / "p"), pickle.loads(pickle.dumps(pool_of(rows)))):
        np.testing.assert_allclose(one.predict_interval(new[0]), expected)
    assert isinstance(grown.export("s0"), pw.Regressor)


def test_groups_partitions_and_explanations_agree_with_one_batch(pool, new):
    both = pd.concat(new[:2]).sample(frac=1, random_state=0)
    grouped = pool.predict_interval(both, by=both["site"])
    for site, own in both.groupby("site"):
        assert (grouped[both["site"] == site] == pool.predict_interval(own)).all()
    parts = poolwise.dask.predict(pool, dd.from_pandas(new[0], npartitions=3)).compute()
    np.testing.assert_allclose(parts, pool.predict(new[0]), rtol=1e-6)
    spread = pw.Pool(task="regress", preset="fast")
    poolwise.dask.add_by(spread, dd.from_pandas(HISTORY, npartitions=3), by="site", target="y")
    assert (spread.predict(new[0]) == pool.predict(new[0])).all()
    explained = pool.explain(new[0][:30])
    totals = explained.baseline + explained.contributions.sum(axis=1)
    np.testing.assert_allclose(totals, pool.predict(new[0][:30]))


def test_a_mix_of_tasks_changes_nothing(tmp_path):
    x, y, classes = HISTORY[COLUMNS][:150], HISTORY["y"][:150], HISTORY["b"][:150] > 0
    numbers, labelled = pool_of(HISTORY[:150], tmp_path / "n"), pw.Pool(tmp_path / "c")
    labelled.add("c", x, classes)
    attempts = [
        lambda: pw.Pool(tmp_path / "n", task="classify").add("new", x, classes),
        lambda: pw.Pool(tmp_path / "n").add("new", x, model=pw.Classifier().fit(x, classes)),
        lambda: numbers.add("new", x, model=LogisticRegression().fit(x, classes), uri="u"),
        lambda: labelled.add("new", x, y, model=pw.Regressor()),
        lambda: numbers.merge(labelled),
        lambda: labelled.merge(numbers),
        lambda: pw.Stream(labelled, learn=True, estimator=pw.Regressor()).learn(x, y),
    ]
    for attempt in attempts:
        with pytest.raises(pw.DataError, match="the pool predicts"):
            attempt()
    assert (numbers.names, labelled.names) == (["s0"], ["c"])
    for call in (numbers.predict_proba, numbers.predict_set, labelled.predict_interval):
        with pytest.raises(pw.OptionError, match="cannot apply"):
            call(x)


def test_another_tools_models_are_members():
    pool, models = pw.Pool(task="regress"), {}
    for site in ("s6", "s9"):
        own = HISTORY[HISTORY["site"] == site].assign(place=50 * (site == "s6"))
        models[site] = LinearRegression().fit(own[COLUMNS], own["y"])
        pool.add(site, own[COLUMNS], own["y"], model=models[site])
    batch = own[COLUMNS]
    np.testing.assert_allclose(pool.predict(batch, "best"), models["s9"].predict(batch))
    halves = pool.predict(batch, "best", by=np.arange(150) % 2)
    np.testing.assert_allclose(halves, models["s9"].predict(batch))
    assert rmse(own["y"], pool.predict(batch)) < 2.5
    with pytest.raises(pw.DataError, match="held out"):
        pool.predict_interval(batch)


def test_a_backtest_finds_that_a_pool_helps():
    rows = sensors(range(8), 120, 0, drift=1.5)
    result = pw.backtest(rows[COLUMNS], rows["y"], rows["site"], task="regress", preset="fast")
    scores = {one["name"]: one["score"] for one in result.strategies}
    assert result.metric == "rmse"
    assert result.lead == pytest.approx(scores["everything"] - scores["blend"])
    assert scores["blend"] < scores["unadapted"]
    assert scores["mean"] == pytest.approx(rows["y"].std(), rel=0.05)


def test_a_stream_follows_a_pool_and_learns_a_new_rule(pool):
    rows = sensors([3], 300, 5)
    rows.loc[7, COLUMNS] = np.nan
    values = pw.Stream(pool).process(rows[COLUMNS]).predictions
    assert np.flatnonzero(np.isnan(values)).tolist() == [7]
    assert rmse(rows["y"][100:], values[100:]) < 6

    rows = sensors([0], 1600, 6)
    rows.loc[800:, "y"] = 200 - rows["y"]
    whole = pw.Stream(pw.Pool(task="regress"), learn=True).process(rows[COLUMNS], rows["y"])
    assert np.isnan(whole.predictions[0])
    for part in (slice(500, 800), slice(1300, 1600)):
        assert rmse(rows["y"][part], whole.predictions[part]) < 3.5
    stream = pw.Stream(pw.Pool(task="regress"), learn=True)
    stream.process(rows[COLUMNS][:700], rows["y"][:700])
    rest = pickle.loads(pickle.dumps(stream)).process(rows[COLUMNS][700:], rows["y"][700:])
    assert (rest.predictions == whole.predictions[700:]).all()
