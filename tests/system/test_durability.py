"""No acknowledged model is ever lost, and the pool always opens."""

import json
import os
import pickle
import random
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import Cli, limit, open_folder, run_python, run_unprivileged

import poolwise as pw

QUICK = [
    "history.csv",
    "--target",
    "label",
    "--ignore",
    "site",
    "--method",
    "ovo",
    "--learners",
    "knn",
]


@pytest.mark.parametrize(("flags", "kills"), [(["--no-fit"], 200), ([], 40)])
def test_kills_at_random_moments(cli, history, today, flags, kills):
    rng, acknowledged, killed = random.Random(0), set(), 0
    delay = 0.02
    while killed < kills:
        name = f"member{killed}-{len(acknowledged)}"
        process = cli.start("pool", "add", "p", *QUICK, "--name", name, *flags)
        time.sleep(delay * rng.uniform(0.6, 1.2))
        process.kill()
        process.communicate()
        assert process.returncode in (0, -signal.SIGKILL)
        # The moment follows the end of the add, where the writing is.
        delay *= 0.9 if process.returncode == 0 else 1 + 6 / kills
        killed += process.returncode != 0
        acknowledged |= {name} if process.returncode == 0 else set()
        assert acknowledged <= set(pw.Pool(cli.folder / "p").names)
    pool = pw.Pool(cli.folder / "p")
    assert acknowledged
    assert all(pool.export(name).classes_.size == 3 for name in pool.names)
    assert len(pool.rank(today).names) == len(pool)
    if not flags:
        assert pool.fit().sampled_members == len(pool)


def test_a_full_disk(cli, pooled):
    before = cli("predict", pooled, "today.csv", "--proba")
    cli("train", *QUICK, "-o", "m")
    model = (cli.folder / "m").read_bytes()

    def room(size):
        return limit(resource.RLIMIT_FSIZE, size)

    for size in (1000, pooled.stat().st_size):
        cli(
            "pool",
            "add",
            pooled,
            "history.csv",
            "--target",
            "label",
            "--by",
            "shade",
            code=1,
            preexec_fn=room(size),
        )
        assert cli("predict", pooled, "today.csv", "--proba") == before
    cli("train", *QUICK, "--seed", 1, "-o", "m", code=1, preexec_fn=room(1000))
    assert (cli.folder / "m").read_bytes() == model
    assert not list(cli.folder.glob("*.part"))


def test_eight_writers_and_a_reader(cli, history, today):
    def write(writer):
        for i in range(4):
            Cli(cli.folder)("pool", "add", "p", *QUICK, "--name", f"{writer}-{i}")

    pool, sizes = pw.Pool(cli.folder / "p"), [0]
    with ThreadPoolExecutor(8) as workers:
        writers = [workers.submit(write, writer) for writer in range(8)]
        while not all(writer.done() for writer in writers):
            sizes.append(len(pool) and len(pool.rank(today).names))
    assert [writer.result() for writer in writers] == [None] * 8
    assert len(pool) == 32
    assert sizes == sorted(sizes)


@pytest.mark.parametrize("command", ["rank", "predict"])
def test_a_read_only_pool_in_a_read_only_folder(cli, pooled, command):
    before = pooled.read_bytes()
    with open_folder() as folder:
        for path in (pooled, cli.folder / "today.csv"):
            os.chmod(shutil.copy(path, folder), 0o444)
        folder.chmod(0o555)
        out = run_unprivileged(folder, command, pooled.name, "today.csv").stdout
        assert (folder / pooled.name).read_bytes() == before
    assert out == cli(command, pooled, "today.csv")


def test_a_reader_who_cannot_undo_a_killed_change_is_told_the_remedy(cli, pooled):
    killed_writer = """
import os, sqlite3
database = sqlite3.connect("sites.pool")
database.execute("PRAGMA cache_size = 1")
database.execute("UPDATE blobs SET bytes = zeroblob(300000)")
os._exit(0)
"""
    run_python(killed_writer, cwd=cli.folder)
    with open_folder() as folder:
        for path in cli.folder.glob("sites.pool*"):
            os.chmod(shutil.copy(path, folder), 0o444)
        folder.chmod(0o555)
        message = run_unprivileged(folder, "pool", "list", pooled.name).stderr
    assert "run `poolwise pool list sites.pool`" in message
    assert len(cli.json("pool", "list", pooled)["models"]) == 3


def test_every_kind_of_use_at_once_while_processes_are_killed(tmp_path):
    seconds = os.environ.get("POOLWISE_STRESS_SECONDS", "10")
    words = [sys.executable, Path(__file__).with_name("stress.py"), tmp_path, seconds]
    counts = json.loads(subprocess.check_output(words))
    print(counts)
    assert all(counts[kind] > 5 for kind in ("done", "killed", "load", "rank", "predict"))


IS_LOCKED = """
import sqlite3, sys
try:
    sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
except sqlite3.OperationalError:
    print("locked")
"""


@pytest.mark.parametrize(
    "use",
    [
        pw.load,
        pw.inspect,
        pw.read_table,
        lambda path: pw.Stream(checkpoint=path),
        lambda path: pw.Stream().save(path),
        lambda path: pw.Pool().info().to_html(path),
    ],
)
def test_no_call_drops_a_lock_that_the_process_holds(pooled, use):
    with closing(sqlite3.connect(pooled)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with suppress(ValueError, OSError):
            use(pooled)
        assert run_python(IS_LOCKED, pooled) == "locked\n"


def test_a_fork_in_the_middle_of_a_change_leaves_the_child_a_usable_pool(tmp_path):
    script = """
import os, signal, threading, numpy as np, poolwise as pw
x, pool, stop = np.random.default_rng(0).normal(size=(100, 300)), pw.Pool("p", n_jobs=1), []
def write():
    while not stop:
        pool.add("parent", x, replace=True)
thread = threading.Thread(target=write)
thread.start()
codes = set()
for i in range(20):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        pool.add(f"child{i}", x)
        os._exit(0)
    codes.add(os.waitpid(child, 0)[1])
    if codes != {0}:
        break
stop.append(True)
thread.join()
print(codes, len(pool))
"""
    assert run_python(script, cwd=tmp_path) == "{0} 21\n"


def test_no_trace_of_a_removed_member_survives_the_pages_being_rearranged():
    """Plain secure_delete leaves the cells of a few members in ten thousand."""
    with tempfile.TemporaryDirectory(
        dir="/dev/shm" if os.path.isdir("/dev/shm") else None
    ) as quick:
        for pool in (pw.Pool(Path(quick, "p")), pw.Pool()):
            rng, held = random.Random(0), []
            for number in range(12_000):
                cells = [[f"cell<{number}>{i}"] for i in range(rng.randrange(1, 8))]
                held.append(f"{rng.random():.3f}<{number}>")
                pool.add(held[-1], cells)
                if rng.random() < 0.3:
                    pool.remove(held.pop(rng.randrange(len(held))))
            pool.remove([held.pop(rng.randrange(len(held))) for _ in range(len(held) // 2)])
            content = Path(pool.path).read_bytes() if pool.path else pickle.dumps(pool)
            found = set(map(int, re.findall(rb"cell<(\d+)>", content)))
            assert (
                found
                == {int(name[6:-1]) for name in held}
                == {int(name[6:-1]) for name in pool.names}
            )
