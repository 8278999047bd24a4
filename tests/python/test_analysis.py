import numpy as np
import pytest

import poolwise as pw

pytestmark = pytest.mark.filterwarnings("ignore::poolwise.Notice")


@pytest.fixture
def rare():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 2))
    return x, (x[:, 0] + rng.normal(size=1500) > 2.2).astype(int)


def weighted(common, scarce):
    return pw.Classifier(learners=["lda"], class_weight={common: 1, scarce: 100})


@pytest.mark.parametrize("classes", [(0, 1), ("0", "1"), (0.0, 1.0), (False, True), ("no", "yes")])
def test_class_weights_act_on_training_only(rare, classes):
    x, y = rare[0], np.array(classes)[rare[1]]
    result = pw.evaluate(x, y, weighted(*classes))
    assert result.accuracy == pytest.approx(np.trace(result.confusion) / len(y))
    assert result.accuracy < 0.7
    by_rows = pw.Classifier(learners=["lda"]).fit(x, y, np.where(rare[1], 100, 1))
    np.testing.assert_array_equal(
        weighted(*classes).fit(x, y).predict_proba(x), by_rows.predict_proba(x)
    )


def test_class_weights_reach_every_model_and_no_fingerprint(rare):
    x, y = rare
    plain, pool = pw.Pool(), pw.Pool()
    plain.add("all", x, y, model=None)
    pool.add("all", x, y, model=weighted(0, 1))
    assert pool.rank(x).mmd2 == plain.rank(x).mmd2
    assert pool.predict(x).mean() > 3 * y.mean()
    stream = pw.Stream(estimator=weighted(0, 1))
    stream.process(x, y)
    assert max(stream.pool.export(name).predict(x).mean() for name in stream.pool.names) > 0.3


def test_a_misspelt_class_weight_is_refused(rare):
    with pytest.raises(ValueError, match="weight for the class"):
        weighted(0, 7).fit(*rare)


def test_scores_by_row_weights_say_so(rare):
    x, y = rare
    assert "by weight" in repr(pw.evaluate(x, y, weighted(0, 1), sample_weight=1 + y))
