import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from support import drifting

import poolwise as pw
import poolwise.dask

COLUMNS = ["a", "b", "c"]
QUICK = pw.Classifier(learners=["lda"])
pytestmark = pytest.mark.filterwarnings("ignore::poolwise.NoveltyWarning")


def pool_of(rows, **options):
    pool = pw.Pool()
    pool.add_by(rows["site"], rows[COLUMNS], rows["label"], model=QUICK, **options)
    return pool


def test_a_plan_says_what_was_done_and_survives_pickling():
    pool, batch = pool_of(drifting(range(6), 120, 0)), drifting([7], 200, 1)
    plan = pool.plan(batch[COLUMNS])
    assert (plan.adaptation, plan.tested_domains) == ("adapted", 6)
    assert plan.trial_gain > 0.1
    assert plan.to_frame()["weight"].sum() == pytest.approx(1)
    assert pool.plan(batch[COLUMNS], adapt="off").adaptation == "off"
    assert pool.plan(batch[COLUMNS], by=batch["site"]).batches[0]["rows"] == 200
    copy = pickle.loads(pickle.dumps(pool))
    assert np.array_equal(copy.predict_proba(batch[COLUMNS]), pool.predict_proba(batch[COLUMNS]))


@pytest.mark.parametrize("convert", [pd.Series, np.array, lambda days: [*days.strftime("%F")]])
def test_periods_come_from_dates_of_any_kind(convert):
    rows = drifting([0], 120, 0)
    days = convert(pd.date_range("2023-12-01", periods=120))
    pool = pw.Pool()
    names = pool.add_by(days, rows[COLUMNS], rows["label"], period="quarter", model=QUICK)
    assert names == ["2023-Q4", "2024-Q1"]
    assert len(pool.plan(rows[COLUMNS], by=days, period="month").batches) == 4
    with pytest.raises(pw.OptionError, match="fortnight"):
        pool.predict(rows[COLUMNS], by=days, period="fortnight")


def test_groups_reach_another_tools_model():
    rows, pool = drifting(range(2), 120, 0), pw.Pool()
    for name, own in rows.groupby("site"):
        model = LogisticRegression().fit(own[COLUMNS], own["label"])
        pool.add(name, own[COLUMNS], own["label"], model=model)
    mixed = rows.sample(frac=1, random_state=0)
    together = pool.predict_proba(mixed[COLUMNS], by=mixed["site"])
    own = (mixed["site"] == "site1").to_numpy()
    np.testing.assert_allclose(together[own], pool.predict_proba(mixed[own][COLUMNS]))


def test_dask_fits_and_adapts_as_one_process_does():
    rows, batch = drifting(range(5), 120, 0), drifting([7], 900, 1)[COLUMNS]
    pool = pw.Pool()
    frame = dd.from_pandas(rows, npartitions=3)
    poolwise.dask.add_by(pool, frame, by="site", target="label", model=QUICK, keep_rows=100)
    alone = pool_of(rows, keep_rows=100)
    assert pool.fit().to_dict() == alone.fit().to_dict()
    assert alone.plan(batch).adaptation == "adapted"
    for parts in (1, 7):
        spread = poolwise.dask.predict(pool, dd.from_pandas(batch, npartitions=parts), proba=True)
        np.testing.assert_allclose(spread.compute(), alone.predict_proba(batch), atol=1e-4)


def test_cross_validation_warns_unless_the_groups_reach_fit():
    rows = drifting(range(6), 90, 0)
    arguments = pw.PoolClassifier(QUICK), rows[COLUMNS], rows["label"]
    options = {"groups": rows["site"], "cv": GroupKFold(6)}
    with pytest.warns(pw.Notice, match="params={'groups'"):
        single = cross_val_score(*arguments, **options)
    pooled = cross_val_score(*arguments, **options, params={"groups": rows["site"]})
    assert pooled.mean() > single.mean() + 0.1
