import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "bin" / "poolwise"


class Cli:
    """Runs the native program in a test's own folder."""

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


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def data():
    folder = ROOT / os.environ.get("POOLWISE_DATA", "../shared/data")
    if not folder.is_dir():
        pytest.skip("the real data sets are absent; set POOLWISE_DATA")
    return folder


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


@pytest.fixture
def history(tmp_path):
    frame = simulate([0, 1, 2], 120, seed=0)
    frame.to_csv(tmp_path / "history.csv", index=False)
    return frame


@pytest.fixture
def today(tmp_path):
    frame = simulate([1], 60, seed=1)
    frame.drop(columns=["site", "label"]).to_csv(tmp_path / "today.csv", index=False)
    return frame


@pytest.fixture
def pooled(cli, history, today):
    cli("pool", "add", "sites.pool", "history.csv", "--target", "label", "--by", "site")
    return cli.folder / "sites.pool"
