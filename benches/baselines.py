"""Checks that pca, kmeans and fastica reach scikit-learn's objective on the same files.

Run it as `benches/run baselines`. Both sides' objectives are computed here, from their output.
"""

import statistics
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from program import run
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

Array = NDArray[np.float64]
SEEDS = range(1, 11)
COMPONENTS = 20
GAUSSIAN_LOG_COSH = 0.374567207491438


def scores(file: Path, x: Array, seed: int, method: str, *keys: str) -> Array:
    found = run(
        str(file), f"--seed={seed}", f"--method={method}", "--set=prepare.scale=none", *keys
    )
    parts = found[0].get("clustering", {}).get("scores") or found[0]["findings"]
    return np.column_stack([x @ np.array(part["weights"]) + part["offset"] for part in parts])


def pca(file: Path, x: Array, seed: int) -> float:
    """The variance along five unit axes; higher is better."""
    theirs = PCA(5, svd_solver="full").fit_transform(x)
    return float(scores(file, x, seed, "pca").var(axis=0).sum() / theirs.var(axis=0).sum())


def kmeans(file: Path, x: Array, seed: int) -> float:
    """The inertia of ten clusters after ten restarts; lower is better."""

    def inertia(labels: NDArray[np.intp]) -> float:
        return float(
            sum(x[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))
        )

    ours = scores(file, x, seed, "kmeans", "--set=cure.clusters=10").argmax(axis=1)
    return inertia(ours) / inertia(KMeans(10, n_init=10, random_state=seed).fit_predict(x))


def fastica(file: Path, x: Array, seed: int) -> float:
    """The summed negentropy of twenty components; higher is better."""

    def negentropy(y: Array) -> float:
        contrast = np.log(np.cosh((y - y.mean(axis=0)) / y.std(axis=0))).mean(axis=0)
        return float(((contrast - GAUSSIAN_LOG_COSH) ** 2).sum())

    keys = [f"--set=prepare.rank={COMPONENTS}", f"--set=findings.count={COMPONENTS}"]
    theirs = FastICA(COMPONENTS, random_state=seed).fit_transform(x)
    return negentropy(scores(file, x, seed, "fastica", *keys)) / negentropy(theirs)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    objectives: list[Callable[[Path, Array, int], float]] = [pca, kmeans, fastica]
    print("| Data | `pca`: variance | `kmeans`: inertia | `fastica`: negentropy |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch) / f"{name}.npy" for name in ("digits", "stretched", "balanced")]
        digits = load_digits().data
        np.save(files[0], digits[:, digits.std(axis=0) > 0])
        for file in files[1:]:
            subprocess.run(
                ["pursuit", "generate", "--preset", file.stem, "--out", file], check=True
            )
        for file in files:
            x = np.load(file).astype(float)
            ratios = [[objective(file, x, seed) for seed in SEEDS] for objective in objectives]
            cells = [f"{statistics.mean(r):.4f} ± {statistics.stdev(r):.4f}" for r in ratios]
            print(f"| {file.stem} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
