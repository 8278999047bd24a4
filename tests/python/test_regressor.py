import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import poolwise as pw

X, Y = make_friedman1(3600, 6, noise=1, random_state=0)
TRAIN, TEST = (X[:600], Y[:600]), (X[600:], Y[600:])


def fast(**options):
    return pw.Regressor(preset="fast", **options)


def error(model, x, y):
    return metrics.root_mean_squared_error(y, model.predict(x))


@parametrize_with_checks(
    [pw.Regressor(trees=20, folds=2), fast(), pw.PoolRegressor(fast())],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "folds and samples are drawn by row"
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("learner", "grid", "theirs"),
    [
        ("ridge", {"C": 0.02}, Ridge(alpha=50, tol=1e-10)),
        ("knn", {"k": 7}, KNeighborsRegressor(7)),
        ("svm", {"gamma": 0.8, "epsilon": 0.2, "C": 4}, SVR(gamma=0.8, epsilon=0.2, C=4, tol=1e-6)),
        ("svm", {"gamma": 3, "epsilon": 0, "C": 0.3}, SVR(gamma=3, epsilon=0, C=0.3, tol=1e-6)),
    ],
)
@pytest.mark.parametrize("rows", [200, 1200])
def test_a_learner_gives_scikit_learns_values(learner, grid, theirs, rows):
    """The stack multiplies a lone learner by its weight, and adds a constant."""
    x, y = X[:rows], (Y[:rows] - Y[:rows].mean()) / Y[:rows].std()
    grid = {learner: {name: [value] for name, value in grid.items()}}
    model = pw.Regressor(learners=[learner], grid=grid, standardize=False).fit(x, y)
    ours = model.predict(X[-300:]) / model.summary_.members[0]["weight"]
    expected = theirs.fit(x, y).predict(X[-300:])
    np.testing.assert_allclose(ours - ours.mean(), expected - expected.mean(), atol=5e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("learner", "theirs"),
    [
        ("extra_trees", ExtraTreesRegressor(random_state=0)),
        ("boosting", HistGradientBoostingRegressor(random_state=0)),
        (
            "mlp",
            MLPRegressor(
                hidden_layer_sizes=14,
                activation="tanh",
                solver="lbfgs",
                alpha=0.1,
                max_iter=999,
                random_state=0,
            ),
        ),
    ],
)
def test_a_random_learner_is_as_good_as_scikit_learns(learner, theirs):
    ours = pw.Regressor(learners=[learner]).fit(*TRAIN)
    theirs = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), theirs), transformer=StandardScaler()
    )
    with threadpool_limits(1):  # OpenMP's threads spin for minutes on a busy machine.
        assert error(ours, *TEST) < 1.03 * error(theirs.fit(*TRAIN), *TEST)


def test_the_default_comes_near_the_noise_at_any_thread_count():
    one, two = (pw.Regressor(n_jobs=count).fit(*TRAIN) for count in (1, 2))
    assert error(one, *TEST) < 1.25
    assert (one.predict_interval(TEST[0]) == two.predict_interval(TEST[0])).all()


@pytest.mark.parametrize(("factor", "offset"), [(1e9, 0), (1e-200, 0), (1, 1e12), (-3, 5)])
def test_the_unit_of_the_target_does_not_matter(factor, offset):
    plain, scaled = fast().fit(*TRAIN), fast().fit(TRAIN[0], factor * TRAIN[1] + offset)
    values = (scaled.predict(TEST[0]) - offset) / factor
    assert metrics.root_mean_squared_error(TEST[1], values) == pytest.approx(
        error(plain, *TEST), rel=0.05
    )
    low, high = scaled.predict_interval(TEST[0]).T
    assert np.mean((low <= factor * TEST[1] + offset) & (factor * TEST[1] + offset <= high)) > 0.86


@pytest.mark.parametrize("model", [pw.Regressor(), fast()])
def test_intervals_cover_follow_the_row_and_keep_the_targets_sign(model):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(6000, 3))
    y = np.maximum(10 * x[:, 0] - 3 + rng.normal(size=6000) * (0.2 + 3 * x[:, 1]), 0)
    values = model.fit(x[:2000], y[:2000]).predict(x[2000:])
    x, y = x[2000:], y[2000:]
    for coverage in (0.6, 0.9):
        low, high = model.predict_interval(x, coverage).T
        assert np.mean((low <= y) & (y <= high)) == pytest.approx(coverage, abs=0.05)
        assert ((low >= 0) & (low <= values) & (values <= high)).all()
    assert np.mean((high - low)[x[:, 1] > 0.8]) > 2 * np.mean((high - low)[x[:, 1] < 0.2])


@pytest.mark.parametrize("preset", [None, "fast"])
def test_mae_aims_at_the_median(preset):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(4000, 2))
    y = 3 * x[:, 0] + rng.lognormal(size=4000)
    gaps = [
        np.mean(
            pw.Regressor(preset=preset, metric=name).fit(x[:800], y[:800]).predict(x) - 3 * x[:, 0]
        )
        for name in ("rmse", "mae")
    ]
    assert gaps == pytest.approx([np.exp(0.5), 1], abs=0.2)


def test_a_column_with_a_long_tail_is_read_on_a_log_scale(tmp_path):
    logs = np.random.default_rng(0).normal(size=(1000, 1))
    x, y = np.exp(2 * logs), np.maximum(logs[:, 0], -0.5)
    x[:20] = np.nan
    pw.Regressor(learners=["ridge"]).fit(x, y).save(tmp_path / "m")
    assert pw.load(tmp_path / "m").score(x[20:], y[20:]) > 0.95


def test_categories_text_and_weights_are_learned():
    rng = np.random.default_rng(0)
    shop, words = rng.integers(150, size=4000), rng.integers(40, size=(4000, 6))
    y = rng.normal(size=150)[shop] + rng.normal(size=40)[words].sum(axis=1) / 2
    notes = [" ".join("word" + chr(97 + k % 26) * (1 + k // 26) for k in row) for row in words]
    x = pd.DataFrame({"shop": [f"s{k}" for k in shop], "note": notes})
    assert fast().fit(x[:3000], y[:3000]).score(x[3000:], y[3000:]) > 0.88
    flipped, weights = np.r_[Y[:600], -Y[600:1200]], np.repeat([1, 1e-4], 600)
    assert pw.Regressor().fit(X[:1200], flipped, weights).score(X[1200:], Y[1200:]) > 0.8


def test_a_mark_for_missing_cells_holds_for_the_target_too():
    x, y = TRAIN
    marked, empty = (np.where(np.arange(600) % 9 == 0, mark, y) for mark in (-9999, np.nan))
    with pytest.warns(pw.Notice, match='"y" often holds -9999'):
        fast().fit(x, marked)
    assert (
        fast(missing=[-9999]).fit(x, marked).predict(x) == fast().fit(x, empty).predict(x)
    ).all()
    pool = pw.Pool(preset="fast")
    pool.add("first", x, y, model=fast(missing=[-9999]))
    pool.add("later", x, marked)
    assert pool.assess(x, marked).real < 2


def test_odd_targets():
    y = TRAIN[1].copy()
    y[::3] = np.nan
    with pytest.warns(pw.Notice, match="left out 200 rows"):
        model = fast().fit(TRAIN[0], y)
    kept = ~np.isnan(y)
    assert (model.predict(X) == fast().fit(TRAIN[0][kept], y[kept]).predict(X)).all()
    assert model.score(TRAIN[0], y) == model.score(TRAIN[0][kept], y[kept])
    with pytest.warns(pw.Notice, match="always predicts it"):
        assert (pw.Regressor().fit(X[:30], [2.5] * 30).predict_interval(X[:3]) == 2.5).all()
    with pytest.raises(pw.DataError, match=r"row 2.*inf"):
        fast().fit(X[:3], [1, np.inf, 3])
    with pytest.raises(pw.DataError, match="high"):
        fast().fit(X[:3], [1.5, "high", 3])
    with pytest.warns(pw.Notice, match="gives the label away"):
        fast().fit(np.c_[X, 2 * Y], Y)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"preset": "paper"}, "compare classes"),
        ({"metric": "f1"}, "is for classes"),
        ({"learners": ["lda"]}, "choose from svm, knn, ridge"),
    ],
)
def test_options_for_classes_are_refused(options, words):
    with pytest.raises(pw.OptionError, match=words):
        pw.Regressor(**options).fit(*TRAIN)


def test_a_saved_or_pickled_model_is_the_same(tmp_path):
    model = pw.Regressor(trees=10).fit(*TRAIN)
    model.save(tmp_path / "m")
    for copy in (pw.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert isinstance(copy, pw.Regressor)
        assert (copy.predict_interval(X) == model.predict_interval(X)).all()


def test_evaluation_gives_scikit_learns_scores():
    result, values = pw.evaluate(*TRAIN, fast(), test=TEST), fast().fit(*TRAIN).predict(TEST[0])
    oracles = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert [result.rmse, result.mae, result.r2] == pytest.approx(
        [f(TEST[1], values) for f in oracles]
    )
    assert "Predicted against real" in result._repr_html_()
    compared = pw.evaluate(X[:200], Y[:200], task="regress", folds=2, compare=True, metric="r2")
    scores = {one["method"]: one["r2"] for one in compared.scores}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert scores["auto"] > scores["knn"]


def test_a_linear_models_contributions_are_its_terms():
    slopes = np.array([3, -2, 0, 0, 1, 0])
    model = pw.Regressor(learners=["ridge"]).fit(X, X @ slopes)
    explained = model.explain(X[:20], background=X[100:150])
    expected = slopes * (X[:20] - X[100:150].mean(axis=0))
    np.testing.assert_allclose(explained.contributions, expected, atol=0.02)
    totals = explained.baseline + explained.contributions.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(X[:20]))
    against = list(model.explain(X, -(X @ slopes) + 2 * np.mean(X @ slopes)).importance.values())
    assert against[0] < -0.3
