import numpy as np
import pandas as pd
import pytest


def test_a_page_quotes_no_cell(cli):
    rows = pd.DataFrame({"patient": [f"Name_{i}" for i in range(50)], "pay": 7391 + np.arange(50)})
    rows.to_csv(cli.folder / "in.csv", index=False)
    assert "Name_0" in cli("inspect", "in.csv", "--report", "page.html")
    page = (cli.folder / "page.html").read_text()
    assert "patient" in page
    assert "Name_" not in page
    assert "7391" not in page


@pytest.mark.parametrize("order", [("a.csv", "b.csv"), ("b.csv", "a.csv")])
@pytest.mark.parametrize(("usual", "share"), [(0, 0.45), (0, 1), ("yes", 0.45), ("yes", 1)])
def test_missing_cells_are_a_difference(cli, order, usual, share):
    rng = np.random.default_rng(0)
    for name, missing in [("a.csv", 0), ("b.csv", share)]:
        rows = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("wxyz"))
        refund = pd.Series([usual] * 300).mask(rng.random(300) < missing)
        rows.assign(refund=refund).to_csv(cli.folder / name, index=False)
    assert cli.json("mmd", *order, "--test")["p_value"] <= 0.01
    assert cli.json("mmd", "b.csv", "b.csv", "--test")["p_value"] == 1
