"""`--like` against the blind search: where rows are too few, and on real tables.

Run it as `benches/run like`.
"""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from planted import SEEDS, Case, plant, shares
from program import run
from sklearn.metrics import average_precision_score
from thinned import Floats, tables


def first_scores(x: Floats, examples: NDArray[np.intp]) -> list[Floats]:
    """Of `auto`'s first finding, blind and with the examples."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "rows.npy"
        np.save(path, x)
        like = "--like=" + ",".join(str(row + 1) for row in examples)
        results = [run(str(path), *more) for more in ([], [like])]
    return [x @ result[0]["findings"][0]["weights"] for result in results]


def main() -> None:
    print("| Case | Blind | `--like` |\n| --- | --- | --- |")
    found = []
    for seed in SEEDS:
        x, _, levels = plant(Case("", 600, 300, shares(0.1)), np.random.default_rng(seed))
        scores = first_scores(x, np.flatnonzero(levels)[:10])
        found.append([np.corrcoef(y, levels[:, 0])[0, 1] >= 0.9 for y in scores])
    counts = [f"{count} of {len(found)}" for count in np.sum(found, axis=0)]
    print("| `imbalanced`, 600 × 300, ten examples: found |", " | ".join(counts), "|")

    precisions = []
    for table in tables(1):
        examples = np.random.default_rng(1).choice(np.flatnonzero(table.rare), 3, replace=False)
        others = ~np.isin(np.arange(len(table.x)), examples)
        if table.rare[others].any():
            scores = first_scores(table.x, examples)
            precisions.append(
                [average_precision_score(table.rare[others], y[others]) for y in scores]
            )
    means = [f"{mean:.2f}" for mean in np.mean(precisions, axis=0)]
    case = f"{len(precisions)} held-out tables, three examples: average precision on the other rows"
    print(f"| {case} |", " | ".join(means), "|")


if __name__ == "__main__":
    main()
