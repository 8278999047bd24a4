import io
import json

import numpy as np
import pandas as pd
import pytest

import poolwise as pw


@pytest.fixture
def rows(cli):
    """The label follows a number and a word of a text. The other columns are noise."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 5)).round(3), columns=list("abcde"))
    words = rng.choice(["good", "bad"], 600)
    frame["note"] = [f"the {word} item number {rng.integers(1000)} came today" for word in words]
    frame["shop"] = rng.choice(["=x", "y", None], 600)
    frame["label"] = np.where(frame["a"] + (words == "good") > 0.5, "yes", "no")
    frame.assign(site=np.arange(600) % 3).to_csv(cli.folder / "history.csv", index=False)
    frame[:30].to_csv(cli.folder / "today.csv", index=False)
    words = ["history.csv", "--target", "label", "--preset", "fast"]
    cli("train", *words, "--ignore", "site", "-o", "model")
    cli("pool", "add", "pool", *words, "--by", "site")
    return pd.read_csv(cli.folder / "today.csv")


@pytest.mark.parametrize("store", ["model", "pool"])
def test_parts_add_up_to_the_prediction_in_each_interface(cli, rows, store):
    parts = pd.read_csv(io.StringIO(cli("explain", store, "today.csv", "--rows", "--keep", "shop")))
    predicted = pd.read_csv(io.StringIO(cli("predict", store, "today.csv", "--proba")))
    assert list(parts["prediction"]) == list(predicted["prediction"])
    total = parts.filter(like="from_").sum(axis=1) + parts["baseline"]
    np.testing.assert_allclose(total, predicted[["p_no", "p_yes"]].max(axis=1), atol=1e-6)
    assert set(parts["shop"].dropna()) == {"'=x", "y"}
    line = json.loads(
        cli("explain", store, "today.csv", "--rows", "--json", "--threads", "1").splitlines()[0]
    )
    assert line["from_a"] == pytest.approx(parts["from_a"][0], abs=1e-12)

    explanation = pw.load(cli.folder / store).explain(rows.drop(columns="label"))
    np.testing.assert_allclose(explanation.contributions, parts.filter(like="from_"), atol=1e-9)
    np.testing.assert_allclose(explanation.baseline, parts["baseline"], atol=1e-9)
    assert list(explanation.predictions) == list(parts["prediction"])
    assert sorted(explanation.importance, key=explanation.importance.get)[-2:] == ["note", "a"]


def test_labels_show_which_columns_help(cli, rows):
    columns = cli.json("explain", "model", "history.csv", "--target", "label")["columns"]
    assert [one["column"] for one in columns[:2]] == ["a", "note"]
    assert all(abs(one["importance"]) < columns[1]["importance"] / 4 for one in columns[2:])


def test_one_row_needs_others_to_be_compared_with(cli, rows):
    rows[:1].to_csv(cli.folder / "one.csv", index=False)
    cli("explain", "model", "one.csv", "--rows", code=1)
    assert "--background" in cli.err
    alone = cli("explain", "model", "one.csv", "--rows", "--background", "today.csv")
    assert alone.splitlines() == cli("explain", "model", "today.csv", "--rows").splitlines()[:2]


@pytest.mark.parametrize("store", ["model", "pool"])
def test_a_page_of_predictions_says_what_made_it_and_changes_none(cli, rows, store):
    plain = cli("predict", store, "today.csv")
    assert cli("predict", store, "today.csv", "--report", "<b>.html") == plain
    page = (cli.folder / "<b>.html").read_text()
    assert f"poolwise predict {store} today.csv --report &lt;b&gt;.html" in page
    assert f"{plain.split().count('yes')} (" in page
    assert "item number" not in page
