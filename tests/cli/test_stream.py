import json
import os
import random
import resource
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from support import ROOT, limit, simulate, wait_for

RESUMABLE = ["--keep", "id", "-o", "out.csv", "--checkpoint", "state"]
# `make stress` raises this to 200.
KILLS = int(os.environ.get("POOLWISE_KILLS", "25"))


def numbered_lines(sites, rows_each):
    rows = simulate(sites, rows_each, seed=3).drop(columns="site")
    return rows.rename_axis("id").to_csv().splitlines(keepends=True)


def lines_in(path):
    return path.read_text().count("\n") if path.exists() else 0


def test_a_stream_answers_each_row_as_it_arrives(cli, pooled):
    process = cli.start("stream", pooled, "--json", stdin=subprocess.PIPE)
    answers = []
    for line in ["a,b,c,shade\n11,6,6,dark\n", "6,oops,6,dark\n", "6,11,6,light\n"]:
        process.stdin.write(line)
        process.stdin.flush()
        answers.append(json.loads(process.stdout.readline())["prediction"])
    assert answers == ["ant", None, "bee"]
    assert "line 3" in process.communicate()[1]


@pytest.mark.parametrize("second", ["rest.csv", "all.csv"])
def test_a_stream_resumes_with_the_same_output(cli, second):
    rows = simulate([0, 2, 0], 250, seed=2).drop(columns="site")
    for name, part in {"all.csv": rows, "first.csv": rows[:333], "rest.csv": rows[333:]}.items():
        part.to_csv(cli.folder / name, index=False)
    flags = ["--target", "label", "--learn", "--label-delay", 20]
    cli("stream", "whole.pool", "all.csv", *flags, "-o", "whole.csv", "--events", "whole.jsonl")
    for name in ["first.csv", second]:
        cli(
            "stream",
            "cut.pool",
            name,
            *flags,
            "-o",
            "cut.csv",
            "--events",
            "cut.jsonl",
            "--checkpoint",
            "state",
        )
    for ending in ["csv", "jsonl"]:
        assert (cli.folder / f"cut.{ending}").read_text() == (
            cli.folder / f"whole.{ending}"
        ).read_text()
    assert "model_added" in (cli.folder / "cut.jsonl").read_text()


def test_a_pipe_may_show_its_decimal_mark_late(cli, pooled):
    process = cli.start("stream", pooled, "--json", "--keep", "id", stdin=subprocess.PIPE)
    answers = []
    for line in ["id;a;b;c;shade\nr1;11;6;6;dark\n", "r2;6,5;11,5;6;dark\n", "r3;x;6;6;dark\n"]:
        process.stdin.write(line)
        process.stdin.flush()
        answers.append(tuple(json.loads(process.stdout.readline()).values())[:2])
    process.communicate()
    assert answers == [("r1", "ant"), ("r2", "bee"), ("r3", None)]


def test_a_stream_guards_its_output_and_its_checkpoint(cli, pooled):
    flags = ["-o", "out.csv", "--checkpoint", "state"]
    cli("stream", pooled, "today.csv", *flags)
    written = (cli.folder / "out.csv").read_text()
    cli("stream", pooled, "typo.csv", "-o", "out.csv", code=1)
    cli("pool", "remove", pooled, "site0")
    cli("stream", pooled, "history.csv", *flags, "--proba", code=2)
    assert "differs from the pool" in cli.err
    assert (cli.folder / "out.csv").read_text() == written


@pytest.mark.parametrize("learn", [False, True])
def test_kills_at_random_moments_change_nothing(cli, pooled, learn):
    sites = [0, 2, 9, 1] * 5
    (cli.folder / "in.csv").write_text("".join(numbered_lines(sites, 700)))

    def command(name):
        words = ["stream", f"{name}.pool" if learn else pooled, "in.csv", "--keep", "id"]
        words += ["--target", "label", "--learn", "--max-models", 3] if learn else ["--proba"]
        return [*words, "-o", f"{name}.csv", "--events", f"{name}.jsonl", "--checkpoint", name]

    def result(name):
        members = cli.json("pool", "list", f"{name}.pool")["models"] if learn else []
        return [(cli.folder / f"{name}.{kind}").read_text() for kind in ("csv", "jsonl")], members

    start = time.monotonic()
    cli(*command("whole"))
    seconds, expected = time.monotonic() - start, result("whole")
    rng, kills, attempt = random.Random(0), 0, 0
    while kills < KILLS:
        attempt += 1
        name = f"killed{attempt}"
        for _ in range(5):
            process = cli.start(*command(name))
            time.sleep(seconds * rng.random() ** 2)
            # Some are stopped gently, so that checkpoints lie in the middle of the file too.
            process.send_signal(signal.SIGKILL if rng.random() < 0.75 else signal.SIGTERM)
            process.communicate()
            kills += process.returncode == -signal.SIGKILL
        cli(*command(name))
        assert result(name) == expected
    assert not list(cli.folder.glob("*.part"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGHUP])
@pytest.mark.parametrize("idle", [0, 1.5])
def test_a_pipe_keeps_every_whole_line(cli, pooled, stop, idle):
    header, *rows = numbered_lines([0, 1], 500)
    out = cli.folder / "out.csv"
    process = cli.start("stream", pooled, *RESUMABLE, stdin=subprocess.PIPE)
    process.stdin.write(header + "".join(rows[:600]))
    process.stdin.flush()
    wait_for(lambda: lines_in(out) == 601)
    time.sleep(idle)
    process.send_signal(stop)
    process.wait()
    if stop == signal.SIGKILL:
        out.write_text(out.read_text() + "600,a")  # as a kill in the middle of a write leaves it
    cli("stream", pooled, *RESUMABLE, feed=header + "".join(rows[600:]))
    assert "resuming after row 600" in cli.err
    assert pd.read_csv(out)["id"].tolist() == list(range(1000))
    if idle or stop == signal.SIGHUP:
        assert out.read_text() == cli("stream", pooled, "--keep", "id", feed=header + "".join(rows))


def test_a_busy_pipe_loses_no_line_to_kills(cli, pooled):
    (cli.folder / "in.csv").write_text("".join(numbered_lines([0, 1, 2], 60_000)))
    rng, out, kept = random.Random(0), cli.folder / "out.csv", ""
    for _ in range(KILLS):
        with subprocess.Popen(["cat", "in.csv"], cwd=cli.folder, stdout=subprocess.PIPE) as cat:
            process = cli.start("stream", pooled, *RESUMABLE, stdin=cat.stdout)
            time.sleep(rng.uniform(0, 0.06))
            process.kill()
            process.communicate()
        text = out.read_text() if out.exists() else ""
        assert text.startswith(kept)
        kept = text[: text.rfind("\n") + 1]
    assert kept.count("prediction") == 1
    assert {line.count(",") for line in kept.splitlines()} == {2}


@pytest.mark.parametrize("cut", [1, 8, -4, -1])
def test_a_half_written_input_line_is_read_again(cli, pooled, cut):
    lines = numbered_lines([0, 1], 200)
    (cli.folder / "in.csv").write_text("".join(lines[:151]) + lines[151][:cut])
    for _ in range(2):
        cli("stream", pooled, "in.csv", "--proba", *RESUMABLE)
    (cli.folder / "in.csv").write_text("".join(lines))
    cli("stream", pooled, "in.csv", "--proba", *RESUMABLE)
    expected = cli("stream", pooled, "in.csv", "--proba", "--keep", "id")
    assert (cli.folder / "out.csv").read_text() == expected


def test_a_last_line_without_a_break_counts_before_the_next_file(cli, pooled):
    header, *rows = numbered_lines([0, 1], 200)
    for name, part in [("1.csv", rows[:230]), ("2.csv", rows[230:])]:
        (cli.folder / name).write_text(header + "".join(part).rstrip())
        cli("stream", pooled, name, "--proba", *RESUMABLE)
    expected = cli("stream", pooled, "--proba", "--keep", "id", feed=header + "".join(rows))
    assert (cli.folder / "out.csv").read_text() == expected


@pytest.mark.parametrize("appended", [False, True])
def test_a_failed_write_leaves_each_row_once(cli, pooled, appended):
    (cli.folder / "in.csv").write_text("".join(numbered_lines([0, 1], 30_000)))
    expected = cli("stream", pooled, "in.csv", "--keep", "id")
    flags = ["--keep", "id", "--checkpoint", "state"] if appended else RESUMABLE
    with open(cli.folder / "out.csv", "a") as out:
        full = limit(resource.RLIMIT_FSIZE, len(expected) - 1000)
        cli("stream", pooled, "in.csv", *flags, code=1, preexec_fn=full, stdout=out)
        cli("stream", pooled, "in.csv", *flags, stdout=out)
    assert (cli.folder / "out.csv").read_text() == expected


def test_a_checkpoint_of_the_first_release_is_refused_by_name(cli, pooled):
    (cli.folder / "state").write_bytes((ROOT / "tests/fixtures/version1.checkpoint").read_bytes())
    (cli.folder / "out.csv").write_text("earlier\n")
    cli("stream", pooled, "today.csv", "-o", "out.csv", "--checkpoint", "state", code=1)
    assert "earlier release" in cli.err
    assert (cli.folder / "out.csv").read_text() == "earlier\n"


def test_a_checkpoint_is_private(cli, pooled):
    cli("stream", pooled, "today.csv", "--checkpoint", "state", umask=0)
    assert (cli.folder / "state").stat().st_mode & 0o777 == 0o600


def test_learning_says_that_it_changes_the_pool(cli, pooled):
    cli("stream", pooled, "history.csv", "--target", "label", "--learn")
    assert f"will add the models that it learns to {pooled}" in cli.err


def test_a_malformed_first_row_costs_no_other_row_its_probabilities(cli, pooled):
    process = cli.start("stream", pooled, "--proba", stdin=subprocess.PIPE)
    process.stdin.write("a,b,c,shade\n6,oops,6,dark\n")
    process.stdin.flush()
    assert process.stdout.readline() == "prediction,model,p_ant,p_bee,p_cow\n"
    assert process.stdout.readline() == ",,,,\n"
    assert float(process.communicate("11,6,6,dark\n")[0].split(",")[2]) > 0.5


def test_many_classes_are_not_taken_for_measurements(cli):
    rng = np.random.default_rng(0)
    label = rng.integers(100, size=1500)
    rows = pd.DataFrame({"x": label + rng.normal(0, 0.05, len(label)), "y": label})
    rows.to_csv(cli.folder / "in.csv", index=False)
    cli("stream", "p", "in.csv", "--target", "y", "--learn", "-o", "out.csv")
    assert (pd.read_csv(cli.folder / "out.csv")["prediction"] == label)[1000:].mean() > 0.9
    rows.assign(y=rng.random(len(label))).to_csv(cli.folder / "in.csv", index=False)
    cli("stream", "q", "in.csv", "--target", "y", "--learn", code=1)
    assert "regression" in cli.err


@pytest.mark.parametrize("output", ["out.csv", "/dev/stdout"])
@pytest.mark.parametrize("last_break", ["", "\n"])
def test_lines_that_others_append_between_runs_stay(cli, pooled, output, last_break):
    lines = numbered_lines([0, 1], 100)
    with open(cli.folder / "out.csv", "a") as out:
        for text in ["".join(lines[:101]).rstrip() + last_break, "".join(lines)]:
            (cli.folder / "in.csv").write_text(text)
            cli(
                "stream",
                pooled,
                "in.csv",
                "--keep",
                "id",
                "--checkpoint",
                "state",
                "-o",
                output,
                stdout=out,
            )
            print("# a note", file=out, flush=True)
    assert (cli.folder / "out.csv").read_text().count("# a note") == 2
    assert pd.read_csv(cli.folder / "out.csv", comment="#")["id"].tolist() == list(range(200))


def test_a_resumed_stream_notices_another_format_or_a_cut_output(cli, pooled):
    (cli.folder / "in.csv").write_text("".join(numbered_lines([0], 100)).rstrip())
    cli("stream", pooled, "in.csv", *RESUMABLE)
    cli("stream", pooled, "in.csv", *RESUMABLE, "--json", code=2)
    os.truncate(cli.folder / "out.csv", 200)
    assert cli("stream", pooled, "in.csv", "--checkpoint", "state") == "prediction,model\n"
    cli("stream", pooled, "in.csv", "--checkpoint", "other", "-o", "other.csv")
    os.truncate(cli.folder / "other.csv", 200)
    cli("stream", pooled, "in.csv", "--checkpoint", "other", "-o", "other.csv")
    assert "may lack earlier rows" in cli.err
