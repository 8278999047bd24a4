import io
import json

import numpy as np
import pandas as pd
import pytest
from support import drifting

import poolwise as pw

COLUMNS = ["a", "b", "c"]


@pytest.fixture
def recent(cli):
    drifting(range(6), 120, 0).to_csv(cli.folder / "history.csv", index=False)
    cli("pool", "add", "p", "history.csv", "--target", "label", "--by", "site", "--learners", "lda")
    rows = drifting([2, 6, 7], 120, 1)[:245]
    rows["label"] = rows["label"].astype("Int64").where(np.arange(245) // 120 != 1)
    rows.to_csv(cli.folder / "recent.csv", index=False)
    return pd.read_csv(cli.folder / "recent.csv")


def read(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


def test_a_monitor_has_the_real_score_where_labels_have_arrived(cli, recent):
    words = ["assess", "p", "recent.csv", "--by", "site", "--target", "label"]
    batches = cli.json(*words)["batches"]
    assert [one["verdict"] for one in batches[:2]] == ["familiar", "shifted"]
    assert [one["too_small"] for one in batches] == [False, False, True]
    right = read(cli("predict", "p", "recent.csv", "--by", "site"))["prediction"] == recent["label"]
    assert [one["real"] for one in batches] == [
        pytest.approx(right[:120].mean()),
        None,
        right[240:].mean(),
    ]
    assert all(0 <= one["low"] <= one["expected"] <= one["high"] <= 1 for one in batches)
    pool = pw.Pool(cli.folder / "p")
    assert pool.assess(recent[COLUMNS], recent["label"], by=recent["site"]).batches == batches
    assert cli.json(*words, "--predictions", "label")["batches"][0]["real"] == 1
    cli(*words, "--report", "page.html")
    assert "too small to judge well" in (cli.folder / "page.html").read_text()


def test_a_stuck_column_is_named_and_stops_a_job(cli, recent):
    recent[:120].assign(b=0.5).to_csv(cli.folder / "stuck.csv", index=False)
    result = cli.json("assess", "p", "stuck.csv")
    assert (result["verdict"], result["column_alarms"][0]["column"]) == ("broken", "b")
    for command in ("assess", "predict", "rank"):
        cli(command, "p", "stuck.csv", "--fail-on-novel", code=1)
        assert '"b" is stuck' in cli.err
        cli(command, "p", "history.csv", "--fail-on-novel")


def test_a_pool_of_two_domains_says_that_it_cannot_estimate(cli, recent):
    cli("pool", "remove", "p", *pw.Pool(cli.folder / "p").names[:4])
    assert "at least 3 domains" in cli("assess", "p", "recent.csv")
    assert cli.json("assess", "p", "recent.csv")["expected"] is None
    cli("predict", "p", "recent.csv", "--coverage", "0.9")
    assert "calibrated on known domains" in cli.err


@pytest.mark.parametrize("store", ["p", "m"])
def test_sets_agree_in_csv_json_and_python(cli, recent, store):
    cli(
        "train",
        "history.csv",
        "--target",
        "label",
        "--ignore",
        "site",
        "--preset",
        "fast",
        "-o",
        "m",
    )
    words = ["predict", store, "recent.csv", "--coverage", "0.99"]
    lines = [json.loads(line) for line in cli(*words, "--json").splitlines()]
    assert list(read(cli(*words))["set"]) == ["|".join(line["set"]) for line in lines]
    assert all(line["set"][0] == line["prediction"] for line in lines)
    assert max(len(line["set"]) for line in lines) > 1
    model = pw.load(cli.folder / store)
    sets = model.predict_set(recent[COLUMNS], coverage=0.99)
    assert [set(model.classes_[row].astype(str)) for row in sets] == [
        set(line["set"]) for line in lines
    ]
    cli("predict", store, "recent.csv", "--coverage", "90", code=2)


def test_suggested_rows_come_back_as_they_were_typed_with_their_lines(cli, recent):
    rows = recent[120:240][COLUMNS].round(2).assign(note="=1+1", line="007")
    text = rows.to_csv(index=False).splitlines()
    text.insert(30, "")
    (cli.folder / "today.csv").write_text("\n".join(text))
    chosen = cli("suggest", "p", "today.csv", "-n", "12").splitlines()
    assert chosen[0] == "line_,a,b,c,note,line,label"
    lines = [int(row.split(",")[0]) for row in chosen[1:]]
    assert chosen[1:] == [f"{n},{text[n - 1]},".replace("=", "'=") for n in lines]
    places = pw.Pool(cli.folder / "p").suggest(rows[COLUMNS], 12)
    assert lines == [place + 2 + (place >= 29) for place in places]


def test_known_labels_are_used_alike_from_a_file_and_from_python(cli, recent):
    rows = recent[:120].copy()
    truth = rows["label"].map({0: 7, 1: 7, 2: 0})
    rows["label"] = truth.where(np.arange(120) < 25)
    rows.to_csv(cli.folder / "today.csv", index=False)
    predicted = read(cli("predict", "p", "today.csv", "--known", "label"))["prediction"]
    assert "used 25 known labels" in cli.err
    assert "taken for a new class" in cli.err
    assert (predicted == truth).mean() > 0.75
    with pytest.warns(pw.Notice):
        assert list(pw.Pool(cli.folder / "p").predict(rows, known=rows["label"])) == list(predicted)
    assert min(read(cli("suggest", "p", "today.csv", "--known", "label"))["line"]) > 26
