"""Draw the plots of docs/benchmarks.md from that page's own tables."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

DOCS = Path(__file__).resolve().parent.parent / "docs"
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#9aa5b1"


def tables(*columns: str) -> list[pd.DataFrame]:
    """Return the page's tables that have these columns."""
    found = []
    for text in re.findall(r"(?:^\|.*\n)+", (DOCS / "benchmarks.md").read_text(), re.M):
        header, _, *rows = (line[2:-2].replace("*", "").split(" | ") for line in text.splitlines())
        if set(columns) <= set(header):
            found.append(pd.DataFrame(rows, columns=header))
    return found


def save(name: str) -> None:
    plt.gca().spines[["top", "right"]].set_visible(False)
    plt.savefig(DOCS / name, dpi=110, bbox_inches="tight")


def sweep() -> None:
    lines = pd.concat(tables("job", "input", "ratio"), ignore_index=True)[::-1]
    ratios = lines["ratio"].str.rstrip("x").astype(float)
    _, axes = plt.subplots(figsize=(6, 0.21 * len(lines)))
    colors = [BLUE if ratio >= 2 else GREY if ratio >= 1 else ORANGE for ratio in ratios]
    bars = axes.barh(range(len(lines)), ratios - 1, left=1, color=colors)
    axes.bar_label(bars, lines["ratio"], padding=2, fontsize=7)
    axes.set_yticks(range(len(lines)), lines["job"] + ": " + lines["input"], fontsize=7)
    axes.set(xscale="log", xlabel="times the peer's speed, from Python", ylim=(-1, len(lines)))
    axes.set_xlim(ratios.min() / 2, ratios.max() * 3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="black", linewidth=0.6, linestyle=":")
    save("sweep.png")


def backtests() -> None:
    accuracies = tables("strategy")[0].set_index("strategy").astype(float)
    chosen = accuracies.loc[["blend", "everything", "best", "uniform"]]
    axes = chosen.T.plot.bar(
        rot=0, width=0.8, figsize=(8, 3), color=[BLUE, ORANGE, "#52606d", GREY]
    )
    for bars in axes.containers:
        axes.bar_label(bars, fontsize=7)
    axes.set_ylabel("% right")
    axes.legend(ncols=4, frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))
    save("backtests.png")


if __name__ == "__main__":
    sweep()
    backtests()
