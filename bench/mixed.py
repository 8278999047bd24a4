"""Business tables, free text and sparse input, beside AutoGluon, CatBoost and scikit-learn."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

import datasets
import poolwise as pw
import table_peers
from harness import best_time, command, duration, main, table, versus

WITH_TEXT = ["app_reviews", "bird_strikes", "sms_spam"]
WITHOUT_TEXT = ["adult", "building_complaints", "credit_g", "hotel_bookings", "resumes", "titanic"]
PEERS = ["AutoGluon", "CatBoost"]


def _ours(split: datasets.Split) -> tuple[Any, float]:
    start = time.process_time()
    model = pw.Classifier(n_jobs=1, progress=False).fit(split.x_train, split.y_train)
    return model.predict_proba(split.x_test), time.process_time() - start


def accuracy(data: Path) -> None:
    """Log loss and CPU seconds on business tables, over five splits, with no options."""

    def rows(names: list[str]) -> Iterator[list[Any]]:
        means = []
        for name in names:
            runs = []
            for split in datasets.business_splits(data, name):
                answers = [_ours(split), *(table_peers.run(peer, split) for peer in PEERS)]
                runs.append([(datasets.score(split, one)[1], seconds) for one, seconds in answers])
            losses, seconds = np.array(runs).T
            error = np.std(losses[0] - losses[1], ddof=1) / np.sqrt(len(runs)) / losses[1].mean()
            means.append((losses.mean(axis=1), seconds.mean(axis=1)))
            share = f"{losses[0].mean() / losses[1].mean():.3f} ± {error:.3f}"
            yield [name, *(f"{x:.3f}" for x in means[-1][0]), share, *map(duration, means[-1][1])]
        losses = np.exp(np.log([loss for loss, _ in means]).mean(axis=0))
        totals = map(duration, np.sum([seconds for _, seconds in means], axis=0))
        share = f"{losses[0] / losses[1]:.3f}"
        yield ["geometric mean, and total", *(f"{x:.3f}" for x in losses), share, *totals]

    tools = ["poolwise", *PEERS]
    for names in (WITH_TEXT, WITHOUT_TEXT):
        table(["table", *tools, "share of AutoGluon's", *(f"{t} CPU" for t in tools)], rows(names))


def chance(data: Path) -> None:
    """What `evaluate` reports when the labels are shuffled, on at most 5,000 rows."""

    def row(name: str) -> list[Any]:
        frame = datasets.read(data, name)
        frame = frame.sample(min(len(frame), 5000), random_state=0)
        labels = np.random.default_rng(0).permutation(frame["label"])
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        result = pw.evaluate(datasets.features(frame), labels, pw.Classifier(progress=False))
        entropy = float(-shares @ np.log(shares))
        majority = float(shares.max())
        return [name, result.accuracy, majority, result.balanced_accuracy, result.log_loss, entropy]

    header = ["table", "accuracy", "largest class", "balanced accuracy", "log loss", "entropy"]
    table(header, map(row, sorted(WITH_TEXT + WITHOUT_TEXT)))


def text_speed(data: Path) -> None:
    """Text on one thread: a whole model of the fast preset, beside TfidfVectorizer alone."""
    vectorizers = {
        "words": TfidfVectorizer,
        "words, pairs and pieces": lambda: make_union(
            TfidfVectorizer(ngram_range=(1, 2), min_df=2),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=2),
        ),
    }

    def rows() -> Iterator[list[Any]]:
        for name in ("app_reviews", "sms_spam"):
            frame = datasets.read(data, name)
            x, y = datasets.features(frame), frame["label"]
            model, texts = pw.Classifier(preset="fast", n_jobs=1, progress=False), x.iloc[:, 0]
            fit, predict = best_time(model.fit, x, y), best_time(model.predict_proba, x)
            for terms, make in vectorizers.items():
                peer = make()
                fitting = versus(fit, best_time(peer.fit_transform, texts))
                yield [name, terms, *fitting, *versus(predict, best_time(peer.transform, texts))]

    header = ["table", "the vectorizer's terms", "fit", "fit_transform", "", "predict", "transform"]
    table([*header, ""], rows())


def _write_tickets(path: Path, rows: int) -> None:
    """Generate texts of 20 words from 50,000, beside a category of 100,000 levels and a number."""
    rng = np.random.default_rng(0)
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (50_000, 9))
    words = np.array(["".join(word[: rng.integers(3, 10)]) for word in letters], object)
    picks = (len(words) ** rng.random((rows, 20))).astype(int) - 1  # This is Zipf's law.
    customers, amounts = rng.integers(100_000, size=rows), rng.normal(size=rows)
    scores = rng.normal(size=len(words))[picks].sum(axis=1) / 3 + amounts
    scores += rng.normal(size=100_000)[customers] + rng.logistic(size=rows)
    columns = {
        "text": list(map(" ".join, words[picks])),
        "customer": np.char.add("c", customers.astype(str)),
        "amount": amounts.round(3),
        "label": scores > np.median(scores),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def _write_sparse(path: Path, rows: int) -> None:
    """Generate rows with about 100 of 1,000,000 columns filled, as LIBSVM text."""
    rng, columns = np.random.default_rng(0), 1_000_000
    picks = (columns ** rng.random(rows * 120)).astype(np.int32) - 1
    starts = np.arange(0, len(picks) + 1, 120, np.int32)
    x = sparse.csr_matrix((np.ones(len(picks)), picks, starts), (rows, columns))
    x.sum_duplicates()
    scores = x @ rng.normal(size=columns)
    dump_svmlight_file(x, scores > np.median(scores), str(path), zero_based=False)


def scale(_: Path) -> None:
    """Training from the command line on generated tables, with no options."""
    jobs = [
        ("text, a category of 100,000 levels, a number", _write_tickets, (100_000, 1_000_000)),
        ("sparse, 1,000,000 columns", _write_sparse, (10_000, 100_000)),
    ]

    def rows() -> Iterator[list[Any]]:
        with tempfile.TemporaryDirectory() as folder:
            path, model = Path(folder, "table"), Path(folder, "model")
            for name, write, sizes in jobs:
                for size in sizes:
                    write(path, size)
                    fit, peak = command("train", path, "--target", "label", "-o", model)
                    predict = command("predict", model, path)[0]
                    sizes_in_mb = (round(one.stat().st_size / 1e6) for one in (path, model))
                    yield [name, size, duration(fit), round(peak), duration(predict), *sizes_in_mb]

    table(["table", "rows", "train", "peak MB", "predict", "file MB", "model MB"], rows())


if __name__ == "__main__":
    main(accuracy, chance, text_speed, scale)
