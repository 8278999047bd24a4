import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import poolwise as pw

QUICK = {"learners": ["lda"]}


def lopsided(rows, seed, shares=(0.94, 0.06)):
    """The classes overlap, so the likeliest one is nearly always the first."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), rows, p=shares)
    return rng.normal(size=(rows, 3)) + 1.1 * np.eye(3)[y], y


@pytest.mark.parametrize("shares", [(0.94, 0.06), (0.2, 0.8), (0.7, 0.2, 0.1)])
def test_every_score_is_scikit_learns(shares):
    train, (x, y) = lopsided(800, 0, shares), lopsided(900, 1, shares)
    x = x.round(0)  # Many rows then tie.
    model = pw.Classifier(metric="f1", **QUICK)
    result = pw.evaluate(*train, model, test=(x, y))
    guess, p = model.fit(*train).predict(x), model.predict_proba(x)
    judged = [np.argmin(shares)] if len(shares) == 2 else range(3)
    expected = {
        "accuracy": metrics.accuracy_score(y, guess),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, guess),
        "log_loss": metrics.log_loss(y, p),
        "f1": np.mean([metrics.f1_score(y == c, guess == c) for c in judged]),
        "roc_auc": np.mean([metrics.roc_auc_score(y == c, p[:, c]) for c in judged]),
        "average_precision": np.mean(
            [metrics.average_precision_score(y == c, p[:, c]) for c in judged]
        ),
        "majority": np.bincount(y).max() / len(y),
    }
    assert {name: getattr(result, name) for name in expected} == pytest.approx(expected, abs=1e-6)
    assert list(result.recalls.values()) == pytest.approx(
        metrics.recall_score(y, guess, average=None)
    )


@pytest.mark.parametrize("shares", [(0.94, 0.06), (0.9, 0.06, 0.04)])
@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1"])
@pytest.mark.parametrize("pooled", [False, True])
def test_a_metric_changes_the_decision_and_hardly_the_probabilities(shares, metric, pooled):
    train, (x, y) = lopsided(4000, 0, shares), lopsided(6000, 1, shares)

    def fitted(**options):
        model = pw.Classifier(**QUICK, **options)
        if pooled:
            return pw.PoolClassifier(model).fit(*train, groups=np.arange(4000) % 4)
        return model.fit(*train)

    def score(model):
        if metric == "f1":
            average = "binary" if len(shares) == 2 else "macro"
            return metrics.f1_score(y, model.predict(x), average=average)
        return metrics.balanced_accuracy_score(y, model.predict(x))

    plain, aimed = fitted(), pickle.loads(pickle.dumps(fitted(metric=metric)))
    assert score(aimed) > score(plain) + 0.03
    assert np.abs(aimed.predict_proba(x) - plain.predict_proba(x)).mean() < 0.005


def test_the_f1_threshold_is_nearly_the_best_in_hindsight():
    train, (x, y) = lopsided(6000, 0), lopsided(30_000, 1)
    model = pw.Classifier(metric="f1", **QUICK).fit(*train)
    p = model.predict_proba(x)[:, 1]
    best = max(metrics.f1_score(y, p >= threshold) for threshold in np.arange(0.05, 0.5, 0.01))
    assert metrics.f1_score(y, model.predict(x)) > best - 0.01


def test_a_threshold_is_for_the_rarer_class_unless_another_is_named(cli):
    x, y = lopsided(600, 0)
    model, pool = pw.Classifier(**QUICK).fit(x, y), pw.Pool()
    pool.add_by(np.arange(600) % 2, x, y, model=pw.Classifier(**QUICK), metric="roc_auc")
    for one in (model, pool):
        p = one.predict_proba(x)
        assert (one.predict(x, threshold=0.1) == (p[:, 1] >= 0.1)).all()
        assert (one.predict(x, threshold=0.97, positive=0) == (p[:, 0] < 0.97)).all()
        with pytest.raises(pw.OptionError, match='the classes are "0", "1"'):
            one.predict(x, threshold=0.5, positive="yes")
    model.save(cli.folder / "m")
    np.savetxt(cli.folder / "x.csv", x, delimiter=",")
    assert cli("predict", "m", "x.csv", "--threshold", "0.1").split()[1:] == list(
        map(str, model.predict(x, threshold=0.1))
    )
    with pytest.raises(pw.OptionError, match="needs its class"):
        pw.Classifier(**QUICK).fit(*lopsided(300, 0, (0.4, 0.3, 0.3))).predict(x, threshold=0.5)
    with pytest.raises(pw.OptionError, match="the classes are"):
        pw.Classifier(positive=5).fit(x, y)


def test_reports_on_rare_classes_do_not_lead_with_accuracy():
    x, y = lopsided(1500, 0)
    text = repr(pw.evaluate(x, y, pw.Classifier(**QUICK))).splitlines()[0]
    assert text.index("balanced accuracy") < text.index("is right on")
    assert 'of the class "1" is found' in text
    site = np.arange(1500) % 4
    y[site == 0] = 0  # One domain has no positive row, and so no ROC curve.
    frame = pd.DataFrame(x).add_prefix("x")
    result = pw.backtest(frame, y, site, estimator=pw.Classifier(**QUICK), metric="roc_auc")
    scores = {one["name"]: one for one in result.strategies}
    assert result.metric == "roc_auc"
    assert scores["blend"]["scores"][0] is None
    assert scores["majority"]["score"] == 0.5
    assert result.lead == pytest.approx(scores["blend"]["score"] - scores["everything"]["score"])


@pytest.mark.parametrize("overall", [True, False])
def test_a_pool_has_one_positive_class_whichever_member_leads(overall):
    pool = pw.Pool()
    for site, share in enumerate([0.1, 0.1, 0.7]):
        x, y = lopsided(400, site, (1 - share, share))
        pool.add(str(site), x + 9 * site, y, model=pw.Classifier(**QUICK), overall=overall)
    batch = lopsided(300, 5, (0.3, 0.7))[0] + 18
    assert (pool.predict(batch, threshold=0.2) == (pool.predict_proba(batch)[:, 1] >= 0.2)).all()
    assert pool.assess(batch, np.ones(300, int), positive=0).scores["positive"] == "0"


def test_a_pool_keeps_its_metric_through_later_adds_and_in_a_stream():
    pool, how = pw.Pool(), pw.Classifier(**QUICK)
    pool.add("small", *lopsided(400, 0), model=how, metric="balanced_accuracy")
    pool.add("large", *lopsided(2000, 1), model=how)
    x, y = lopsided(2000, 2)
    for labels in (pool.predict(x), pw.Stream(pool).process(x).predictions):
        assert metrics.recall_score(y, labels.astype(int)) > 0.6


def test_the_metric_reaches_tuning_and_the_pools_fit_and_keeps_them_calibrated():
    rng = np.random.default_rng(0)
    x, site = rng.normal(size=(3000, 4)), np.arange(3000) % 4
    chance = 1 / (1 + np.exp(3 - x[:, 0] - x[:, 1] * x[:, 2]))
    y = rng.random(3000) < chance
    x[:, 3] += site
    weights, shares = [], []
    for metric in ("accuracy", "balanced_accuracy"):
        model = pw.Classifier(metric=metric).fit(x, y)
        assert model.predict_proba(x)[:, 1].mean() == pytest.approx(y.mean(), abs=0.015)
        weights.append([member["weight"] for member in model.summary_.members])
        pool = pw.Pool(preset="fast")
        pool.add_by(site, x, y, metric=metric)
        shares.append(pool.fit().member_share)
    assert weights[0] != pytest.approx(weights[1], abs=0.01)
    assert shares[0] != shares[1]
