"""`outlier_score` and its peers on real tables with single errors, and on clean Gaussian rows.

Run it as `benches/run suspects FOLDER`. The design was settled on the gzipped CSV files of FOLDER,
and is judged on the NPZ files of FOLDER/groups.
"""

import csv
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import classes
import numpy as np
import tables
from mistakes import KINDS, Spoilt
from program import data_folder, line, output, run_parts
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score
from sklearn.neighbors import LocalOutlierFactor
from thinned import Floats

SEEDS = (1, 2)
MOST_ROWS = 4000


def read(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def ours(x: Floats) -> tuple[Floats, dict[int, int]]:
    """Each row's `outlier_score`, and the column that is blamed in each suspect."""
    with tempfile.TemporaryDirectory() as scratch:
        data, out = Path(scratch) / "table.npy", Path(scratch) / "out"
        np.save(data, x)
        output("pursuit", "run", str(data), "--set=findings.count=1", f"--out={out}")
        scores = np.array([float(row["outlier_score"]) for row in read(out / "scores.csv")])
        suspects = read(out / "suspects.csv")
    return scores, {int(row["row"]) - 1: int(row["column"][1:]) - 1 for row in suspects}


def mahalanobis(x: Floats) -> Floats:
    left, sizes, _ = np.linalg.svd(x, full_matrices=False)
    return np.asarray((left[:, sizes > 1e-6 * sizes[0]] ** 2).sum(axis=1))


def figures(spoilt: Spoilt, seed: int) -> list[float]:
    """Four average precisions; then the numbers of errors, of flagged ones and of right blames."""
    (scores, blamed), x = ours(spoilt.x), tables.standardised(spoilt.x)
    peers = [
        -IsolationForest(random_state=seed).fit(x).score_samples(x),
        -LocalOutlierFactor().fit(x).negative_outlier_factor_,
        mahalanobis(x),
    ]
    is_error = np.isin(np.arange(len(x)), spoilt.rows)
    precisions = [float(average_precision_score(is_error, own)) for own in (scores, *peers)]
    found = np.array([blamed.get(row, -1) for row in spoilt.rows])
    right = np.nan if spoilt.columns is None else (found == spoilt.columns).sum()
    return [*precisions, len(found), (found >= 0).sum(), right]


def compare(title: str, clean: Iterable[Floats]) -> None:
    peers = ("Isolation Forest", "LOF", "Mahalanobis")
    line(title, "`outlier_score`", *peers, "Flagged", "Right column", header=True)
    samples = [np.random.default_rng(0).permutation(x)[:MOST_ROWS] for x in clean]
    means = []
    for name, spoil in KINDS.items():
        rows = np.array(
            [
                figures(spoil(x, np.random.default_rng(seed)), seed)
                for x in samples
                for seed in SEEDS
            ]
        )
        means.append(rows[:, :4].mean(axis=0))
        errors, flagged, right = rows[:, 4:].sum(axis=0)
        blame = "" if np.isnan(right) else f"{right / flagged:.0%}"
        line(name, *(f"{mean:.2f}" for mean in means[-1]), f"{flagged / errors:.0%}", blame)
    line("**Mean**", *(f"{mean:.2f}" for mean in np.mean(means, axis=0)), "", "")


def gaussian() -> None:
    line("Gaussian rows", "Flagged", header=True)
    for shape in [(100, 5), (2000, 2), (2000, 20), (2000, 100), (300, 1000)]:
        counts = [len(ours(np.random.default_rng(seed).normal(size=shape))[1]) for seed in range(5)]
        line(f"{shape[0]:,} × {shape[1]:,}", f"{np.mean(counts) / shape[0]:.2%}")


def main() -> None:
    warnings.filterwarnings("ignore", "Duplicate values")
    folder = data_folder(__doc__)
    parts = {
        "design": lambda: compare("Design", (table.x for table in tables.in_folder(folder))),
        "held-out": lambda: compare(
            "Held out", (own.x for own in classes.in_folder(folder / "groups"))
        ),
        "gaussian": gaussian,
    }
    run_parts(parts)


if __name__ == "__main__":
    main()
