import os
import pickle
import signal
import threading

import numpy as np
import pytest

import poolwise as pw

pytestmark = pytest.mark.filterwarnings("ignore::poolwise.Notice")
FEATURES = ["a", "b", "c", "shade"]


def test_one_row_at_a_time_is_the_same_stream(history):
    x, y = history[FEATURES], history["label"]
    by_rows, whole = pw.Stream(), pw.Stream()
    assert by_rows.predict_one(x.iloc[0].to_dict()) is None
    whole.process(x[:1])
    whole.learn(x[:200], y[:200])
    for row, label in zip(x[:200].to_dict("records"), y, strict=False):
        by_rows.learn_one(row, label)
    by_rows = pickle.loads(pickle.dumps(by_rows))
    labels = [by_rows.predict_one(row) for row in x[200:].to_dict("records")]
    assert labels == whole.process(x[200:]).predictions.tolist()
    assert by_rows.scores() == whole.scores()
    assert sum(by_rows.predict_proba_one({"b": 1.0}).values()) == pytest.approx(1)


def accuracy_of(stream, alter):
    """The label needs both a number and a colour. `alter` changes how row i is given."""
    rng, hits = np.random.default_rng(0), []
    for i in range(400):
        size, colour = rng.normal(), rng.choice(["red", "blue"]).item()
        row = alter(i, {"noise": rng.normal(), "size": size, "colour": colour})
        label = bool(size > 0) ^ (colour == "red")
        hits.append(stream.predict_one(row) == label)
        stream.learn_one(row, label)
    return np.mean(hits[200:])


@pytest.mark.parametrize("late", [1, 30])
@pytest.mark.parametrize("column", ["size", "colour"])
@pytest.mark.parametrize("stand_in", ["absent", None, np.nan, "", "?"])
def test_a_column_that_starts_late_is_used(tmp_path, late, column, stand_in):
    def alter(i, row):
        if i < late:
            del row[column]
        return row if stand_in == "absent" else {column: stand_in} | row

    assert accuracy_of(pw.Stream(tmp_path / "pool", learn=True), alter) > 0.9
    assert len(pw.Pool(tmp_path / "pool").info().columns) == 3


def test_numbers_may_come_as_text():
    assert accuracy_of(pw.Stream(), lambda _, row: {k: str(v) for k, v in row.items()}) > 0.9


def test_a_new_column_never_costs_the_user_a_member():
    stream = pw.Stream()
    for i in range(20):
        stream.learn_one({"x": i % 2}, i % 2)
    stream.pool.add("mine", [[0], [1]], [0, 1])
    names = stream.pool.names
    with pytest.raises(pw.DataError, match='"mine" cannot read'):
        stream.learn_one({"x": 0, "new": 1}, 0)
    assert stream.pool.names == names
    assert stream.predict_one({"x": 1}) == 1


def test_an_empty_label_is_none():
    stream = pw.Stream()
    for i in range(40):
        stream.learn_one({"x": i % 3}, ["a", "b", ""][i % 3])
    assert set(stream.predict_proba_one({"x": 2})) == {"a", "b"}


def test_ctrl_c_leaves_the_stream_and_its_pool_as_they_were():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300_000, 4))
    y = (x[:, 0] > 0) ^ (np.arange(len(x)) // 700 % 2 == 0)
    interrupted, untouched = pw.Stream(), pw.Stream()
    for stream in (interrupted, untouched):
        stream.process(x[:1000], y[:1000])
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        interrupted.process(x[1000:], y[1000:])
    assert interrupted.summary().rows == 1000
    assert interrupted.pool.names == untouched.pool.names
    np.testing.assert_array_equal(
        interrupted.process(x[1000:3000], y[1000:3000]).probabilities,
        untouched.process(x[1000:3000], y[1000:3000]).probabilities,
    )
