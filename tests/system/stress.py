"""Processes and threads use one pool in every way at once, and some of them are killed.

Run it as ``python tests/system/stress.py FOLDER SECONDS [SEED]``. Each thread changes only members
of its own, and logs each change before it starts and once it is acknowledged. So the logs tell what
the pool must hold at the end.
"""

import json
import os
import random
import sqlite3
import sys
import threading
import time
import traceback
import warnings
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

import poolwise as pw

PROCESSES, THREADS, NAMES_EACH = 8, 3, 6
RECIPE = pw.Classifier("ovo", learners=["lda"], folds=2)
BATCH = np.random.default_rng(0).normal(size=(40, 8))


def add(pool, name, rows, rng):
    """The number of rows tells one version of a member from another."""
    x = np.random.default_rng(rng.getrandbits(32)).normal(rng.uniform(-1, 1), size=(rows, 8))
    pool.add(name, x, np.arange(rows) % 2, model=RECIPE, replace=True)


def change(pool, name, held, rng, log):
    rows = 0 if held[name] and rng.random() < 0.4 else rng.randrange(20, 200)
    os.write(log, f"start {name} {rows}\n".encode())
    add(pool, name, rows, rng) if rows else pool.remove(name)
    os.write(log, f"done {name} {rows}\n".encode())
    held[name] = rows


def misuse(path):
    """Give the pool to what expects a table, which must not open it either."""
    with suppress(pw.DataError):
        pw.read_table(path)


def work(path, thread, seed, log, shared):
    rng = random.Random(f"{seed} {thread}")
    pool = shared if rng.random() < 0.5 else pw.Pool(path, n_jobs=1)
    names = [f"{thread}-{i}" for i in range(NAMES_EACH)]
    held = Counter({one["name"]: one["rows"] for one in pool.info().models})
    readers = {
        "load": lambda: pw.load(path, n_jobs=1).export("base"),
        "inspect": lambda: pw.inspect(path),
        "misuse": lambda: misuse(path),
        "rank": lambda: repr(pool.rank(BATCH, top=rng.choice([None, 3]))),
        "predict": lambda: pool.predict_proba(BATCH),
    }
    while True:
        if rng.random() < 0.5:
            change(pool, rng.choice(names), held, rng, log)
        else:
            kind = rng.choice(list(readers))
            readers[kind]()
            os.write(log, f"read {kind} 0\n".encode())


def serve(folder, number, seed):
    warnings.simplefilter("ignore", pw.Notice)
    log = os.open(folder / f"{number}.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def fail(failure):
        traceback.print_exception(failure.exc_value)
        os._exit(1)

    threading.excepthook = fail
    shared = pw.Pool(folder / "pool", n_jobs=1)
    for i in range(THREADS):
        arguments = (folder / "pool", f"{number}.{i}", seed, log, shared)
        threading.Thread(target=work, args=arguments).start()


def check(folder):
    """Return how often each thing was done, if the pool holds what the logs say."""
    allowed, counts = {"base": {100}}, Counter()
    for log in folder.glob("*.log"):
        for step, name, rows in map(str.split, log.read_text().splitlines()):
            counts[name if step == "read" else step] += 1
            if step != "read":
                earlier = allowed.get(name, {0}) if step == "start" else set()
                allowed[name] = earlier | {int(rows)}
    pool = pw.Pool(folder / "pool")
    held = Counter({one["name"]: one["rows"] for one in pool.info().models})
    assert held.keys() <= allowed.keys()
    assert not {name: held[name] for name, rows in allowed.items() if held[name] not in rows}
    assert all(pool.export(name).summary_.rows == rows for name, rows in held.items())
    assert len(pool.rank(BATCH).names) == len(held)
    with closing(sqlite3.connect(folder / "pool")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return counts


def predictions(folder):
    return sum(log.read_text().count("read predict") for log in folder.glob("*.log"))


def stress(folder, seconds, seed):
    rng = random.Random(seed)
    add(pw.Pool(folder / "pool"), "base", 100, rng)

    def start(number):
        """A fork is ready at once, and so spends its short life on the pool."""
        own_seed = rng.getrandbits(32)
        if (child := os.fork()) == 0:
            serve(folder, number, own_seed)
            threading.Event().wait()
        return child

    def kill(child):
        os.kill(child, 9)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    children, codes = [start(number) for number in range(PROCESSES)], Counter()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(rng.uniform(0, 0.3))
        number = rng.randrange(PROCESSES)
        codes[kill(children[number])] += 1
        children[number] = start(number)
    # A prediction has to fit the changed pool first, and few processes live long enough for that.
    while predictions(folder) <= 5 and time.monotonic() < deadline + 300:
        time.sleep(0.5)
    codes.update(map(kill, children))
    assert set(codes) == {-9}, f"a call failed: {codes}"
    return check(folder) | Counter(killed=codes[-9])


if __name__ == "__main__":
    print(json.dumps(stress(Path(sys.argv[1]), float(sys.argv[2]), int([*sys.argv, 0][3]))))
