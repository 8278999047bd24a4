"""Add sentence embeddings to a table of texts, and use it in a model and in a pool.

    pip install sentence-transformers pandas
    python examples/embeddings.py reviews.csv --text review --target label

The embeddings are one more column, with an array in each cell. The first run downloads the model.
"""

import argparse

import pandas as pd
from sentence_transformers import SentenceTransformer

import poolwise as pw


def main() -> None:
    """Score the table with and without its embeddings, then rank a pool by them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--text", required=True, help="the column of texts")
    parser.add_argument("--target", required=True, help="the column of labels")
    parser.add_argument("--rows", type=int, default=4000, help="the most rows to use")
    arguments = parser.parse_args()

    table = pd.read_csv(arguments.table)
    table = table.sample(min(len(table), arguments.rows), random_state=0).sort_index()
    labels = table.pop(arguments.target)
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    vectors = encoder.encode(table[arguments.text].fillna("").tolist())
    embedded = table.assign(embedding=list(vectors))

    for name, rows in [("without embeddings", table), ("with embeddings", embedded)]:
        print(f"log loss {name}: {pw.evaluate(rows, labels).log_loss:.3f}")

    # The first and the second half of the file stand in for two domains.
    halves = pd.Series("first", table.index).where(
        table.index < table.index[len(table) // 2], "second"
    )
    batch = embedded[halves == "second"].sample(frac=0.2, random_state=0)
    history = table.index.difference(batch.index)
    pool = pw.Pool()
    pool.add_by(halves[history], embedded.loc[history], labels[history])
    print("for rows of the second half, the pool ranks its members", pool.rank(batch).names)


if __name__ == "__main__":
    main()
