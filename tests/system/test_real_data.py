"""The real sets, which are not in the repository."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

import poolwise as pw


@pytest.mark.parametrize(
    ("name", "target", "rows", "features", "classes"),
    [
        ("glass.arff", "Type", 214, 9, 6),
        ("labor.arff", "class", 57, 16, 2),
        ("medical-train.arff", "1450", 333, 1449, 2),
        ("heart_scale", "label", 270, 13, 2),
        ("sample_multiclass_classification_data.txt", "1", 150, 4, 3),
        ("ecoli.data", "9", 336, 7, 8),
        ("glass.data", "11", 214, 9, 6),
        ("breast-cancer-wisconsin.data", "11", 699, 9, 2),
        ("winequality-red.csv", "quality", 1599, 11, 6),
        ("winequality-red-decimal-comma.csv", "quality", 1599, 11, 6),
        ("fgl.csv", "type", 214, 9, 6),
        ("iris_df.csv", "species_name", 150, 4, 3),
    ],
)
def test_files_as_they_were_shipped(cli, data, name, target, rows, features, classes):
    path = data / "raw" / name
    other_labels = ["--ignore", ",".join(map(str, range(1451, 1495)))] if "medical" in name else []
    model = cli.json("train", path, "--target", target, *other_labels, "-o", "m")
    assert (model["rows"], len(model["columns"]), len(model["classes"])) == (
        rows,
        features,
        classes,
    )
    assert len(cli("predict", "m", path).splitlines()) == rows + 1


def test_each_gas_drift_domain_finds_its_own_model(cli, data):
    frame = pd.read_csv(data / "shift" / "gas_drift.csv.gz")
    train = frame.sample(frac=0.7, random_state=5)
    train.to_csv(cli.folder / "history.csv", index=False)
    cli("pool", "add", "p", "history.csv", "--target", "label", "--by", "domain")
    right = []
    for domain, rows in frame.drop(train.index).groupby("domain"):
        rows.drop(columns=["domain", "label"]).to_csv(cli.folder / "batch.csv", index=False)
        assert cli.json("rank", "p", "batch.csv")["ranking"][0]["name"] == domain
        right.extend(np.array(cli("predict", "p", "batch.csv").split()[1:], int) == rows["label"])
    assert np.mean(right) >= 0.98


@pytest.mark.parametrize("name", ["gas_drift", "handwritten_qg", "office_caltech_surf", "elec2"])
@pytest.mark.parametrize("standardize", [False, True])
def test_precision(data, name, standardize):
    x = pd.read_csv(data / "shift" / f"{name}.csv.gz").select_dtypes("number").to_numpy(float)
    x = (x - x.mean(axis=0)) / x.std(axis=0) if standardize else x
    rng = np.random.default_rng(0)
    for repeated in [False] * 2 + [True] * 10:
        a = x[rng.integers(len(x) - 100) :][:100]
        b = np.repeat(a[:1], 50, axis=0) if repeated else rng.permutation(x)[:200]
        distances = pdist(np.r_[a, b], "sqeuclidean")
        median = np.median(distances[distances > 0])
        means = [
            np.mean([np.exp(-g * cdist(p, q, "sqeuclidean") / median) for g in (1, 4, 16)])
            for p, q in [(a, a), (a, b), (b, b)]
        ]
        assert pw.mmd2(a, b, scale="none") == pytest.approx(np.dot(means, [1, -2, 1]), abs=1e-6)
