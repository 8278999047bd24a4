import numpy as np
import pytest

import poolwise as pw

pytestmark = pytest.mark.filterwarnings("ignore::poolwise.Notice")
QUICK = pw.Classifier(learners=["lda"])


def test_a_loaded_model_behaves_as_it_did(tmp_path, history):
    x = history[["a", "b", "c"]].rename_axis("row_id").reset_index()
    model = pw.Classifier(learners=["lda"]).fit(x, history["label"])
    model.save(tmp_path / "m")
    loaded = pw.load(tmp_path / "m")
    assert (loaded.n_features_in_, list(loaded.feature_names_in_)) == (4, list(x))
    for batch in (x, x.to_numpy(), x.to_numpy()[:, 1:]):
        np.testing.assert_array_equal(loaded.predict_proba(batch), model.predict_proba(batch))


def test_keywords_apply_or_are_refused(tmp_path, pooled):
    pw.load(pooled).export("site0").save(tmp_path / "m")
    assert pw.load(tmp_path / "m", n_jobs=1).n_jobs == 1
    with pytest.raises(pw.OptionError, match="kernel cannot apply"):
        pw.load(tmp_path / "m", kernel="linear")
    with pytest.raises(pw.OptionError, match="delimiter cannot apply"):
        pw.inspect(pooled, delimiter=";")


def test_the_home_folder_is_expanded(tmp_path, monkeypatch, history):
    monkeypatch.setenv("HOME", str(tmp_path))
    rows = pw.read_table("~/history.csv")
    pool = pw.Pool("~/p")
    pool.add("all", rows[["a", "b"]], rows["label"], model=QUICK)
    pool.export("all").save("~/m")
    pw.inspect("~/m").to_html("~/page.html")
    stream = pw.Stream("~/p")
    stream.process(rows)
    stream.save("~/state")
    assert pw.Stream(pw.load("~/p"), checkpoint="~/state").summary().rows == len(history)
    assert {"p", "m", "page.html", "state"} < {path.name for path in tmp_path.iterdir()}


def test_numpy_scalars_work_as_options(tmp_path, history):
    yes, no, two, half = np.True_, np.False_, np.int64(2), np.float32(0.5)
    rows = pw.read_table(tmp_path / "history.csv", header=yes, n_jobs=two)
    x, y, site = rows[["a", "b"]], rows["label"], rows["site"]
    model = pw.Classifier(learners=["lda"], folds=two, trees=two, standardize=yes, time_limit=half)
    kernel = pw.Gaussian(half, three_widths=no)
    pool = pw.Pool(kernel=kernel, weigh_columns=yes, size_correction=no, fingerprint_size=half)
    pool.add_by(site, x, y, model=model, overall=no, replace=yes, no_rows=no)
    pool.merge(pool, replace=yes)
    pool.pin(yes)
    assert len(pool.rank(x, top=two, ifgt=half).names) == 2
    assert len(pw.Stream(pool, learn=no, route_only=yes, window=two).process(x).models) == len(x)
    assert pw.evaluate(x, y, QUICK, folds=two, compare=no).folds == 2
    assert pw.backtest(x, y, site, estimator=QUICK, batch_rows=np.int32(50), skew=half).batches
    assert pw.mmd_test(x, x, permutations=np.int64(9), kernel=pw.Polynomial(two, half)).p_value == 1
