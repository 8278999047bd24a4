"""Each report in a real browser."""

import shutil
import subprocess

import pytest

HOSTILE = '<script>document.title="run"</script><img src=x onerror=alert(1)>'


@pytest.mark.skipif(shutil.which("chromium") is None, reason="Chromium is not installed")
@pytest.mark.parametrize(
    "words",
    [
        "rank p hostile.csv",
        "train hostile.csv --target label -o m",
        "evaluate hostile.csv --target label --compare --learners lda,knn",
        "backtest hostile.csv --target label --by site",
        "stream p hostile.csv",
    ],
)
def test_a_page_has_no_errors_and_keeps_names_as_text(cli, history, words):
    hostile = history.replace({"site1": HOSTILE, "bee": HOSTILE}).rename(columns={"b": HOSTILE})
    hostile.to_csv(cli.folder / "hostile.csv", index=False)
    cli("pool", "add", "p", "hostile.csv", "--target", "label", "--by", "site")
    cli(*words.split(), "--report", "page.html")
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--enable-logging=stderr",
        f"--user-data-dir={cli.folder / 'profile'}",
    ]
    shown = subprocess.run(
        ["chromium", *flags, "--dump-dom", cli.folder / "page.html"],
        capture_output=True,
        text=True,
        check=True,
        timeout=120,
    )
    assert "CONSOLE" not in shown.stderr
    assert "<svg" in shown.stdout
    assert "&lt;script&gt;" in shown.stdout
    assert "<script" not in shown.stdout
    assert "<img" not in shown.stdout
