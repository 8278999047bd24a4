import pickle

import numpy as np
import pandas as pd
import pytest
from support import drifting

import poolwise as pw

COLUMNS = ["a", "b", "c"]
LDA = pw.Classifier(learners=["lda"])


@pytest.fixture(scope="module")
def numbered():
    """A pool whose classes are 2, 10 and 11, which sort in another order as text."""
    rows = drifting(range(7), 120, 0)
    y = pd.Series(np.array([2, 10, 11])[rows["label"].factorize(sort=True)[0]])
    old = np.arange(len(rows)) < 720
    model = pw.PoolClassifier(LDA).fit(rows[old][COLUMNS], y[old], groups=rows["site"][old])
    return model, rows[~old][COLUMNS], y[~old]


def test_a_certain_row_has_a_set_of_one_in_the_columns_of_classes(numbered):
    model, x, _ = numbered
    sets, probabilities = model.predict_set(x, 0.8), model.predict_proba(x)
    assert sets.dtype == bool
    assert sets[np.arange(len(x)), probabilities.argmax(1)].all()
    assert (probabilities.max(1) > 0.99).any()
    assert (sets.sum(1)[probabilities.max(1) > 0.99] == 1).all()
    assert (sets <= model.predict_set(x, 0.99)).all()


@pytest.mark.parametrize("form", [float, "Int64", object])
def test_unknown_labels_may_be_missing_in_any_way(numbered, form):
    model, x, y = numbered
    known = y.astype(form).where(np.arange(len(y)) % 6 == 0, None)
    predicted = model.pool_.predict(x, known=known)
    assert predicted.dtype.kind == "i"
    assert (predicted[::6] == y[::6]).all()
    assert (model.pool_.predict_set(x, 0.99, known=known)[::6].sum(1) == 1).all()
    assert model.pool_.assess(x, known).labelled_rows == 20


def test_labels_that_cannot_be_used_are_refused(numbered):
    model, x, y = numbered
    with pytest.raises(pw.DataError, match="120 rows but 119 known labels"):
        model.pool_.predict(x, known=y[1:])
    with pytest.raises(pw.DataError, match="not like the pool's classes"):
        model.pool_.predict(x, known=["ten"] + [None] * 119)
    assert (model.pool_.predict(x, known=[None] * 120) == model.predict(x)).all()


def test_a_model_without_held_out_rows_has_no_sets(numbered):
    _, x, y = numbered
    with pytest.raises(pw.DataError, match="train one by the default method"):
        pw.Classifier(preset="paper", learners=["lda"]).fit(x, y).predict_set(x)


def test_a_pool_is_quiet_on_its_own_rows_with_many_levels_or_domains():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(100), 40)
    x = pd.DataFrame(rng.normal(size=(4000, 2)) / 2 + 4 * np.c_[site % 10, site // 10])
    for levels, by in [(250, site), (1000, site < 50)]:
        pool, rows = pw.Pool(), x.assign(shop=[f"s{k}" for k in rng.integers(levels, size=4000)])
        pool.add_by(by, rows.rename(columns=str), model=None)
        assert not pool.rank(rows.rename(columns=str)).novel


@pytest.mark.filterwarnings("error:neighbouring rows")
def test_rare_categories_are_not_taken_for_time_order():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x, y = (
            pd.DataFrame(
                {"city": [f"t{k}" for k in rng.integers(250, size=150)], "a": rng.normal(size=150)}
            )
            for _ in range(2)
        )
        assert pw.mmd_test(x, y, permutations=9).block == 1


def test_the_alarm_allows_for_few_rows_and_for_the_grouping_column():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"a": rng.normal(size=1200), "day": rng.choice(list("mtw"), 1200)})
    x["b"] = np.where(rng.random(1200) < 0.1, np.nan, rng.normal(size=1200))
    x["note"] = [f"order {rng.integers(999)} was sent to shop {rng.integers(99)}" for _ in x.index]
    pool = pw.Pool()
    pool.add_by(np.arange(1200) % 3, x, x["a"] > 0, model=LDA)
    assert not pool.rank(x[:1].assign(b=np.nan, day="f")).column_alarms
    assert pool.rank(x[:40].assign(b=np.nan)).novel
    assert pool.assess(x.assign(note="error")).column_alarms[0]["column"] == "note"
    assert not any(one["novel"] for one in pool.assess(x, by=x["day"]).batches)


def test_a_pool_without_rows_calls_no_batch_familiar(numbered):
    _, x, y = numbered
    pool = pw.Pool(kernel="linear")
    pool.add("a", x, y, model=LDA, no_rows=True)
    result = pool.assess(x)
    assert (result.verdict, result.compared) == ("shifted", False)


def test_an_explanation_is_of_the_model_and_rows_as_they_were(numbered):
    _, x, y = numbered
    model, rows = pw.Classifier(learners=["lda"]).fit(x, y), x[:20].to_numpy(copy=True)
    expected, late = model.explain(rows).contributions, model.explain(rows)
    rows[:] = 0
    model.fit(x, y[::-1].to_numpy())
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(late)).contributions, expected)
