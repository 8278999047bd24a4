import io

import numpy as np
import pandas as pd
import pytest
from support import drifting

import poolwise as pw

COLUMNS = ["a", "b", "c"]
FAST = ["--preset", "fast"]


def table(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


@pytest.fixture
def rows(cli):
    frame = drifting(range(5), 120, 0)
    frame["label"] = (10 + frame["label"] + frame["b"] / 3).round(3)
    frame.to_csv(cli.folder / "rows.csv", index=False)
    frame[:120].to_csv(cli.folder / "today.csv", index=False)
    return frame


def train(cli, name, *flags, **options):
    cli("train", name, "--target", "label", "--ignore", "site", "-o", "m", *FAST, *flags, **options)


def test_a_continuous_target_is_a_regression_and_gives_pythons_numbers(cli, rows):
    train(cli, "rows.csv")
    assert "so this is a regression" in cli.err
    model = pw.Regressor(preset="fast").fit(rows[COLUMNS], rows["label"])
    out = table(cli("predict", "m", "today.csv", "--coverage", "0.8", "--report", "page.html"))
    assert (out["prediction"] == model.predict(rows[:120])).all()
    assert (out[["low", "high"]] == model.predict_interval(rows[:120], 0.8)).all(axis=None)
    assert "Predicted values" in (cli.folder / "page.html").read_text()
    for flags in (["--proba"], ["--threshold", "0.5"]):
        cli("predict", "m", "today.csv", *flags, code=2)
    parts = table(cli("explain", "m", "today.csv", "--rows"))
    np.testing.assert_allclose(parts.iloc[:, 1:].sum(axis=1), parts["prediction"])


def test_whole_numbers_stay_classes_unless_the_task_or_the_metric_says_otherwise(cli, rows):
    rows.round({"label": 0}).to_csv(cli.folder / "whole.csv", index=False)
    for flags, task in [
        ([], "classify"),
        (["--task", "regress"], "regress"),
        (["--metric", "mae"], "regress"),
    ]:
        train(cli, "whole.csv", *flags)
        assert cli.json("inspect", "m")["task"] == task
    rows.assign(label=rows.index % 30).to_csv(cli.folder / "counts.csv", index=False)
    train(cli, "counts.csv")
    assert "is taken as a class" in cli.err
    train(cli, "rows.csv", "--task", "classify", code=1)
    assert "--task regress" in cli.err


@pytest.mark.parametrize("flags", [[], ["--task", "regress"]])
def test_a_target_is_read_as_any_other_column_of_numbers(cli, rows, flags):
    """With three decimals after a comma, each target could also be a whole number of thousands."""
    train(cli, "rows.csv", *flags)
    expected = cli("predict", "m", "today.csv")
    labels = rows["label"].map("{:.3f}".format).str.replace(".", ",")
    rows.assign(label=labels).to_csv(cli.folder / "eu.csv", sep=";", decimal=",", index=False)
    rows.assign(label="$" + rows["label"].astype(str)).to_csv(cli.folder / "usd.csv", index=False)
    for name in ("eu.csv", "usd.csv"):
        train(cli, name, *flags)
        assert cli("predict", "m", "today.csv") == expected
    for cell in ("inf", "broken"):
        bad = rows.assign(label=rows["label"].astype(object).mask(rows.index == 5, cell))
        bad.to_csv(cli.folder / "bad.csv", index=False)
        train(cli, "bad.csv", *flags, code=1)
        assert cell in cli.err


def test_every_command_takes_a_pool_of_numbers(cli, rows):
    cli("pool", "add", "p", "rows.csv", "--target", "label", "--by", "site", *FAST)
    assert "RMSE" in cli.err
    pool = pw.load(cli.folder / "p")
    assert (table(cli("predict", "p", "today.csv"))["prediction"] == pool.predict(rows[:120])).all()
    streamed = table(cli("stream", "p", "today.csv", "--target", "label"))["prediction"]
    assert (streamed == pw.Stream(pool).process(rows[:120]).predictions).all()
    judged = cli.json("assess", "p", "rows.csv", "--target", "label", "--by", "site")["batches"]
    assert judged == pool.assess(rows, rows["label"], by=rows["site"]).batches
    assert len(table(cli("suggest", "p", "today.csv", "-n", "5"))) == 5
    known = table(cli("predict", "p", "today.csv", "--known", "label"))["prediction"]
    assert (known == rows["label"][:120]).all()
    assert "has RMSE" in cli("evaluate", "rows.csv", "--target", "label", *FAST)
    assert "has RMSE" in cli("backtest", "rows.csv", "--target", "label", "--by", "site", *FAST)

    # The pool's task holds for a later target that could pass for classes.
    rows[:120].round({"label": 0}).to_csv(cli.folder / "whole.csv", index=False)
    cli("pool", "add", "p", "whole.csv", "--target", "label", "--name", "whole", *FAST)
    cli(
        "pool",
        "add",
        "p",
        "whole.csv",
        "--target",
        "label",
        "--name",
        "x",
        "--task",
        "classify",
        code=1,
    )
    assert "the pool predicts a number" in cli.err


def test_a_stream_learns_a_number(cli, rows):
    flags = ["--learn", "--target", "label", "--task", "regress", "--ignore", "site"]
    out = table(cli("stream", "new.pool", "rows.csv", *flags))
    assert np.isnan(out["prediction"][0])
    assert (out["prediction"] - rows["label"])[60:120].abs().mean() < 0.3
    assert cli.json("pool", "list", "new.pool")["task"] == "regress"
