import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import poolwise as pw

X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["a", "b"])
HIGH = (X["a"] > 0).to_numpy()
BIG = 2**60


def with_gap(low, high):
    return [None, *(high if one else low for one in HIGH[1:])]


def quick():
    return pw.Classifier(learners=["lda"])


@pytest.mark.filterwarnings("ignore:left out 1 row")
@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (pd.Series(with_gap(BIG, BIG + 1), dtype="Int64"), [BIG, BIG + 1]),
        (pl.Series(with_gap(BIG, BIG + 1)), [BIG, BIG + 1]),
        (pa.array(with_gap(3, 4)), [3, 4]),
        (pd.Series(with_gap(False, True), dtype="boolean"), [False, True]),
        (pd.Series(with_gap(0, 1), dtype=object), [0, 1]),
        (pd.Series(with_gap("p", "q"), dtype="string"), ["p", "q"]),
        (pd.Series(with_gap(3, 4), dtype="Int8").astype("category"), [3, 4]),
        (np.ma.array([9, *HIGH[1:]], mask=np.arange(120) == 0), [0, 1]),
        (["NA", *with_gap("0", "1")[1:]], ["0", "1"]),
    ],
)
def test_labels_keep_their_type_and_a_missing_one_leaves_its_row_out(labels, classes):
    pool = pw.Pool()
    pool.add("all", X, labels, model=quick())
    model = quick().fit(X, labels)
    for fitted in (model, pw.PoolClassifier(quick()).fit(X, labels), pool):
        assert [(type(one), one) for one in fitted.classes_.tolist()] == [
            (type(one), one) for one in classes
        ]
    assert model.summary_.rows == 119
    assert model.score(X, labels) > 0.9


def test_bins_are_labels():
    bins = pd.cut(X["a"], [-9, 0, 9])
    assert (quick().fit(X, bins).predict(X) == bins.to_numpy()).mean() > 0.9


def test_scores_match_labels_by_value_and_say_so_if_none_match():
    model = quick().fit(X, HIGH)
    assert model.score(X, HIGH.astype(float)) == model.score(X, HIGH) > 0.9
    assert pw.evaluate(X, HIGH, quick(), test=(X, HIGH.astype(int))).accuracy > 0.9
    words = np.where(HIGH, "yes", "no")
    pool = pw.Pool()
    pool.add("all", X, HIGH, model=quick())
    for score in (
        lambda: model.score(X, words),
        lambda: pw.evaluate(X, HIGH, quick(), test=(X, words)),
        lambda: pool.rank(X, words, score="accuracy"),
    ):
        with pytest.warns(pw.Notice, match='"no", "yes", and the classes are "False", "True"'):
            score()


def test_later_adds_and_streams_spell_labels_and_domains_as_the_pool_does():
    pool = pw.Pool()
    pool.add_by(["7"] * 120, X, HIGH.astype(int), model=quick())
    pool.add_by(["7.0"] * 120, X, HIGH, model=quick(), replace=True)
    pool.add("text", X, np.where(HIGH, "1.0", "0.0"), model=quick())
    assert (pool.names, pool.classes_.tolist()) == (["7", "text"], [0, 1])
    stream = pw.Stream(pool, learn=True)
    assert stream.process(pd.concat([X] * 5), np.tile(HIGH, 5)).classes.tolist() == [0, 1]


@pytest.mark.parametrize("fit", [quick().fit, pw.evaluate, lambda x, y: pw.Pool().add("a", x, y)])
def test_indexes_that_differ_get_a_warning(fit):
    with pytest.warns(pw.Notice, match="different indexes"):
        fit(X.sort_values("b"), pd.Series(HIGH))
