"""`auto` and its peers on real tables with a known rare class, by average precision.

Run it as `benches/run tables [FOLDER]`. FOLDER holds further tables: gzipped CSV files whose last
column is 1 for the rare class. No method sees that column.
"""

import csv
import json
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from program import output
from sklearn.decomposition import PCA, FastICA
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score
from thinned import Floats, Table, tables

FINDINGS = 10
SEEDS = (1, 2, 3)
COLUMNS = ["`auto`", "PCA", "FastICA", "ICS", "First five", "`outlier_score`", "Isolation Forest"]


def best_precision(table: Table, scores: Floats) -> float:
    """Of the best column. A score counts by its better sign, or by distance from its median."""
    forms = (form for y in scores.T for form in (y, -y, abs(y - np.median(y))))
    return max(float(average_precision_score(table.rare, form)) for form in forms)


def ours(x: Floats, seed: int) -> tuple[Floats, Floats]:
    """The scores of `auto`'s findings, and `outlier_score`."""
    with tempfile.TemporaryDirectory() as scratch:
        data, out = Path(scratch) / "table.npy", Path(scratch) / "out"
        np.save(data, x)
        output("pursuit", "run", str(data), f"--seed={seed}", f"--out={out}")
        findings = json.loads((out / "result.json").read_text())["methods"][0]["findings"]
        with (out / "scores.csv").open() as file:
            outlying = np.array([float(row["outlier_score"]) for row in csv.DictReader(file)])
    return x @ np.array([finding["weights"] for finding in findings]).T, outlying


def standardised(x: Floats) -> Floats:
    x = x[:, x.std(axis=0) > 0]
    return np.asarray((x - x.mean(axis=0)) / x.std(axis=0))


def invariant_coordinates(x: Floats) -> Floats:
    left, sizes, _ = np.linalg.svd(x, full_matrices=False)
    z = left[:, sizes > 1e-6 * sizes[0]]
    _, axes = np.linalg.eigh((z * (z**2).sum(axis=1, keepdims=True)).T @ z)
    return np.asarray(z @ axes[:, ::-1][:, :FINDINGS])


def precisions(table: Table, seed: int) -> list[float]:
    (found, outlying), x = ours(table.x, seed), standardised(table.x)
    count = min(FINDINGS, x.shape[1])
    directions = [
        found,
        PCA(count, random_state=seed).fit_transform(x),
        FastICA(count, random_state=seed).fit_transform(x),
        invariant_coordinates(x),
        found[:, :5],
    ]
    isolation = -IsolationForest(random_state=seed).fit(x).score_samples(x)
    return [best_precision(table, scores) for scores in directions] + [
        float(average_precision_score(table.rare, scores)) for scores in (outlying, isolation)
    ]


def in_folder(folder: Path) -> Iterator[Table]:
    for path in sorted(folder.glob("*.csv.gz")):
        cells = np.loadtxt(path, delimiter=",", skiprows=1)
        yield Table(path.name.removesuffix(".csv.gz"), cells[:, :-1], cells[:, -1] == 1)


def report(title: str, group: Iterable[Table]) -> None:
    def line(name: str, values: Iterable[float]) -> None:
        print(f"| {name} |", " | ".join(f"{value:.3f}" for value in values), "|", flush=True)

    print(f"\n| {title} |", " | ".join(COLUMNS), "|\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    rows = []
    for table in group:
        rows.append(np.mean([precisions(table, seed) for seed in SEEDS], axis=0))
        line(table.name, rows[-1])
    line(f"**Mean of {len(rows)}**", np.mean(rows, axis=0))


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    for folder in sys.argv[1:]:
        report(Path(folder).name, in_folder(Path(folder)))
    report("Design half", tables(0))
    report("Held-out half", tables(1))


if __name__ == "__main__":
    main()
