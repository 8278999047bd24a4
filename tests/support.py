"""What the tests of the command line and of the Python package share."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

NOBODY = 65534
ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "bin" / "poolwise"


class Cli:
    """Runs the native program in a test's own folder."""

    program = PROGRAM

    def __init__(self, folder):
        self.folder = folder

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROGRAM, *map(str, words)], cwd=self.folder, **pipes | options)

    def __call__(self, *words, code=0, feed=None, **options):
        process = self.start(*words, stdin=subprocess.PIPE, **options)
        self.out, self.err = process.communicate(feed)
        assert process.returncode == code, self.err
        return self.out

    def json(self, *words):
        return json.loads(self(*words, "--json"))


def simulate(sites, rows_each, seed):
    """Three classes at sites that lie apart. There is a category column and a missing cell."""
    rng = np.random.default_rng(seed)
    site = np.repeat(sites, rows_each)
    label = rng.integers(3, size=len(site))
    x = rng.normal(size=(len(site), 3)) + 5 * np.eye(3)[label]
    frame = pd.DataFrame(x + 6 * site[:, None], columns=["a", "b", "c"]).round(4)
    frame.loc[3, "a"] = np.nan
    return frame.assign(
        shade=rng.choice(["dark", "light"], len(site)),
        site=[f"site{i}" for i in site],
        label=np.array(["ant", "bee", "cow"])[label],
    )


def drifting(sites, rows_each, seed):
    """Three classes along one column, which each site shifts by more than they lie apart."""
    rng = np.random.default_rng(seed)
    site = np.repeat(sites, rows_each)
    label = rng.integers(3, size=len(site))
    offsets, places = np.random.default_rng(0).uniform([2, 0], [6, 20], size=(50, 2)).T
    frame = pd.DataFrame(rng.normal(size=(len(site), 3)), columns=["a", "b", "c"])
    frame["a"] += 5 * label + offsets[site] * (-1) ** site
    frame["c"] += places[site]
    return frame.round(4).assign(site=[f"site{i}" for i in site], label=label)


def limit(kind, size):
    """Return what sets a resource limit in a child process."""
    return lambda: resource.setrlimit(kind, (size, size))


def run_python(code, *arguments, **options):
    """Run a script in a process of its own, which must succeed, and return what it prints."""
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
        **{"timeout": 120} | options,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def open_folder():
    """Give a folder with the program in it that any user can reach, as a test's own is not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        shutil.copy(PROGRAM, folder)
        yield Path(folder)


def run_unprivileged(folder, *words):
    """Root ignores permissions, so it runs the program as nobody."""
    ids = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    return subprocess.run(
        ["./poolwise", *words], cwd=folder, capture_output=True, text=True, check=False, **ids
    )
