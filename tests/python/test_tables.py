import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import poolwise as pw


def assert_same_rows(x, y):
    """The first table decides how cells are read, so each gets its turn."""
    assert pw.mmd2(x, y, kernel="linear") == pw.mmd2(y, x, kernel="linear") == pytest.approx(0)


def test_a_null_row_of_an_arrow_struct_hides_its_cells():
    values = pa.array([1.5, 1000.5, 2.5, 4.5])
    hidden = pa.array([False, True, False, False])
    rows = pa.chunked_array([pa.StructArray.from_arrays([values], ["x"], mask=hidden)])
    assert_same_rows(rows, pd.DataFrame({"x": [1.5, None, 2.5, 4.5]}))


def test_unaligned_and_sliced_memory():
    values = np.random.default_rng(0).normal(size=2000)
    packed = np.zeros(2000, [("flag", "u1"), ("x", "f8")])
    packed["x"] = values
    assert_same_rows(pd.DataFrame({"x": packed["x"]}, copy=False), pd.DataFrame({"x": values}))
    shifted = pa.py_buffer(b"." + values.tobytes())[1:]
    table = pa.table({"x": pa.Array.from_buffers(pa.float64(), 2000, [None, shifted])})
    assert_same_rows(table[7:], pd.DataFrame({"x": values[7:]}))


def quick(**options):
    return pw.Classifier(learners=["logistic"], **options)


def test_integer_column_labels_are_matched_by_name():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)))
    for trained, batch in [(x, x[[2, 0, 1]]), (x[[2, 0, 1]], x)]:
        model = quick().fit(trained, x[2] > 0)
        np.testing.assert_array_equal(model.predict_proba(batch), model.predict_proba(trained))


def test_columns_that_are_not_used_may_hold_anything(history):
    x, y = (
        history[["a", "b"]].assign(schema=pd.Categorical(history["site"].str[-1])),
        history["label"],
    )
    with pytest.warns(pw.Notice) as notices:
        model = quick().fit(x.assign(tags=[["a"] * (i % 3) for i in range(len(x))]), y)
    assert any('left out column "tags"' in str(notice.message) for notice in notices)
    assert [one["type"] for one in model.summary_.columns] == ["number", "number", "category"]
    extra = pd.DataFrame({"extra": [{"k": 1}] * len(x)})
    np.testing.assert_array_equal(
        model.predict_proba(pd.concat([extra, x, extra], axis=1)), model.predict_proba(x)
    )


def test_a_mask_and_a_stored_mark_make_cells_missing():
    x = np.random.default_rng(0).normal(size=(100, 2))
    gaps = np.arange(200).reshape(100, 2) % 7 == 0
    expected = quick().fit(np.where(gaps, np.nan, x), x[:, 0] > 0)
    for model, form in [
        (quick(), np.ma.array(x, mask=gaps)),
        (quick(missing=[-999]), np.where(gaps, -999, x)),
    ]:
        np.testing.assert_array_equal(
            model.fit(form, x[:, 0] > 0).predict_proba(form),
            expected.predict_proba(np.where(gaps, np.nan, x)),
        )


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.Table.from_pandas])
def test_integers_too_long_for_a_float_stay_apart(convert):
    codes = 2**60 + np.arange(100) % 4
    x = convert(pd.DataFrame({"account": codes}))
    assert quick().fit(x, codes % 2).score(x, codes % 2) == 1


def test_types_and_ignore_override_the_choice(history):
    x = history[["a", "b", "shade"]].assign(code=np.arange(len(history)))
    model = quick(types={"code": "number", "shade": "text"}, ignore=["a"]).fit(x, history["label"])
    assert [(one["name"], one["type"]) for one in model.summary_.columns] == [
        ("b", "number"),
        ("shade", "text"),
        ("code", "number"),
    ]


def test_every_way_to_mark_a_missing_text_is_the_same():
    texts = [f"word{i % 9} and some more words number {i}" for i in range(100)]
    model = quick().fit(pd.DataFrame({"text": texts}), np.arange(100) % 9 < 4)
    batch = pd.DataFrame({"text": [None, np.nan, pd.NA, "", "NA", texts[0]]})
    assert len(np.unique(model.predict_proba(batch)[:5], axis=0)) == 1


def test_a_column_of_vectors_is_the_same_in_every_container():
    values = np.random.default_rng(0).normal(size=(300, 20)).astype(np.float32)
    cells, y = [None, *values[1:]], values.sum(axis=1) > 0
    frame = pd.DataFrame({"v": cells})
    model = quick().fit(frame, y)
    assert model.score(frame, y) > 0.9
    for form in [
        pa.table({"v": pa.array(cells, pa.list_(pa.float32()))}),
        pa.table({"v": pa.array([cells[1], *cells], pa.list_(pa.float64(), 20))})[1:],
        pl.DataFrame(
            {"v": pl.Series([None, *values[1:].tolist()], dtype=pl.Array(pl.Float32, 20))}
        ),
        pd.DataFrame({"v": [None, *map(str, values[1:].tolist())]}),
    ]:
        np.testing.assert_array_equal(
            quick().fit(form, y).predict_proba(form), model.predict_proba(frame)
        )
    with pytest.raises(pw.DataError, match="has 19 numbers, but the column's vectors have 20"):
        model.predict(pd.DataFrame({"v": [values[0], [], values[1, 1:]]}))
    with pytest.raises(pw.DataError, match="vectors of one length"):
        model.predict(pa.table({"v": [values[0], values[1, 1:]]}))


def bag_of_words(rows, columns, seed, first=0):
    """Each row has 20 random columns, and one of 40 that tells its class."""
    rng = np.random.default_rng(seed)
    clues = rng.integers(40, size=rows)
    picks = np.c_[clues + first, rng.integers(1000, columns, (rows, 20))]
    x = sparse.csr_matrix(
        (np.ones(picks.size), picks.ravel(), np.arange(rows + 1) * 21), (rows, columns)
    )
    return x, clues % 2


def test_wide_sparse_input_stays_sparse_in_models_pools_and_files(cli):
    (x, y), (batch, truth) = bag_of_words(3000, 10**7, 0), bag_of_words(200, 10**7, 1)
    model = quick().fit(x, y)
    assert model.n_features_in_ == 10**7
    assert model.score(batch.tocsc(), truth) > 0.98
    for name, rows in [("a.svm", (x, y)), ("b.svm", (batch, truth))]:
        rows[0].sum_duplicates()
        dump_svmlight_file(*rows, str(cli.folder / name), zero_based=False)
    cli("train", "a.svm", "--target", "label", "--learners", "logistic", "-o", "m")
    assert cli("predict", "m", "b.svm").split()[1:] == [str(one) for one in model.predict(batch)]
    model.save(cli.folder / "from_scipy")
    assert cli("predict", "from_scipy", "b.svm") == cli("predict", "m", "b.svm")
    np.testing.assert_array_equal(pw.load(cli.folder / "m").predict(batch), model.predict(batch))

    pool = pw.Pool()
    for first in (0, 40):
        rows, labels = bag_of_words(500, 10**7, 2, first)
        pool.add(str(first), rows, labels ^ (first > 0), model=quick())
    assert pool.rank(batch).names[0] == "0"
    assert np.mean(pool.predict(batch) == truth) > 0.9


def test_small_sparse_input_gives_the_model_of_the_dense_table():
    x, y = bag_of_words(200, 1100, 0)
    dense = x.toarray()
    expected = quick().fit(dense, y).predict_proba(dense)
    np.testing.assert_array_equal(quick().fit(x, y).predict_proba(dense), expected)
    np.testing.assert_array_equal(quick().fit(dense, y).predict_proba(x), expected)
    wide, y = bag_of_words(200, 5000, 0)
    model = quick().fit(wide, y)
    np.testing.assert_array_equal(model.predict_proba(wide.toarray()), model.predict_proba(wide))


@pytest.mark.parametrize("dtype", ["<f2", ">f4", ">i2", ">f2"])
def test_npy_files_of_any_byte_order(tmp_path, dtype):
    values = (np.arange(12).reshape(4, 3) / 2 - 2).astype(dtype)
    np.save(tmp_path / "a.npy", values)
    np.testing.assert_array_equal(pw.read_table(tmp_path / "a.npy"), values)
