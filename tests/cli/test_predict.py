import csv
import io
import json
import resource

import numpy as np
import pandas as pd
import pytest
from support import limit, run_python

TWO_GB = limit(resource.RLIMIT_AS, 2_000_000_000)


def cells_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))[1:]


@pytest.mark.parametrize("command", ["predict", "stream"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_kept_cells_are_exactly_as_given(cli, command, quote):
    cells = ["01001", "1152921504607846980", "1.50", "1e3", "NA", "?", "-999", "12%", "+7"] * 6
    lines = (f"{quote}{cell}{quote},{i % 5},{'ab'[i % 2]}\n" for i, cell in enumerate(cells))
    (cli.folder / "in.csv").write_text("code,x,y\n" + "".join(lines))
    cli("pool", "add", "p", "in.csv", "--target", "y", "--name", "all", "--learners", "lda")
    assert cli.json("pool", "list", "p")["columns"][0]["type"] == "number"
    words = [command, "p", "in.csv", "--proba"] + (["--missing", "-999"] if quote else [])
    kept = cells_of(cli(*words, "--keep", "code"))
    assert [row[0] for row in kept] == cells
    assert [row[1:] for row in kept] == cells_of(cli(*words))
    lines = cli(*words, "--keep", "code", "--json").splitlines()
    assert [json.loads(line)["code"] for line in lines] == cells


def test_kept_integers_of_an_array_are_exact(cli):
    rows = np.c_[2**60 + np.arange(40) % 7, np.arange(40) % 2]
    np.save(cli.folder / "in.npy", rows)
    cli("train", "in.npy", "--target", 2, "--learners", "lda", "-o", "m")
    kept = cells_of(cli("predict", "m", "in.npy", "--keep", 1))
    assert [int(row[0]) for row in kept] == rows[:, 0].tolist()


@pytest.mark.parametrize("cell", ["\n=1+1", " =1+1", "\t@SUM(A1)", " \n -2+3", "\uff1d1+1"])
def test_a_formula_behind_white_space_stays_text(cli, pooled, today, cell):
    today.assign(note=cell).to_csv(cli.folder / "in.csv", index=False, quoting=csv.QUOTE_ALL)
    assert cells_of(cli("predict", pooled, "in.csv", "--keep", "note"))[0][0] == "'" + cell


def test_many_classes_fit_in_bounded_memory(cli):
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 20, (200, 3))

    def draw(rows):
        label = np.arange(rows) % 200
        x = centres[label] + rng.normal(size=(rows, 3))
        return pd.DataFrame(x, columns=list("abc")).round(1), label

    x, label = draw(12_000)
    x.assign(d=x.index // 1000, y=label).to_csv(cli.folder / "history.csv", index=False)
    quick = ["--learners", "extra_trees", "--trees", 4, "--keep-rows", 0]
    cli("pool", "add", "p", "history.csv", "--target", "y", "--by", "d", *quick)
    x, label = draw(200_000)
    x.to_csv(cli.folder / "in.csv", index=False)
    cli("predict", "p", "in.csv", "-o", "out.csv", preexec_fn=TWO_GB)
    assert (pd.read_csv(cli.folder / "out.csv")["prediction"] == label).mean() > 0.9
    script = """
import numpy as np, poolwise as pw
pool, rows = pw.load("p"), np.loadtxt("in.csv", delimiter=",", skiprows=1)
print(len(pool.predict(rows)), len(pool.export("0").predict(np.tile(rows, (7, 1)))))
"""
    assert run_python(script, cwd=cli.folder, preexec_fn=TWO_GB).split() == ["200000", "1400000"]


def test_the_widest_table_takes_linear_work(cli):
    """A search of every name for every name takes over ten seconds of processor time."""
    rows = pd.DataFrame(np.random.default_rng(0).integers(4, size=(10, 99_999))).add_prefix("x")
    rows.assign(y=list("ab") * 5).to_csv(cli.folder / "wide.csv", index=False)
    cli("train", "wide.csv", "--target", "y", "--learners", "extra_trees", "--trees", 1, "-o", "m")
    out = cli("predict", "m", "wide.csv", preexec_fn=limit(resource.RLIMIT_CPU, 3))
    assert len(cells_of(out)) == 10


def test_a_sparse_arff_file_past_the_limit_is_refused_before_it_fills_memory(cli):
    attributes = "".join(f"@attribute {name} numeric\n" for name in ["label", *range(99_998)])
    (cli.folder / "in.arff").write_text(f"@relation r\n{attributes}@data\n" + "{0 1}\n" * 25_000)
    cli("train", "in.arff", "--target", "label", "-o", "m", code=1, preexec_fn=TWO_GB)
    assert "over 2000000000 cells" in cli.err


def test_a_small_libsvm_file_of_billions_of_zeros_trains_in_little_memory(cli):
    (cli.folder / "in.svm").write_text("0 1:1 99999:1\n1 2:1 99999:1\n" * 12_500)
    words = ["train", "in.svm", "--target", "label", "--threads", 1, "-o", "m"]
    cli(*words, preexec_fn=limit(resource.RLIMIT_AS, 2**30))
    assert cli("predict", "m", "in.svm").split()[1:3] == ["0", "1"]
