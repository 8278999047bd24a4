"""The files that the commands write: whole, where the user meant, and no more open than before."""

import os
import shutil
import signal
import subprocess

import pytest
from support import NOBODY, open_folder, run_unprivileged, wait_for

as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as two users")


def mode_of(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize("command", ["predict", "stream"])
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_a_descriptor_is_written_to_and_not_replaced(cli, pooled, command, name):
    (cli.folder / "link").symlink_to("/dev/stdout")
    (cli.folder / "all.csv").write_text("earlier\n")
    with open(cli.folder / "all.csv", "a") as out:
        cli(command, pooled, "today.csv", "-o", name, stdout=out)
    assert (cli.folder / "all.csv").read_text() == "earlier\n" + cli(command, pooled, "today.csv")


def test_links_are_kept(cli, pooled):
    expected = cli("predict", pooled, "today.csv")
    (cli.folder / "dangling").symlink_to("target.csv")
    cli("predict", pooled, "today.csv", "-o", "dangling")
    assert (cli.folder / "dangling").is_symlink()
    assert (cli.folder / "target.csv").read_text() == expected
    (cli.folder / "old.csv").write_text("a longer file" * 1000)
    os.link(cli.folder / "old.csv", cli.folder / "second name")
    cli("predict", pooled, "today.csv", "-o", "old.csv")
    assert (cli.folder / "second name").read_text() == expected


@as_root
def test_the_owner_and_the_mode_are_kept(cli, pooled):
    expected = cli("predict", pooled, "today.csv")
    theirs = cli.folder / "theirs.csv"
    theirs.touch(0o640)
    os.chown(theirs, NOBODY, NOBODY)
    cli("predict", pooled, "today.csv", "-o", theirs)
    assert (theirs.stat().st_uid, theirs.stat().st_gid, mode_of(theirs)) == (NOBODY, NOBODY, 0o640)
    with open_folder() as folder:
        for path in (pooled, cli.folder / "today.csv"):
            shutil.copy(path, folder)
        for mode, text in [(0o644, "old"), (0o666, expected)]:
            (folder / "root.csv").write_text("old")
            (folder / "root.csv").chmod(mode)
            run_unprivileged(folder, "predict", pooled.name, "today.csv", "-o", "root.csv")
            assert (folder / "root.csv").read_text() == text
            assert ((folder / "root.csv").stat().st_uid, mode_of(folder / "root.csv")) == (0, mode)


@pytest.mark.parametrize(
    ("words", "commit"),
    [
        ("predict sites.pool today.csv -o out.csv", "rename"),
        ("pool remove sites.pool site0", "unlink"),
    ],
)
def test_the_folder_is_synced_after_a_commit(cli, pooled, words, commit):
    if shutil.which("strace") is None:
        pytest.skip("strace is not installed")
    calls = "trace=/^(rename|unlink),fsync,fdatasync"
    traced = ["strace", "-fy", "-o", "calls", "-e", calls, cli.program, *words.split()]
    subprocess.run(traced, cwd=cli.folder, check=True)
    after = (cli.folder / "calls").read_text().rsplit(commit, 1)[1]
    assert f"<{cli.folder}>)" in after


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGHUP, signal.SIGTERM])
def test_a_stopped_run_leaves_nothing(cli, pooled, stop):
    before = set(cli.folder.iterdir())
    process = cli.start("predict", pooled, "-", "-o", "out.csv", stdin=subprocess.PIPE)
    process.stdin.write("a,b,c,shade\n" + "1,2,3,dark\n" * 100_000)  # more than a pipe holds
    process.stdin.flush()
    process.send_signal(stop)
    wait_for(lambda: process.poll() is not None)
    assert set(cli.folder.iterdir()) == before


@pytest.mark.parametrize(
    "words",
    [
        "pool export sites.pool site0 -o copy",
        "pool merge copy sites.pool",
        "train history.csv --target label --learners knn -o copy",
        "pool add copy history.csv --name all",
        "stream copy history.csv --target label --learn",
    ],
)
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_rows_are_no_more_open_than_their_source(cli, pooled, words, mode):
    pooled.chmod(mode)
    (cli.folder / "history.csv").chmod(mode)
    cli(*words.split(), umask=0o022)
    assert mode_of(cli.folder / "copy") == mode
