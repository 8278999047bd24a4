import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression

import poolwise as pw

pytestmark = pytest.mark.filterwarnings("ignore:filled in:poolwise.Notice")
FEATURES = ["a", "b", "c", "shade"]


class Rule:
    """Has only `predict`, and notes what it is given."""

    def __init__(self, label):
        self.label, self.seen = label, []

    def predict(self, x):
        self.seen.append(x)
        return [self.label] * len(x)


def test_results_print_convert_and_pickle(pooled, today):
    ranking = pw.load(pooled).rank(today)
    assert ranking.names[0] == "site1"
    assert (ranking.novel, ranking.novel_share) == (False, ranking.to_dict()["novel_share"])
    assert list(ranking.to_frame()["mmd2"]) == list(ranking.mmd2)
    assert repr(ranking).startswith('Model "site1" fits')
    assert "&lt;svg" in ranking._repr_html_()
    copy = pickle.loads(pickle.dumps(ranking))
    assert (copy.names, repr(copy)) == (ranking.names, repr(ranking))


def test_a_ranking_keeps_its_own_sample_of_the_batch():
    rng, pool = np.random.default_rng(0), pw.Pool()
    pool.add("a", rng.normal(size=(200, 2)))
    batch = rng.normal(size=(50, 2))
    ranking = pool.rank(batch)
    batch += 100
    assert not ranking.novel
    assert pool.rank(batch).novel


def test_other_tools_models_are_blended_and_get_the_batch_untouched(history, today):
    pool, rule = pw.Pool(), Rule("owl")
    for site, model in [
        ("site0", LogisticRegression()),
        ("site1", LGBMClassifier(verbose=-1)),
        ("site2", rule),
    ]:
        rows = history[history["site"] == site]
        x = rows[["b", "c"]]
        pool.add(
            site, x, rows["label"], model=model if model is rule else model.fit(x, rows["label"])
        )
    assert (pool.predict(today[["b", "c"]]) == today["label"]).mean() > 0.9
    batch = history[["b", "c"]]
    labels = pickle.loads(pickle.dumps(pool)).predict(batch)
    assert set(labels[history["site"] == "site2"]) == {"owl"}
    assert (labels == history["label"])[history["site"] == "site0"].mean() > 0.9
    pool.predict(batch)
    assert rule.seen[-1] is batch


def test_on_disk_they_are_uris_loaded_only_with_weight(tmp_path, history, today):
    pool = pw.Pool(tmp_path / "p")
    with pytest.raises(pw.OptionError, match="uri="):
        pool.add("lost", history[FEATURES], model=Rule("x"))
    assert not (tmp_path / "p").exists()
    for site, rows in history.groupby("site"):
        pool.add(site, rows[FEATURES], model=Rule(site), uri=f"registry:{site}")
    with pytest.raises(pw.DataError, match="no member"):
        pw.Pool(tmp_path / "p").predict(today)
    loaded = []
    reopened = pw.Pool(tmp_path / "p", loader=lambda uri: loaded.append(uri) or Rule(uri))
    assert reopened.rank(today).uris[0] == "registry:site1"
    assert set(reopened.predict(today)) == {"registry:site1"}
    assert loaded == ["registry:site1"]


def test_a_novel_batch_warns_or_raises(pooled, today):
    pool, broken = pw.Pool(pooled), today.assign(b=1e4)
    with pytest.warns(pw.NoveltyWarning, match='column "b"'):
        assert len(pool.predict(broken)) == len(today)
    with pytest.raises(pw.DataError):
        pool.predict(broken, fail_on_novel=True)


def test_bad_options_name_the_choices():
    for call in [
        lambda: pw.Pool(kernel="rbf"),
        lambda: pw.Pool(scale="max"),
        lambda: pw.Classifier("best").fit([[1]], [1]),
    ]:
        with pytest.raises(pw.OptionError, match="choose from"):
            call()


def test_analyses(history, cli):
    x, y = history[FEATURES], history["label"]
    assert pw.evaluate(x, y).to_dict() == cli.json(
        "evaluate", "history.csv", "--target", "label", "--ignore", "site"
    )
    assert pw.backtest(x, y, history["site"]).to_dict() == cli.json(
        "backtest", "history.csv", "--target", "label", "--by", "site"
    )
    assert pw.mmd_test(x[:120], x[120:240], permutations=100).p_value == 1 / 101
    assert pw.read_table(cli.folder / "history.csv").astype(history.dtypes).equals(history)
    assert pw.inspect(cli.folder / "history.csv").rows == len(history)


def test_ctrl_c_raises_while_other_threads_run():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200_000, 40)), rng.integers(20, size=200_000)
    for work in (lambda: pw.Classifier().fit(x, y), lambda: pw.mmd2(x, x[::-1])):
        # The timer can fire only if the GIL is free.
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            work()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_forked_after_use_works(pooled, history, today):
    pool = pw.Pool(pooled)
    expected = list(pool.predict(today))
    pw.Classifier().fit(history[FEATURES], history["label"])

    def child():
        pool.add("child", history[FEATURES][:50], history["label"][:50])
        pool.remove(["child"])
        os._exit(list(pool.predict(today)) != expected)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


@pytest.mark.parametrize(("second", "kind"), [([1.0, 2.0], "i"), ([1.0, 2.5], "f")])
def test_labels_stay_numbers_when_members_mix_integers_and_floats(second, kind):
    pool, x = pw.Pool(), np.arange(20.0).reshape(-1, 1)
    pool.add("integers", x, [1, 2] * 10)
    pool.add("floats", x, second * 10)
    assert pool.predict(x).dtype.kind == kind


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rows: pw.Classifier().fit(rows["b"], rows["label"]), "2-dimensional"),
        (lambda _: pw.Pool().add("a", "today.csv"), "read_table"),
        (lambda _: pw.read_table("today.csv", header=0), "True or False"),
        (lambda rows: pw.Stream().predict_one(rows[:1]), "found a DataFrame"),
    ],
)
def test_arguments_of_the_wrong_kind_get_a_message(history, call, message):
    with pytest.raises(ValueError, match=message):
        call(history)


HOLD_A_LOCK = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("BEGIN EXCLUSIVE")
print(flush=True)
__import__("time").sleep(8)
"""


@pytest.mark.parametrize(
    "use",
    [
        lambda pool: pool.rank(np.zeros((1, 4))),
        lambda pool: pool.remove("site0"),
        lambda pool: pw.Pool(pool.path),
        pw.Stream,
        len,
    ],
)
def test_a_wait_for_a_lock_lets_threads_run_and_ends_on_ctrl_c(pooled, use):
    pool = pw.Pool(pooled)
    words = [sys.executable, "-c", HOLD_A_LOCK, pooled]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            use(pool)
        still_held = holder.poll() is None
        holder.kill()
    assert still_held
    assert len(pool) == 3


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_a_replaced_file_is_the_one_that_answers(tmp_path, replace):
    x = np.random.default_rng(0).normal(size=(60, 2))
    old, new = pw.Pool(tmp_path / "p"), pw.Pool(tmp_path / "new")
    old.add("same name", x, x[:, 0] > 0)
    new.add("same name", x, x[:, 0] < 0)
    expected = new.predict(x)
    assert (old.predict(x) != expected).all()
    replace(tmp_path / "new", tmp_path / "p")
    assert (old.predict(x) == expected).all()
    old.add("later", x)
    assert "later" in pw.Pool(tmp_path / "p")
    os.remove(tmp_path / "p")
    with pytest.raises(pw.FileError, match="there is no pool"):
        old.predict(x)


@pytest.mark.parametrize("kernel", ["polynomial", "gaussian"])
@pytest.mark.parametrize(("members", "top"), [(3, None), (80, None), (80, 2)])
def test_a_ranking_does_not_depend_on_later_changes(tmp_path, kernel, members, top):
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(members), 30)
    x = rng.normal(size=(len(site), 2)) + site[:, None]
    pw.Pool(tmp_path / "p", kernel=kernel).add_by(site, x)
    batch = x[::3] + np.array([2, 0])
    expected = pw.Pool(tmp_path / "p").rank(batch, top=top).to_dict()
    pool = pw.Pool(tmp_path / "p")
    ranking = pool.rank(batch, top=top)
    pool.remove(pool.names)
    assert ranking.to_dict() == expected


@pytest.mark.parametrize("kind", [str, int, float])
def test_classes_have_scikit_learns_order_everywhere(tmp_path, kind):
    codes = np.arange(600) % 12
    x = np.random.default_rng(0).normal(0, 0.1, (600, 2)) + codes[:, None]
    y = codes.astype(kind)
    model = pw.Classifier(learners=["lda"]).fit(x, y)
    pool = pw.Pool()
    pool.add("only", x, y, model=model)
    output = pw.Stream(pool).process(x)
    for classes, probabilities in [
        (pool.classes_, pool.predict_proba(x)),
        (output.classes, output.probabilities),
        (pool.export("only").classes_, pool.export("only").predict_proba(x)),
    ]:
        assert classes.tolist() == np.unique(y).tolist()
        np.testing.assert_allclose(probabilities, model.predict_proba(x), atol=1e-9)


def test_a_pool_that_cannot_be_written_is_refused_before_training(tmp_path, history):
    untrainable = pw.Classifier(learners=["lda"], class_weight=dict.fromkeys(history["label"], 0))
    with pytest.raises(pw.FileError, match="No such file or directory"):
        pw.Pool(tmp_path / "absent" / "p").add(
            "a", history[FEATURES], history["label"], model=untrainable
        )


def test_escape_codes_in_names_stay_text(history):
    name = "\x1b[2J\nb"
    rows = history[FEATURES].rename(columns={"b": name})
    pool = pw.Pool()
    pool.add("all", rows, history["label"], model=pw.Classifier(learners=["lda"]))
    with pytest.warns(pw.NoveltyWarning) as caught:
        pool.predict(rows.assign(**{name: 1e6}))
    with pytest.raises(pw.DataError) as raised:
        pool.predict(rows.drop(columns=name))
    for message in [str(caught.pop(pw.NoveltyWarning).message), str(raised.value)]:
        assert r"\x1b[2J\nb" in message
        assert message.isprintable()
