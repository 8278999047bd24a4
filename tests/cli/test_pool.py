import struct

import numpy as np
import pandas as pd
import pytest

import poolwise as pw

WITHOUT_ROWS = ["--kernel", "polynomial", "--no-rows"]


@pytest.mark.parametrize("flags", [[], ["--scale", "none"], WITHOUT_ROWS])
@pytest.mark.parametrize("how", ["remove", "replace"])
def test_a_pinned_pool_forgets_a_removed_member(cli, flags, how):
    rng = np.random.default_rng(0)

    def site(name, rows, level, who):
        x = rng.normal(level, size=rows)
        return pd.DataFrame({"x": x, "who": rng.choice(who, rows), "site": name, "y": x > level})

    secret = site("gone", 99, 50, ["Alice_Secret", "Bob_Secret", "p"])
    others = pd.concat([site("a", 40, 0, ["p", "q"]), site("b", 40, 2, ["p", "q"])])
    pd.concat([secret, others]).to_csv(cli.folder / "history.csv", index=False)
    others.to_csv(cli.folder / "today.csv", index=False)
    cli("pool", "add", "p", "history.csv", "--target", "y", "--by", "site", *flags)
    cli("pool", "pin", "p")

    def scores(pool):
        ranking = cli.json("rank", pool, "today.csv")["ranking"]
        return {one["name"]: one["mmd2"] for one in ranking if one["name"] != "gone"}

    before = scores("p")
    if how == "remove":
        cli("pool", "remove", "p", "gone")
    else:
        cli("pool", "add", "p", "today.csv", "--target", "y", "--name", "gone", "--replace")
    cli("pool", "merge", "fresh", "p")
    for pool in ("p", "fresh"):
        content = (cli.folder / pool).read_bytes()
        assert b"_Secret" not in content
        assert not [x for x in secret["x"] if struct.pack("d", x) in content]
        assert scores(pool) == pytest.approx(before, abs=1e-6)


def test_copies_of_a_pinned_pool_still_merge_after_a_removal(cli, history):
    history.loc[history["site"] == "site0", "shade"] = "only here"
    history.to_csv(cli.folder / "history.csv", index=False)
    cli("pool", "add", "p", "history.csv", "--target", "label", "--by", "site", *WITHOUT_ROWS)
    before = cli.json("rank", "p", "history.csv")["ranking"]
    cli("pool", "merge", "q", "p")
    cli("pool", "remove", "p", "site0")
    cli("pool", "remove", "q", "site1", "site2")
    cli("pool", "merge", "p", "q")
    assert cli.json("rank", "p", "history.csv")["ranking"] == before


def test_the_target_is_judged_on_all_the_domains(cli):
    label = np.arange(600) % 60
    rows = pd.DataFrame({"x": label + np.linspace(0, 0.1, 600), "site": np.arange(600) // 100})
    rows.assign(y=label).to_csv(cli.folder / "in.csv", index=False)
    rows.assign(y=label)[:100].to_csv(cli.folder / "one.csv", index=False)
    flags = ["--target", "y", "--learners", "lda"]
    cli("pool", "add", "p", "in.csv", *flags, "--by", "site")
    cli("pool", "add", "p", "one.csv", *flags, "--name", "later")
    assert len(cli.json("pool", "list", "p")["classes"]) == 60
    cli("backtest", "in.csv", *flags, "--by", "site")
    cli("pool", "add", "q", "one.csv", *flags, "--name", "alone", "--task", "classify", code=1)
    assert "regression" in cli.err


@pytest.mark.parametrize("flags", [[], WITHOUT_ROWS])
def test_an_erased_category_counts_again_once_a_member_brings_it_back(cli, flags):
    rng = np.random.default_rng(0)
    site = np.repeat(["a", "b", "c"], 60)
    rows = pd.DataFrame({"x": rng.normal(size=180), "kind": np.char.upper(site), "site": site})
    rows.to_csv(cli.folder / "all.csv", index=False)
    rows[60:].to_csv(cli.folder / "later.csv", index=False)
    rows[120:].to_csv(cli.folder / "c.csv", index=False)
    cli("pool", "add", "p", "all.csv", "--by", "site", *flags)
    cli("pool", "pin", "p")
    before = [one["mmd2"] for one in cli.json("rank", "p", "c.csv")["ranking"]]
    cli("pool", "remove", "p", "b", "c")
    cli("pool", "add", "p", "later.csv", "--by", "site", *flags)
    after = [one["mmd2"] for one in cli.json("rank", "p", "c.csv")["ranking"]]
    assert after == pytest.approx(before, abs=1e-6)


def test_the_fast_preset_gives_the_same_pool_here_and_in_python(cli, history, today):
    cli("pool", "add", "p", "history.csv", "--target", "label", "--by", "site", "--preset", "fast")
    cli("predict", "p", "today.csv", "--proba", "-o", "out.csv")
    rows, batch = history, today.drop(columns=["site", "label"])
    pool = pw.Pool(preset="fast")
    pool.add_by(rows["site"], rows.drop(columns=["site", "label"]), rows["label"])
    written = pd.read_csv(cli.folder / "out.csv").filter(like="p_")
    np.testing.assert_allclose(written, pool.predict_proba(batch), atol=1e-4)
    assert b"boosted_trees" in (content := (cli.folder / "p").read_bytes())
    assert b"log_pool" not in content


def test_a_stream_learns_with_the_fast_preset(cli, history):
    flags = ["--target", "label", "--learn", "--preset", "fast"]
    cli("stream", "new.pool", "history.csv", *flags)
    assert b"boosted_trees" in (cli.folder / "new.pool").read_bytes()
