import os
import signal

import pytest
from support import ROOT, Cli, simulate

# A background job ignores Ctrl-C and nohup ignores hang-ups, and their tests would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def data():
    folder = ROOT / os.environ.get("POOLWISE_DATA", "../shared/data")
    if not folder.is_dir():
        pytest.skip("the real data sets are absent; set POOLWISE_DATA")
    return folder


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
