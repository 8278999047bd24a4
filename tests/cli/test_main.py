import gzip
import io
import json
import os
import pty
import signal

import numpy as np
import pandas as pd
import pytest

COMMANDS = ["train", "evaluate", "backtest", "rank", "predict", "stream", "mmd", "inspect"]
POOL_COMMANDS = ["add", "list", "remove", "export", "merge", "index", "pin"]


def frame_of(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize("words", [[c] for c in COMMANDS] + [["pool", c] for c in POOL_COMMANDS])
def test_help_has_an_example(cli, words):
    assert f"Example:\n  poolwise {' '.join(words)} " in cli(*words, "--help")


def test_the_main_job(cli, pooled, today):
    assert [m["name"] for m in cli.json("pool", "list", pooled)["models"]] == [
        "site0",
        "site1",
        "site2",
    ]
    ranking = cli.json("rank", pooled, "today.csv", "--top", 2)
    assert [m["name"] for m in ranking["ranking"]][:1] == ["site1"]
    assert (len(ranking["ranking"]), ranking["novel"]) == (2, False)
    predictions = frame_of(cli("predict", pooled, "today.csv", "--proba", "--keep", "shade"))
    assert list(predictions) == ["shade", "prediction", "p_ant", "p_bee", "p_cow"]
    assert (predictions["prediction"] == today["label"]).mean() > 0.95
    assert "1 missing cell" in cli.err
    lines = cli("predict", pooled, "-", "--json", feed=today.to_csv(index=False)).splitlines()
    assert [json.loads(line)["prediction"] for line in lines] == list(predictions["prediction"])


def test_members_move_between_files(cli, pooled):
    cli("pool", "export", pooled, "site1", "-o", "one.model")
    assert cli.json("inspect", "one.model")["classes"] == ["ant", "bee", "cow"]
    cli("pool", "add", "other.pool", "today.csv", "--name", "copy", "--model", "one.model")
    cli("pool", "add", "other.pool", "history.csv", "--name", "far", "--uri", "s3://models/far")
    assert cli("predict", "other.pool", "today.csv") == cli("predict", "one.model", "today.csv")
    cli("pool", "merge", pooled, "other.pool")
    cli("pool", "remove", pooled, "site0", "site2")
    cli("pool", "pin", pooled)
    cli("pool", "index", pooled)
    assert cli.json("inspect", pooled)["pinned"]
    assert cli.json("rank", pooled, "today.csv")["ranking"][-1]["uri"] == "s3://models/far"


def test_training_flags(cli, history):
    words = [
        "history.csv",
        "--target",
        6,
        "--ignore",
        "site",
        "--method",
        "ovo",
        "--grid",
        "svm.C=3",
    ]
    model = cli.json("train", *words, "--grid", "svm.gamma=0.5", "-o", "m")
    assert model["members"] == [{"learner": "svm", "settings": "gamma=0.5 C=3", "weight": 1}]
    assert cli.json("evaluate", *words, "--groups", "site", "--folds", 9)["folds"] == 3
    paper = cli.json(
        "train",
        "history.csv",
        "--target",
        "label",
        "--method",
        "doao",
        "--preset",
        "paper",
        "--learners",
        "knn,lda",
        "-o",
        "m",
    )
    assert paper["method"] == "doao"


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("train history.csv -o m", 2, "--target is required"),
        ("train history.csv --target lable -o m", 1, 'no column "lable"'),
        ("train history.csv --target label -o history.csv", 2, "already an input"),
        ("train history.csv --target label -o sites.pool", 2, "is a pool"),
        ("train history.csv --target label -o no/such/folder", 1, "cannot write"),
        ("train absent.csv --target label -o m --learners forest", 2, "unknown learner"),
        ("pool add sites.pool history.csv --target label", 2, "--name"),
        ("pool add sites.pool history.csv --name site0", 1, "--replace"),
        ("pool add sites.pool history.csv --name x --kernel linear", 2, "kernel was fixed"),
        ("pool add sites.pool bad.csv --name x", 1, 'bad.csv, line 3, column "b"'),
        ("predict sites.pool today.csv --ignore b", 2, "cannot be ignored"),
        ("rank sites.pool today.csv --report -", 2, "standard output"),
        ("rank typo.pool today.csv", 1, "there is no pool"),
        ("rank history.csv today.csv", 1, "not a poolwise pool"),
        ("rank sites.pool today.csv --score joint", 2, "--target"),
        ("rank sites.pool today.csv --top -1", 2, "--top is -1"),
        ("predict sites.pool bad.csv -o out.csv", 1, "broken"),
        ("predict today.csv sites.pool", 2, "where a table belongs"),
        ("predcit sites.pool today.csv", 2, "predcit is not a command"),
        ("pool add sites.pool history.csv --target site --by site", 2, "another role"),
        ("predict history.csv today.csv", 1, "not a poolwise model"),
        ("mmd today.csv today.csv --kernel polynomial --degree 99", 2, "degree"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(cli, pooled, words, code, message):
    (cli.folder / "bad.csv").write_text("a,b,c,shade\n1,2,3,dark\n1,broken,3,dark\n")
    before = {path: path.read_bytes() for path in cli.folder.iterdir()}
    assert cli(*words.split(), code=code) == ""
    assert message in cli.err
    assert {path: path.read_bytes() for path in cli.folder.iterdir()} == before


def test_a_novel_batch_warns_or_fails(cli, pooled, today):
    today.assign(b=today["b"] * 1000).to_csv(cli.folder / "broken.csv", index=False)
    assert len(frame_of(cli("predict", pooled, "broken.csv", "--quiet"))) == len(today)
    assert cli.err.startswith("warning:")
    assert cli("predict", pooled, "broken.csv", "--fail-on-novel", code=1) == ""
    assert 'column "b"' in cli.err


@pytest.mark.parametrize("order", ["C", "F"])
def test_gzip_and_npy_give_the_same_rows(cli, order):
    rows = np.random.default_rng(0).normal(size=(50, 3))
    np.save(cli.folder / "a.npy", np.asarray(rows, order=order))
    text = pd.DataFrame(rows).to_csv(index=False, header=False).encode()
    (cli.folder / "a.gz").write_bytes(gzip.compress(text[:700]) + gzip.compress(text[700:]))
    assert cli.json("mmd", "a.npy", "a.gz", "--test")["p_value"] == 1
    assert cli.json("mmd", "a.npy", "a.gz")["mmd2"] < 1e-6
    (cli.folder / "cut.gz").write_bytes(gzip.compress(text)[:-20])
    cli("inspect", "cut.gz", code=1)
    assert "cut short" in cli.err


def test_parquet_is_read_or_the_way_to_it_is_named(cli, history):
    history.to_parquet(cli.folder / "history.parquet")
    done = cli.start("inspect", "history.parquet", "--json")
    out, err = done.communicate()
    if done.returncode == 1 and "libparquet" in err:
        pytest.skip("this build has no Arrow C++, and says how to get it")
    assert json.loads(out)["columns"] == cli.json("inspect", "history.csv")["columns"]


def test_progress_shows_on_a_terminal_and_ctrl_c_keeps_the_old_file(cli):
    rng = np.random.default_rng(0)
    np.save(
        cli.folder / "rows.npy", np.c_[rng.normal(size=(40_000, 30)), rng.integers(20, size=40_000)]
    )
    (cli.folder / "m").write_text("the old model")
    screen, terminal = pty.openpty()
    process = cli.start("train", "rows.npy", "--target", 31, "-o", "m", stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"left" not in shown:
        shown += os.read(screen, 100)
    process.send_signal(signal.SIGINT)
    assert process.wait(5) == 130
    assert (cli.folder / "m").read_text() == "the old model"
