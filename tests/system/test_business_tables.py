"""Pools and streams on tables with dates, ids and free text."""

import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import poolwise as pw
import poolwise.dask

TOPICS = [["tyre", "brake", "engine", "wheel"], ["flour", "sugar", "oven", "bread"]]
QUICK = pw.Classifier(learners=["logistic"])


def tickets(site, year, rows=300):
    """Only the words tell the sites apart, and "urgent" means the opposite at each."""
    rng = np.random.default_rng([site, year])
    urgent = rng.random(rows) < 0.5
    words = rng.choice(TOPICS[site] + ["the", "my", "is", "not"], (rows, 8))
    return pd.DataFrame(
        {
            "opened": (pd.Timestamp(year, 1, 1) + pd.to_timedelta(np.arange(rows), "D")).astype(
                str
            ),
            "session_id": 1000 * year + np.arange(rows) // 6,
            "customer": [f"c{year}x{k}" for k in rng.integers(400, size=rows)],
            "amount": [f"${value:,.2f}" for value in rng.uniform(10, 5000, rows)],
            "text": [
                " ".join([*own, "urgent" if one else "later"])
                for own, one in zip(words, urgent, strict=True)
            ],
            "site": f"site{site}",
            "label": urgent ^ bool(site),
        }
    )


@pytest.fixture
def support_desk():
    return pd.concat([tickets(0, 2020), tickets(1, 2022)], ignore_index=True)


def columns(frame):
    return frame.drop(columns=["site", "label"])


@pytest.mark.parametrize(("site", "year"), [(0, 2022), (1, 2020), (0, 2030)])
def test_dates_and_ids_neither_rank_nor_alarm(support_desk, site, year):
    pool = pw.Pool()
    pool.add_by(support_desk["site"], columns(support_desk), support_desk["label"], model=QUICK)
    types = [column["type"] for column in pool.info().columns]
    assert types == ["date", "id", "id", "number", "text"]
    batch = tickets(site, year)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert pool.rank(batch).names[0] == f"site{site}"
        assert np.mean(pool.predict(batch, "best", fail_on_novel=True) == batch["label"]) > 0.98


def test_every_interface_builds_the_same_pool(cli, support_desk):
    support_desk.to_csv(cli.folder / "history.csv", index=False)
    words = ["--target", "label", "--by", "site", "--learners", "logistic"]
    cli("pool", "add", "p", "history.csv", *words)
    local, spread, batch = pw.Pool(), pw.Pool(), tickets(1, 2023)
    local.add_by(
        support_desk["site"],
        columns(support_desk),
        support_desk["label"],
        model=QUICK,
    )
    frame = dd.from_pandas(support_desk, npartitions=3)
    poolwise.dask.add_by(spread, frame, by="site", target="label", model=QUICK)
    for other in (spread, pw.load(cli.folder / "p")):
        np.testing.assert_array_equal(other.predict_proba(batch), local.predict_proba(batch))


def test_a_stream_learns_from_text_and_resumes(tmp_path):
    rows = tickets(0, 2020, rows=900)
    stream = pw.Stream(estimator=pw.Classifier(preset="fast"))
    stream.process(columns(rows[:600]), rows["label"][:600])
    stream.save(tmp_path / "state")
    resumed = pw.Stream(estimator=pw.Classifier(preset="fast"), checkpoint=tmp_path / "state")
    first, second = (
        one.process(columns(rows[600:]), rows["label"][600:]) for one in (stream, resumed)
    )
    np.testing.assert_array_equal(first.probabilities, second.probabilities)
    assert np.mean(first.predictions == rows["label"][600:]) > 0.95


def test_inspect_says_how_each_column_is_read_and_why(cli, support_desk):
    support_desk.assign(order_no=np.arange(600) * 3).to_csv(cli.folder / "a.csv", index=False)
    report = cli.json("inspect", "a.csv", "--target", "label", "--type", "customer=text")
    said = {one["name"]: (one["type"], one["feature"], one["why"]) for one in report["columns"]}
    assert said["amount"] == (
        "number",
        True,
        'its cells are numbers, in "$", with a comma between thousands',
    )
    assert said["customer"] == ("text", True, "it was asked for")
    assert said["order_no"] == ("number", False, "it looks like an id")


def test_libsvm_files_of_different_widths_lose_no_feature(cli):
    rng = np.random.default_rng(0)
    (cli.folder / "narrow").write_text(
        "".join(f"{int(x > 0)} 1:{x}\n" for x in rng.normal(size=80))
    )
    wide = "".join(f"{int(z > 5)} 1:{x} 3:{z}\n" for x, z in rng.normal([0, 5], size=(80, 2)))
    (cli.folder / "wide").write_text(wide)
    for name in ("narrow", "wide"):
        cli("pool", "add", "p", name, "--target", "label", "--name", name, "--learners", "lda")
    for name in ("narrow", "wide"):
        assert cli.json("rank", "p", name)["ranking"][0]["name"] == name
    truth = [line[0] for line in wide.splitlines()]
    assert np.mean(np.array(cli("predict", "p", "wide").split()[1:]) == truth) > 0.9
    distances = [
        cli.json("mmd", *pair, "--ignore", "label")["mmd2"]
        for pair in (("narrow", "wide"), ("wide", "narrow"))
    ]
    assert distances[0] == pytest.approx(distances[1], abs=1e-6)
