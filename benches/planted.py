"""`auto` with its default settings: on planted groups, on nothing, and on Fashion-MNIST.

Run it as `benches/run planted [groups] [hard] [nothing] [fashion]`. The rows are made here, and
reach the program as a file with no labels.
"""

import statistics
import sys
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from program import Finding, claims_a_group, members, run, search

Floats = NDArray[np.float64]
SEEDS = range(1, 21)


class Case(NamedTuple):
    name: str
    rows: int
    dims: int
    # For each planted direction, every row's level: 0 for the rest, and else its group's place.
    levels: Callable[[Generator, int], Floats]
    verdicts: tuple[str, ...] = ("cluster",)
    # As `data.noise`; with None, the levels are added to unit Gaussians as they are.
    noise: float | None = 0.0


def shares(*each: float) -> Callable[[Generator, int], Floats]:
    return lambda random, rows: (random.random((rows, len(each))) < each).astype(float)


def signed(random: Generator, rows: int) -> Floats:
    return np.asarray(random.choice([-1.0, 0.0, 1.0], (rows, 1), p=[0.05, 0.9, 0.05]))


def twenty(random: Generator, rows: int) -> Floats:
    return np.asarray(8.0 * (random.permutation(rows) < 20)[:, None])


GROUPS = [
    Case("`imbalanced`", 1000, 300, shares(0.1)),
    Case("`bernoulli-rademacher`", 2400, 300, signed, ("sparse",)),
    Case("Balanced clusters", 2000, 50, shares(0.5)),
    Case("20 rows at 8σ", 100_000, 30, twenty, ("cluster", "outliers"), None),
    Case("`imbalanced`, noise 0.3", 2400, 300, shares(0.1), noise=0.3),
    Case("Groups of 3%, 5% and 10%, noise 0.2", 3000, 100, shares(0.03, 0.05, 0.1), noise=0.2),
]
HARD = [
    Case("`imbalanced`", 750, 300, shares(0.1)),
    Case("`imbalanced`", 600, 300, shares(0.1)),
    Case("`bernoulli-rademacher`", 1800, 300, signed, ("sparse",)),
    Case("`imbalanced`, noise 0.6", 2400, 300, shares(0.1), ("cluster", "tail"), 0.6),
    Case("`imbalanced`, p = 0.25", 2000, 100, shares(0.25)),
]


def plant(case: Case, random: Generator) -> tuple[Floats, Floats, Floats]:
    """The rows, the planted directions as columns, and the levels."""
    levels, x = case.levels(random, case.rows), random.normal(size=(case.rows, case.dims))
    directions, _ = np.linalg.qr(random.normal(size=(case.dims, levels.shape[1])))
    shift = levels
    if case.noise is not None:
        standard = (levels - levels.mean(axis=0)) / levels.std(axis=0)
        shift = np.sqrt(1 - case.noise**2) * standard - (1 - case.noise) * x @ directions
    return x + shift @ directions.T, directions, levels


def precision_and_recall(finding: Finding, x: Floats, group: NDArray[np.bool_]) -> list[float]:
    found = members(finding, x)
    if (found == group).mean() < 0.5 and group.mean() > 0.4:
        found = ~found
    both = (found & group).sum()
    return [both / max(found.sum(), 1), both / group.sum()]


def planted(cases: list[Case]) -> None:
    print("| Case | Shape | Overlap | Found | Right verdict | Precision | Recall | Slowest |")
    print("| --- " * 8 + "|")
    for case in cases:
        overlaps, seconds, right, accuracies = [], [], [], []
        for seed in SEEDS:
            x, directions, levels = plant(case, default_rng(seed))
            findings, taken = search(x)
            seconds.append(taken)
            # As many findings count as there are groups.
            weights = np.array([finding["weights"] for finding in findings[: levels.shape[1]]])
            cosines = abs(weights @ directions) / np.linalg.norm(weights, axis=1, keepdims=True)
            for cosine, level in zip(cosines.T, levels.T, strict=True):
                overlaps.append(cosine.max())
                if cosine.max() >= 0.9:
                    finding = findings[cosine.argmax()]
                    right.append(finding["verdict"] in case.verdicts)
                    accuracies.append(precision_and_recall(finding, x, level != 0))
        precision, recall = np.mean(accuracies or [[np.nan] * 2], axis=0)
        print(
            f"| {case.name} | {case.rows:,} × {case.dims} | {np.mean(overlaps):.3f} "
            f"| {len(right)} of {len(overlaps)} | {sum(right)} | {precision:.3f} | {recall:.3f} "
            f"| {max(seconds):.1f} s |",
            flush=True,
        )


def nothing() -> None:
    def correlated(random: Generator, shape: tuple[int, int]) -> Floats:
        mixing = random.normal(size=(shape[1], shape[1])) / np.arange(1, shape[1] + 1)[:, None]
        return np.asarray(random.normal(size=shape) @ mixing)

    draws: dict[str, Callable[[Generator, tuple[int, int]], Floats]] = {
        "Gaussian": lambda random, shape: random.normal(size=shape),
        "Gaussian, correlated": correlated,
        "Exponential": lambda random, shape: random.exponential(size=shape),
        "Log-normal": lambda random, shape: random.lognormal(size=shape),
        "Student's t, 3 degrees": lambda random, shape: random.standard_t(3, shape),
        "Uniform": lambda random, shape: random.random(shape),
    }
    shapes = [(50, 100), (60, 60), (100, 50), (20, 4), (250, 50), (400, 20), (200, 2), (2000, 20)]
    print("| Columns | Runs | With a finding other than `noise` | Claiming a group |")
    print("| --- " * 4 + "|")
    for name, draw in draws.items():
        runs: Counter[str] = Counter()
        for seed in range(200):
            findings, _ = search(draw(default_rng(seed), shapes[seed % len(shapes)]))
            verdicts = {finding["verdict"] for finding in findings}
            claims = any(map(claims_a_group, findings))
            runs.update(all=1, found=int(bool(verdicts - {"noise"})), group=int(claims))
        print(f"| {name} | {runs['all']} | {runs['found']} | {runs['group']} |", flush=True)


def fashion() -> None:
    print("| Method | Median gain | Best gain |\n| --- | --- | --- |")
    methods = "--method=auto,relu2,fastica,pca"
    runs = [run("--preset=fashion-600", methods, f"--seed={seed}") for seed in range(1, 11)]
    for results in zip(*runs, strict=True):
        gains = [[f["metrics"]["information_gain"] for f in each["findings"]] for each in results]
        summaries = [list(map(statistics.median, gains)), list(map(max, gains))]
        cells = [f"{np.mean(each):.2f} (least {min(each):.2f})" for each in summaries]
        print(f"| `{results[0]['name']}` |", " | ".join(cells), "|")


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "groups": lambda: planted(GROUPS),
        "hard": lambda: planted(HARD),
        "nothing": nothing,
        "fashion": fashion,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
