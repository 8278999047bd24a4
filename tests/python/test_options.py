import inspect
import re

import numpy as np
import pytest

import poolwise as pw
from poolwise import _core

X = np.random.default_rng(0).normal(size=(40, 2))


@pytest.mark.parametrize(
    ("group", "target", "command"),
    [
        (_core.TrainOptions, pw.Classifier, "train"),
        (_core.EvaluateOptions, pw.evaluate, "evaluate"),
        (_core.BacktestOptions, pw.backtest, "backtest"),
        (_core.PoolOptions, pw.Pool, "pool add"),
        (_core.PoolOptions, pw.PoolClassifier, "backtest"),
        (_core.RankOptions, pw.Pool.rank, "rank"),
        (_core.BlendOptions, pw.Pool.predict, "predict"),
        (_core.StreamOptions, pw.Stream, "stream"),
        (_core.MmdOptions, pw.mmd2, "mmd"),
        (_core.TestOptions, pw.mmd_test, "mmd"),
        (_core.ReadOptions, pw.read_table, "inspect"),
    ],
)
def test_each_declared_option_reaches_python_and_the_command_line(cli, group, target, command):
    shown = cli(*command.split(), "--help").lower()
    for option in group().declared():
        assert option["name"] in inspect.signature(target).parameters
        assert f"{option['name']} : " in target.__doc__
        assert option["help"][:-1].lower() in shown


@pytest.mark.parametrize("target", [pw.Classifier, pw.PoolClassifier, pw.Pool, pw.Stream])
def test_an_unknown_keyword_is_refused(target):
    with pytest.raises(TypeError, match="'tress'"):
        target(tress=3)


def add_twice():
    pool = pw.Pool()
    pool.add("a", X)
    pool.add("a", X)


@pytest.mark.parametrize(
    ("call", "spelling"),
    [
        (add_twice, "replace=True"),
        (lambda: pw.Pool().add("a", X, no_rows=True), "no_rows=True"),
        (lambda: pw.Classifier(time_limit=-1).fit(X, X[:, 0] > 0), "time_limit is -1"),
        (lambda: pw.backtest(X, X[:, 0] > 0, X[:, 1] > 0, batch_rows=0), "batch_rows is 0"),
        (lambda: pw.read_table("bad.csv"), 'missing="broken"'),
        (lambda: pw.read_table("bad.csv", encoding="x"), "unknown encoding"),
        (lambda: pw.Pool("absent").rank(X), "`add` makes one"),
    ],
)
def test_messages_name_keywords_and_no_flags(tmp_path, monkeypatch, call, spelling):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.csv").write_text("a,b\n" + "1,2\n" * 30 + "3,broken\n")
    with pytest.raises((ValueError, OSError), match=re.escape(spelling)) as raised:
        call()
    assert " --" not in str(raised.value).replace("iconv --list", "")


def test_notices_name_keywords_too():
    walk = np.cumsum(X, axis=0)
    with pytest.warns(pw.Notice, match='block="auto"'):
        pw.mmd_test(np.repeat(walk, 5, axis=0), np.repeat(walk, 5, axis=0))
