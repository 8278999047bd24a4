import io
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from support import ROOT, drifting, open_folder, run_unprivileged

import poolwise as pw

QUICK = ["--target", "label", "--learners", "lda"]
COLUMNS = ["a", "b", "c"]


@pytest.fixture
def sites(cli):
    drifting(range(6), 120, 0).to_csv(cli.folder / "history.csv", index=False)
    today = drifting([7, 8], 150, 1).sample(frac=1, random_state=0)
    today.to_csv(cli.folder / "today.csv", index=False)
    return today


def predicted(cli, *words):
    return pd.read_csv(io.StringIO(cli("predict", *words)))


def test_an_add_fits_the_pool_and_says_what_it_holds(cli, sites):
    cli("pool", "add", "p", "history.csv", "--by", "site", *QUICK)
    assert "On 6 domains of its own" in cli.err
    assert "the file now holds 720 training rows" in cli.err
    fit = cli.json("pool", "fit", "p")
    assert fit["adapted"] > fit["unadapted"] + 0.1
    assert fit == pw.Pool(cli.folder / "p").fit().to_dict()
    assert cli.json("pool", "fit", "p", "--order", "site1,site0")["ordered"]
    cli("pool", "fit", "p", "--order", "site9", code=2)
    assert not cli.json("pool", "fit", "p", "--no-overall")["has_overall"]


def test_predict_by_adapts_to_each_site_as_python_does(cli, sites):
    cli("pool", "add", "p", "history.csv", "--by", "site", *QUICK)
    result = predicted(cli, "p", "today.csv", "--by", "site", "--keep", "label", "--proba")
    assert "predicted 2 batches; 2 adapted to the rows" in cli.err
    assert result["label"].tolist() == sites["label"].tolist()
    plain = predicted(cli, "p", "today.csv", "--by", "site", "--adapt", "off")
    accuracy = np.mean(result["prediction"] == result["label"])
    assert accuracy > max(0.85, np.mean(plain["prediction"] == result["label"]) + 0.1)
    ours = pw.Pool(cli.folder / "p").predict_proba(sites[COLUMNS], by=sites["site"])
    np.testing.assert_allclose(result.filter(like="p_"), ours, atol=1e-5)

    sites[sites["site"] == "site7"].to_csv(cli.folder / "one.csv", index=False)
    cli("predict", "p", "one.csv")
    assert "adapted to the rows (+" in cli.err
    cli("pool", "export", "p", "site0", "-o", "m")
    cli("predict", "m", "today.csv", "--by", "site", code=2)


def test_settings_hold_for_later_adds(cli, sites):
    flags = ["--keep-rows", "40", "--no-overall"]
    cli("pool", "add", "p", "history.csv", "--by", "site", *QUICK, *flags)
    cli("pool", "add", "p", "today.csv", "--name", "later", *QUICK)
    assert "remembers to keep samples of at most 40 rows" in cli("pool", "list", "p")
    models = cli.json("pool", "list", "p")["models"]
    assert {(one["sample_rows"], one["has_overall"]) for one in models} == {(40, False)}
    cli("pool", "add", "p", "today.csv", "--name", "later", *QUICK, code=1)
    assert "--append" in cli.err
    cli("pool", "add", "p", "today.csv", "--name", "later", "--append", "--overall", *QUICK)
    assert "kept only 40 of its 300 rows" in cli.err
    assert cli.json("pool", "list", "p")["models"][0]["rows"] == 340

    hidden = ["--kernel", "linear", "--no-rows"]
    cli("pool", "add", "q", "history.csv", "--by", "site", *QUICK, *hidden)
    cli("pool", "add", "q", "today.csv", "--name", "later", *QUICK)
    assert "holds 0 training rows" in cli.err
    cli("pool", "add", "q", "today.csv", "--name", "last", *QUICK, "--keep-rows", "9", code=2)
    cli("pool", "add", "q", "today.csv", "--name", "last", *QUICK, "--with-rows")
    assert "holds 300 training rows" in cli.err


def test_dates_are_grouped_into_periods(cli):
    rows = drifting([0], 630, 0).drop(columns="site")
    days = pd.Timestamp("2023-11-01") + pd.to_timedelta(np.arange(630) // 7, "D")
    rows.assign(day=days.strftime("%d/%m/%Y")).to_csv(cli.folder / "days.csv", index=False)
    cli("pool", "add", "p", "days.csv", "--by", "day", *QUICK, code=1)
    assert "--by day:month" in cli.err
    cli("pool", "add", "p", "days.csv", "--by", "day:month", *QUICK)
    assert "each predicted from earlier ones" in cli.err
    months = ["2023-11", "2023-12", "2024-01"]
    assert pw.Pool(cli.folder / "p").names == months
    cli("predict", "p", "days.csv", "--by", "day:quarter")
    assert "predicted 2 batches" in cli.err
    backtest = cli.json("backtest", "days.csv", "--by", "day:month", *QUICK)
    assert (backtest["scheme"], backtest["order"]) == ("past", months)
    assert backtest["low"] <= backtest["lead"] <= backtest["high"]
    cli("pool", "add", "q", "days.csv", "--by", "day:day", "--no-model", "--target", "label")
    assert len(pw.Pool(cli.folder / "q")) == 90


def test_a_reader_that_may_not_write_gets_the_same_answer(cli, sites):
    cli("pool", "add", "p", "history.csv", "--by", "site", *QUICK, "--no-fit")
    assert "Fitted" not in cli.err
    with open_folder() as folder:
        for name in ("p", "today.csv"):
            shutil.copy(cli.folder / name, folder)
            (folder / name).chmod(0o444)
        done = run_unprivileged(folder, "predict", "p", "today.csv", "--proba")
        assert (folder / "p").read_bytes() == (cli.folder / "p").read_bytes()
    assert "`pool fit` stores the fit" in done.stderr
    readers = [cli.start("predict", "p", "today.csv", "--proba") for _ in range(3)]
    assert {reader.communicate()[0] for reader in readers} == {done.stdout}


def test_a_format_1_pool_is_migrated_by_its_first_change_and_not_before(cli):
    fixtures, path = ROOT / "tests" / "fixtures", cli.folder / "p"
    shutil.copy(fixtures / "version1.pool", path)

    def version():
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]

    before = predicted(cli, "p", fixtures / "batch.csv", "--proba")
    members = cli.json("pool", "list", "p")["models"]
    cli("pool", "fit", "p")
    assert version() == 1
    rows = pd.read_csv(fixtures / "batch.csv").assign(truth=before["prediction"])
    rows.to_csv(cli.folder / "new.csv", index=False)
    cli("pool", "add", "p", "new.csv", "--target", "truth", "--name", "zz")
    assert version() == 2
    *old, new = cli.json("pool", "list", "p")["models"]
    assert (old, new["sample_rows"]) == (members, len(rows))
    cli("pool", "remove", "p", "zz")
    pd.testing.assert_frame_equal(predicted(cli, "p", fixtures / "batch.csv", "--proba"), before)
    cli("pool", "remove", "p", members[0]["name"])
    assert "add them again together, with --replace" in cli.err
