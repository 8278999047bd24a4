"""No acknowledged model is ever lost, and the pool always opens."""

import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import PROGRAM, Cli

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


def test_kills_at_random_moments(cli, history, today):
    rng, acknowledged, killed = random.Random(0), set(), 0
    delay = 0.02
    while killed < 200:
        name = f"member{killed}-{len(acknowledged)}"
        process = cli.start("pool", "add", "p", *QUICK, "--name", name)
        time.sleep(delay * rng.uniform(0.6, 1.2))
        process.kill()
        process.communicate()
        assert process.returncode in (0, -signal.SIGKILL)
        # The moment follows the end of the add, where the writing is.
        delay *= 0.9 if process.returncode == 0 else 1.03
        killed += process.returncode != 0
        acknowledged |= {name} if process.returncode == 0 else set()
        assert acknowledged <= set(pw.Pool(cli.folder / "p").names)
    pool = pw.Pool(cli.folder / "p")
    assert acknowledged
    assert all(pool.export(name).classes_.size == 3 for name in pool.names)
    assert len(pool.rank(today).names) == len(pool)


def test_a_full_disk(cli, pooled):
    before = cli("predict", pooled, "today.csv", "--proba")
    cli("train", *QUICK, "-o", "m")
    model = (cli.folder / "m").read_bytes()

    def room(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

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
    # Root ignores permissions, so it runs the program as nobody, in a folder that nobody can reach.
    user = 65534 if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        for path in (PROGRAM, pooled, cli.folder / "today.csv"):
            os.chmod(shutil.copy(path, folder), 0o555)
        os.chmod(folder, 0o555)
        out = subprocess.check_output(
            ["./poolwise", command, pooled.name, "today.csv"], cwd=folder, user=user, text=True
        )
        assert Path(folder, pooled.name).read_bytes() == before
    assert out == cli(command, pooled, "today.csv")
