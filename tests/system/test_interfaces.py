"""The command line, Python and an installed C++ program give the same results."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from support import PROGRAM, ROOT

import poolwise as pw

pytestmark = pytest.mark.filterwarnings("ignore::poolwise.Notice")


def run(*words, **options):
    return subprocess.check_output(list(map(str, words)), text=True, **options)


def test_one_model(cli, history):
    cli("train", "history.csv", "--target", "label", "-o", "m")
    printed = pd.read_csv(io.StringIO(cli("predict", "m", "history.csv", "--proba")))
    trained = pw.Classifier().fit(history.drop(columns="label"), history["label"])
    trained.save(cli.folder / "from-python")
    assert cli("predict", "m", "history.csv", "--proba") == cli(
        "predict", "from-python", "history.csv", "--proba"
    )
    np.testing.assert_array_equal(
        pw.load(cli.folder / "m").predict_proba(history), trained.predict_proba(history)
    )
    np.testing.assert_allclose(printed.filter(like="p_"), trained.predict_proba(history), rtol=2e-7)


def test_one_pool(cli, pooled, history, today, tmp_path):
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "prefix")
    run(
        "cmake",
        "-S",
        ROOT / "examples" / "cpp",
        "-B",
        tmp_path / "example",
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}",
    )
    run("cmake", "--build", tmp_path / "example")
    native = run(
        tmp_path / "example" / "main_job",
        "cpp.pool",
        "history.csv",
        "label",
        "site",
        "today.csv",
        cwd=tmp_path,
    )
    pw.Pool(tmp_path / "python.pool").add_by(
        history["site"], history.drop(columns=["site", "label"]), history["label"]
    )
    pools = [pooled, tmp_path / "cpp.pool", tmp_path / "python.pool"]
    assert len({cli("predict", pool, "today.csv", "--proba") for pool in pools}) == 1
    assert len({pw.load(pool).predict_proba(today).tobytes() for pool in pools}) == 1
    assert (
        native.split()
        == cli("predict", pooled, "today.csv").split()[1:]
        == list(pw.load(pooled).predict(today))
    )


def test_the_demo():
    assert 'Model "apr" fits' in run(ROOT / "examples" / "demo.sh")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch):
    """Each page's blocks run in order, beside the demo's two simulated files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=":")
    for name, months, labels in [
        ("history.csv", "jun may apr mar feb jan", 1),
        ("today.csv", "apr", 0),
    ]:
        options = [f"months={months}", "rows=60", f"seed={labels}", f"labels={labels}"]
        (tmp_path / name).write_text(
            run(
                "awk",
                *(f"-v{option}" for option in options),
                "-f",
                ROOT / "examples" / "simulate.awk",
            )
        )
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            exec(code, names)
        elif language == "sh" and code.startswith("poolwise"):
            run("sh", "-e", "-c", code)
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
