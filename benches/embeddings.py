"""The `embeddings` preset on texts with known rare kinds.

Run it as `benches/run embeddings FOLDER`. FOLDER/files holds texts.parquet and texts-truth.csv.
fortunes.py says what else it needs.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import fortunes
import numpy as np
import pandas as pd
from labelled_run import SUBSAMPLE_SEEDS, SUBSAMPLE_SHARE, search
from program import line

PRESET = "--preset=embeddings"
SEEDS = range(1, 4)


def tickets(files: Path, path: Path) -> None:
    truth = pd.read_csv(files / "texts-truth.csv")["truth"]
    run = search(files / "texts.parquet", PRESET)
    parts = []
    for seed in SUBSAMPLE_SEEDS:
        part = pd.read_parquet(files / "texts.parquet").sample(
            frac=SUBSAMPLE_SHARE, random_state=seed
        )
        part.to_parquet(path, index=False)
        parts.append((part.index, search(path, PRESET)))
    line(
        "texts.parquet", "Rows", "F1 (finding)", "F1 in subsamples", "Its first words", header=True
    )
    for kind in ["german", "template", "restaurant"]:
        finding = run.result["methods"][0]["findings"][run.best(truth == kind)[1] - 1]
        words = [own["word"] for own in finding["explanation"]["description"]["words"][:4]]
        in_parts = np.mean([part.best(truth[rows] == kind)[0] for rows, part in parts])
        line(
            kind,
            str((truth == kind).sum()),
            run.in_words(truth == kind),
            f"{in_parts:.2f}",
            ", ".join(words),
        )


def cookies(title: str, half: int, path: Path) -> None:
    f1 = defaultdict(list)
    for table in fortunes.tables(half, SEEDS):
        table[["text", "embedding"]].to_parquet(path)
        run = search(path, PRESET)
        for source in set(table.source) - set(fortunes.COMMON):
            f1[source].append(run.best(table.source == source)[0])
    line(title, *fortunes.RARE[half], "Mean", header=True)
    means = [np.mean(f1[source]) for source in fortunes.RARE[half]]
    line("F1", *(f"{own:.2f}" for own in [*means, np.mean(means)]))


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        tickets(Path(sys.argv[1]) / "files", Path(scratch) / "tickets.parquet")
        for half, title in enumerate(["Design", "Held out"]):
            cookies(title, half, Path(scratch) / "cookies.parquet")


if __name__ == "__main__":
    main()
