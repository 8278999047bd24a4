import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.datasets import load_wine, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import poolwise as pw

pytestmark = pytest.mark.filterwarnings("ignore::poolwise.Notice")
FEATURES = ["a", "b", "c", "shade"]


def exceptions(_):
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": "folds and samples are drawn by row"
        for kind in ("dense", "sparse")
    }


@parametrize_with_checks(
    [
        pw.Classifier(),
        pw.Classifier(preset="fast"),
        pw.Classifier("odoao", folds=2),
        pw.PoolClassifier(),
    ],
    expected_failed_checks=exceptions,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def scores(learner, grid, x, y, weights=None, method="ovo"):
    model = pw.Classifier(method, learners=[learner], grid={learner: grid}, standardize=False)
    return model.fit(x[::2], y[::2], weights).pair_scores(x[1::2])


@pytest.mark.parametrize("columns", [6, 120])
@pytest.mark.parametrize(
    ("learner", "grid", "peer", "tolerance"),
    [
        ("svm", {"gamma": 0.02, "C": 5}, SVC(gamma=0.02, C=5, tol=1e-6), 5e-3),
        ("lda", {"shrinkage": 0.2}, LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2), 1e-3),
        ("logistic", {"C": 0.5}, LogisticRegression(C=0.5, tol=1e-10, max_iter=9999), 2e-2),
    ],
)
def test_convex_learners_give_scikit_learns_values(learner, grid, peer, tolerance, columns):
    x, y = make_classification(180, columns, n_informative=4, n_classes=3, random_state=0)
    pair = y[::2] != 1
    expected = -peer.fit(x[::2][pair], y[::2][pair]).decision_function(x[1::2])
    np.testing.assert_allclose(scores(learner, grid, x, y)[:, 1], expected, atol=tolerance)
    expected = peer.fit(x[::2], y[::2] == 1).decision_function(x[1::2])
    np.testing.assert_allclose(
        scores(learner, grid, x, y, method="ovr")[:, 1], expected, atol=tolerance
    )
    if learner != "lda":
        weights = np.resize([0.5, 1.5], 90)
        expected = peer.fit(x[::2], y[::2] == 1, sample_weight=weights).decision_function(x[1::2])
        np.testing.assert_allclose(
            scores(learner, grid, x, y, weights, "ovr")[:, 1], expected, atol=tolerance
        )


def test_neighbours_and_trees_agree_with_scikit_learn():
    x, y = make_classification(400, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
    shares = KNeighborsClassifier(7).fit(x[::2], y[::2]).predict_proba(x[1::2])
    np.testing.assert_allclose(
        scores("knn", {"k": 7}, x, y, method="ovr"), 2 * shares - 1, atol=1e-6
    )
    x, y = x[y < 2], y[y < 2]
    shares = KNeighborsClassifier(7).fit(x[::2], y[::2]).predict_proba(x[1::2])
    np.testing.assert_allclose(scores("knn", {"k": 7}, x, y)[:, 0], 2 * shares[:, 0] - 1, atol=1e-6)
    labels = (
        DecisionTreeClassifier(min_samples_leaf=15, random_state=0)
        .fit(x[::2], y[::2])
        .predict(x[1::2])
    )
    assert np.mean((scores("tree", {"min_leaf": 15}, x, y)[:, 0] < 0) == labels) > 0.97


def test_every_kind_of_array_gives_one_model():
    x, y = load_wine(return_X_y=True)
    x = x.round().astype(np.float32).astype(float)
    expected = pw.Classifier().fit(x, y).predict_proba(x)
    forms = [
        np.asfortranarray(x),
        x.astype(np.float32),
        x.astype(int),
        x.astype(">f8"),
        x[::-1].copy()[::-1],
        np.repeat(x, 2, axis=1)[:, ::2],
        x.tolist(),
        sparse.csr_array(x),
        pd.DataFrame(x),
    ]
    for form in forms:
        np.testing.assert_array_equal(pw.Classifier().fit(form, y).predict_proba(form), expected)


def test_every_kind_of_frame_gives_one_model(history):
    x, y = history[FEATURES].assign(flag=history["b"] > 5), history["label"]
    x.loc[7, "shade"] = None
    expected = pw.Classifier().fit(x, y).predict_proba(x)
    arrow = pa.Table.from_pandas(x)
    forms = [
        x.convert_dtypes(),
        x.astype({"shade": "category"}),
        x.assign(order_no=range(1000, 1000 + 3 * len(x), 3)),
        arrow,
        pa.concat_tables([arrow[:101], arrow[101:]]),
        pl.from_arrow(arrow),
        pl.from_arrow(arrow).cast({"shade": pl.Categorical}),
        x.to_numpy(),
    ]
    for form in forms:
        np.testing.assert_array_equal(pw.Classifier().fit(form, y).predict_proba(form), expected)


def test_a_frames_columns_are_matched_by_name(history):
    model = pw.Classifier().fit(history[FEATURES], history["label"])
    np.testing.assert_array_equal(
        model.predict(history.iloc[:, ::-1]), model.predict(history[FEATURES])
    )
    with pytest.raises(pw.DataError, match='lacks the column "b"'):
        model.predict(history.drop(columns="b"))


@pytest.mark.parametrize(
    "classes", [[-1, 1], [True, False], ["10", "9"], [2.0, 7.0], ["NA", "None"]]
)
def test_labels_come_back_as_given(tmp_path, classes):
    y = np.resize(classes, 40)
    x = np.resize([[0.0], [9.0]], (40, 1))
    model = pw.Classifier().fit(x, y)
    model.save(tmp_path / "m")
    pool = pw.Pool()
    pool.add("only", x, y)
    for fitted in (model, pickle.loads(pickle.dumps(model)), pw.load(tmp_path / "m"), pool):
        assert repr(fitted.predict(x[:2]).tolist()) == repr(classes)
        assert fitted.classes_[fitted.predict_proba(x[:2]).argmax(axis=1)].tolist() == classes


def test_pipelines_searches_and_routing(history):
    x, y = history[["b", "c"]], history["label"]
    search = GridSearchCV(
        make_pipeline(StandardScaler(), pw.Classifier("ovo")),
        {"classifier__learners": [["lda"], ["svm"]]},
        n_jobs=2,
    )
    assert search.fit(
        x.sample(frac=1, random_state=0), y.sample(frac=1, random_state=0)
    ).best_params_ == {"classifier__learners": ["svm"]}
    with sklearn.config_context(enable_metadata_routing=True):
        pool = (
            pw.PoolClassifier()
            .set_fit_request(groups=True, sample_weight=True)
            .set_score_request(sample_weight=False)
        )
        routed = {"groups": history["site"], "sample_weight": np.ones(len(y))}
        fits = cross_validate(pool, x, y, cv=GroupKFold(3), params=routed, return_estimator=True)
    assert [len(fit.pool_) for fit in fits["estimator"]] == [2, 2, 2]


@pytest.mark.parametrize("convert", [lambda x: x, pl.from_pandas, pa.Table.from_pandas])
def test_numbers_held_as_text_are_never_silently_categories(history, convert):
    x, y = history[FEATURES], history["label"]
    text = x.assign(a=x["a"].astype(str).replace("nan", "?"))
    expected = pw.Classifier().fit(x, y).predict_proba(x)
    np.testing.assert_array_equal(pw.Classifier().fit(convert(text), y).predict_proba(x), expected)
    text.loc[5, "a"] = "oops"
    with pytest.raises(pw.DataError, match='row 6, column "a"'):
        pw.Classifier().fit(convert(text), y)
    coded = x.assign(a=(x.index % 30).astype(str)).astype({"a": "category"})
    assert pw.Classifier().fit(convert(coded), y).summary_.columns[0]["type"] == "category"


def test_numbered_columns_are_matched_by_their_numbers(history):
    x = history[["b", "c"]].set_axis([400, 410], axis="columns")
    model = pw.Classifier().fit(x, history["label"])
    np.testing.assert_array_equal(model.predict(x[[410, 400]]), model.predict(x))


def test_saving_never_replaces_a_pool(pooled):
    with pytest.raises(pw.OptionError, match="is a pool"):
        pw.load(pooled).export("site0").save(pooled)


@pytest.mark.parametrize("classes", [2, 5, 12])
def test_the_fast_preset_fits_as_well_as_lightgbm(classes):
    x, y = make_classification(9000, 16, n_informative=8, n_classes=classes, random_state=classes)
    x[np.random.default_rng(0).random(x.shape) < 0.05] = np.nan
    ours, theirs = (
        log_loss(y[6000:], model.fit(x[:6000], y[:6000]).predict_proba(x[6000:]))
        for model in (pw.Classifier(preset="fast"), LGBMClassifier(verbose=-1, n_jobs=1))
    )
    assert ours < 1.03 * theirs


@pytest.mark.parametrize(
    "column",
    [
        pd.array([1, 2, None], "Int64"),
        pd.array([True, False, None], "boolean"),
        pd.array(["a", "b", None], "string"),
        pd.Categorical(["a", "?", "c"]),
        pd.Categorical([100_000, 7, None]),
        pd.Categorical([10**17, 10**17 + 1, 3]),
        pd.Categorical([0.1, 1e-7, 2.0]),
        np.array([True, False, True]),
        np.array([0.1, 0.2, np.nan], np.float32),
        np.array([1, 2, 3], np.uint8),
        pd.arrays.SparseArray([0.0, 1.0, 2.0]),
        np.array(["a", 1, None], object),
    ],
    ids=repr,
)
@pytest.mark.parametrize("other", [0.5, "word", True])
def test_one_row_of_a_frame_reads_as_it_does_in_a_batch(column, other):
    frame = pd.DataFrame({"x": column, "other": other}).iloc[np.arange(1200) % 3]
    model = pw.Classifier(preset="fast").fit(frame, np.arange(1200) % 3 == 1)
    expected = model.predict_proba(frame)[:3]
    assert list(expected.argmax(axis=1)) == [0, 1, 0]
    np.testing.assert_array_equal(
        [model.predict_proba(frame[i:][:1])[0] for i in range(3)], expected
    )
