"""One table, saved in many ways, gives one model and one set of predictions."""

import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import poolwise as pw

ROWS = 300
WORDS = ["late", "broken", "fine", "thanks", "refund", "größe", "доставка", "parcel", "again"]


def orders(seed):
    rng = np.random.default_rng(seed)
    minutes = pd.to_timedelta(rng.integers(10**6, size=ROWS), unit="min")
    frame = pd.DataFrame(
        {
            "price": rng.integers(-(10**5), 10**6, ROWS) / 100,
            "weight": rng.integers(1, 900, ROWS),
            "opened": pd.Timestamp("2022-01-01") + minutes,
            "wait": pd.to_timedelta(rng.integers(10**5, size=ROWS), unit="s"),
            "paid": rng.random(ROWS) < 0.5,
            "shop": [f"s{k}" if k else None for k in rng.integers(25, size=ROWS)],
            "note": [" ".join(rng.choice(WORDS, 7)) for _ in range(ROWS)],
        }
    )
    frame.loc[rng.integers(ROWS, size=9), "price"] = np.nan
    score = frame["note"].str.count("refund") + frame["paid"] + (frame["opened"].dt.weekday > 4)
    return frame, (score + rng.normal(0, 0.5, ROWS) > 1.5).astype(int)


def as_text(frame, rng, decimal):
    """Spell each column in a way drawn at random."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    marks = str.maketrans(",.", ".,") if decimal == "," else {}
    money = pick(("{:.2f}", "-{:.2f}"), ("${:,.2f}", "(${:,.2f})"), ("{:,.2f} €", "-{:,.2f} €"))
    missing, truth = pick("", "?", "NA", "NULL"), pick(("False", "True"), "01", ("FALSE", "TRUE"))
    day = pick("%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d %b %Y %H:%M")
    wait = pick(str, lambda time: f"{time.total_seconds():.0f} s", pd.Timedelta.isoformat)
    spellings = {
        "price": lambda price: money[int(price < 0)].format(abs(price)).translate(marks),
        "weight": pick("{}", "{} kg", "{:04}", "{}" + decimal + "0").format,
        "opened": lambda time: time.strftime(day),
        "wait": wait,
        "paid": lambda paid: truth[int(paid)],
        "shop": pick("{}", " {} ").format,
        "note": str,
    }
    return pd.DataFrame(
        {
            name: [missing if pd.isna(cell) else spell(cell) for cell in frame[name]]
            for name, spell in spellings.items()
        }
    )


def as_csv(frame, labels, rng):
    delimiter = rng.choice(list(",;\t|"))
    cells = as_text(frame, rng, decimal=rng.choice(list(".,")))
    return cells.assign(label=labels).to_csv(
        index=False,
        sep=delimiter,
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item(),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )


def as_arff(frame, labels, rng):
    cells = as_text(frame, rng, ".").assign(label=labels)
    head = "".join(f"@attribute {name} string\n" for name in frame) + "@attribute label {0,1}\n"
    rows = cells.to_csv(index=False, header=False, quotechar="'", quoting=csv.QUOTE_ALL)
    return f"@relation orders\n{head}@data\n{rows}"


@pytest.mark.parametrize("seed", range(4))
def test_every_spelling_gives_one_model(cli, seed):
    frame, labels = orders(seed)
    rng = np.random.default_rng(seed)
    model = pw.Classifier(learners=["logistic", "boosting"]).fit(frame, labels)
    expected = model.predict_proba(frame)
    assert model.score(frame, labels) > 0.75
    types = [column["type"] for column in model.summary_.columns]
    assert types == ["number", "number", "date", "time", "number", "category", "text"]

    zoned = frame.assign(opened=frame["opened"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    texts = as_text(frame, rng, ".")
    for form in [
        zoned,
        frame.convert_dtypes(),
        frame.convert_dtypes(dtype_backend="pyarrow"),
        frame.astype(object),
        pa.Table.from_pandas(zoned),
        pl.from_pandas(frame),
        texts.assign(paid=frame["paid"]).astype({"shop": "category", "opened": "category"}),
        pl.from_pandas(texts),
    ]:
        np.testing.assert_array_equal(model.predict_proba(form), expected)
        again = pw.Classifier(learners=["logistic", "boosting"]).fit(form, labels)
        np.testing.assert_array_equal(again.predict_proba(form), expected)

    model.save(cli.folder / "clean.model")
    for write in [as_csv] * 4 + [as_arff]:
        (cli.folder / "table").write_bytes(write(frame, labels, rng).encode())
        cli("train", "table", "--target", "label", "--learners", "logistic,boosting", "-o", "m")
        np.testing.assert_array_equal(pw.load(cli.folder / "m").predict_proba(frame), expected)
        for name in ("m", "clean.model"):
            printed = pd.read_csv(io.StringIO(cli("predict", name, "table", "--proba")))
            np.testing.assert_allclose(printed.iloc[:, 1:], expected, atol=1e-5)
