"""`tree` on real tables beside Leiden, on noise, on stretched clusters, and on a million rows.

Run it as `benches/run tree FOLDER [design] [held-out] [noise] [stretched] [files] [scale]`.
FOLDER/groups holds NPZ files with rows `X` and labels `y`, FOLDER/classes the whole data sets, and
FOLDER/files penguins.csv and olive.csv. No method sees a label.
"""

import csv
import math
import resource
import tempfile
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path

import numpy as np
from classes import NO_CLASS, Labelled, held_out, in_folder
from groups import Clusters, components, leiden, mean_f1
from numpy.random import Generator
from program import data_folder, line, output, run, run_parts, timed
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from thinned import Floats

SEEDS = (1, 2, 3)
# The synthetic tables that the method was designed on had seeds below this.
FIRST_FRESH_SEED = 1000
NOISE_SHAPES = list(product((100, 300, 1000, 3000, 10000), (2, 5, 10, 30, 100)))
NOISE_SEEDS = 4
STRETCHED_SEEDS = 5


def applied(path: Path, result: Path) -> Clusters:
    """Each row's leaf, as `pursuit apply` gives it. A row that cannot be scored has -1."""
    scores = output("pursuit", "apply", str(result), str(path)).decode()
    return np.array([int(row["tree_cluster"] or -1) for row in csv.DictReader(scores.splitlines())])


def leaves_of_file(path: Path, *args: str) -> Clusters:
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "result.json"
        run(str(path), "--method=tree", *args, keep=result)
        return applied(path, result)


def leaves(x: Floats, *args: str) -> Clusters:
    with tempfile.TemporaryDirectory() as scratch:
        np.save(Path(scratch) / "rows.npy", x)
        return leaves_of_file(Path(scratch) / "rows.npy", *args)


def quality(table: Labelled, clusters: Clusters) -> list[float]:
    """The number of clusters, the rare classes' mean F1, and the ARI of the rows with a class."""
    groups = [clusters == each for each in np.unique(clusters)]
    has_class = ~np.isin(table.labels, NO_CLASS)
    ari = adjusted_rand_score(table.labels[has_class], clusters[has_class])
    return [len(groups), mean_f1(table, groups), ari]


def figures(table: Labelled, seed: int) -> list[list[float]]:
    scale = ["--set=prepare.scale=common"] if table.holds_components() else []
    x = components(table)
    found = [leaves(table.x, f"--seed={seed}", *scale), leiden(x, seed), leiden(x, seed, 3)]
    return [quality(table, clusters) for clusters in found]


def compare(title: str, tables: Iterable[Labelled]) -> None:
    line(f"{title}: clusters, F1, ARI", "`tree`", "Leiden, 1", "Leiden, 3", header=True)
    rows = []
    for table in tables:
        rows.append(np.mean([figures(table, seed) for seed in SEEDS], axis=0))
        line(table.name, *(f"{count:.0f}, {f1:.2f}, {ari:.2f}" for count, f1, ari in rows[-1]))
    means = (f"{count:.0f}, {f1:.3f}, {ari:.3f}" for count, f1, ari in np.mean(rows, axis=0))
    line(f"**Mean of {len(rows)}**", *means)


def correlated(random: Generator, rows: int, dims: int) -> Floats:
    """Standard Gaussian columns, any two of which have a correlation of a half."""
    own: Floats = random.normal(size=(rows, dims))
    return (own + random.normal(size=(rows, 1))) / math.sqrt(2)


NOISES: dict[str, Callable[[Generator, int, int], Floats]] = {
    "Gaussian": lambda random, n, d: random.normal(size=(n, d)),
    "Gaussian, mixed": lambda random, n, d: random.normal(size=(n, d)) @ random.normal(size=(d, d)),
    "Log-normal, correlated": lambda random, n, d: np.exp(correlated(random, n, d)),
    "Exponential, mixed": lambda random, n, d: (
        random.exponential(size=(n, d)) @ random.normal(size=(d, d))
    ),
    "Counts, correlated": lambda random, n, d: random.poisson(
        2 * np.exp(0.7 * correlated(random, n, d))
    ).astype(float),
    "Student's t, 3 degrees": lambda random, n, d: random.standard_t(3, size=(n, d)),
    "Uniform": lambda random, n, d: random.random(size=(n, d)),
}


def noise() -> None:
    line("Rows with no groups", "Runs with one leaf", header=True)
    for name, draw in NOISES.items():
        cases = enumerate(NOISE_SHAPES * NOISE_SEEDS, FIRST_FRESH_SEED)
        is_whole = [
            leaves(draw(np.random.default_rng(seed), *shape), f"--seed={seed}").max() == 0
            for seed, shape in cases
        ]
        line(name, f"{sum(is_whole)} of {len(is_whole)}")


def stretched_clusters(
    random: Generator, count: int, rows: int, dims: int, distance: float, stretch: float
) -> tuple[Floats, Clusters]:
    """Gaussian clusters of one covariance, the largest five times the size of the smallest.

    The two closest means are `distance` standard deviations apart. The directions in which the
    means differ are then squeezed most, by a factor of up to `stretch`, and all is rotated.
    """
    shares = np.geomspace(1, 5, count)
    truth = random.choice(count, size=rows, p=shares / shares.sum())
    means = np.zeros((count, dims))
    spanned = min(count - 1, dims - 1)
    means[:, :spanned] = random.normal(size=(count, spanned))
    means *= distance / pdist(means).min()
    x = (means[truth] + random.normal(size=(rows, dims))) * np.geomspace(1, stretch, dims)
    return x @ ortho_group.rvs(dims, random_state=random), truth


def error(truth: Clusters, clusters: Clusters) -> float:
    """The share of rows that are wrong under the best matching of clusters to classes."""
    counts = contingency_matrix(truth, clusters)
    return float(1 - counts[linear_sum_assignment(-counts)].sum() / len(truth))


def stretched() -> None:
    headings = ("Right K, under 2 % error", "Mean error", "k-means, told K")
    line("Rows × columns", "Distance, stretch", *headings, header=True)
    shapes = ((2000, 3), (2000, 10), (5000, 30))
    for (rows, dims), (distance, stretch) in product(shapes, ((6, 30), (8, 100))):
        results = []
        for seed, count in enumerate([*range(2, 9)] * STRETCHED_SEEDS, FIRST_FRESH_SEED):
            random = np.random.default_rng(seed)
            x, truth = stretched_clusters(random, count, rows, dims, distance, stretch)
            found = leaves(x, f"--seed={seed}")
            means = KMeans(count, n_init=10, random_state=seed).fit_predict(x)
            is_right = found.max() + 1 == count and error(truth, found) < 0.02
            results.append((is_right, error(truth, found), error(truth, means)))
        right, ours, theirs = np.mean(results, axis=0)
        cells = (f"{right * len(results):.0f} of {len(results)}", f"{ours:.1%}", f"{theirs:.0%}")
        line(f"{rows:,} × {dims}", f"{distance}, {stretch}", *cells)


def files(folder: Path) -> None:
    line("File", "Leaves", "Most mixed leaf", header=True)
    for name, label in (("penguins.csv", "species"), ("olive.csv", "region")):
        with (folder / name).open() as file:
            truth = np.array([row[label] for row in csv.DictReader(file)])
        counts, mixing = [], []
        for seed in SEEDS:
            found = leaves_of_file(folder / name, f"--label={label}", f"--seed={seed}")
            table = contingency_matrix(found[found >= 0], truth[found >= 0])
            counts.append(str(len(table)))
            mixing.append(f"{np.max(1 - table.max(axis=1) / table.sum(axis=1)):.1%}")
        line(name, ", ".join(counts), ", ".join(mixing))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def scale() -> None:
    headings = ("Leaves", "Error", "Seconds", "Processor seconds", "`apply` agrees")
    line("Clusters in 1,000,000 × 30", *headings, header=True)
    for count in (1, 8, 30):
        random = np.random.default_rng(FIRST_FRESH_SEED)
        if count == 1:
            x, truth = correlated(random, 1_000_000, 30), np.zeros(1_000_000, dtype=np.int64)
        else:
            x, truth = stretched_clusters(random, count, 1_000_000, 30, 8, 10)
        with tempfile.TemporaryDirectory() as scratch:
            path, out = Path(scratch) / "rows.npy", Path(scratch) / "out"
            np.save(path, x)
            before = processor_seconds()
            seconds, _ = timed(str(path), "--method=tree", "--threads=2", f"--out={out}")
            used = processor_seconds() - before
            with (out / "scores.csv").open() as file:
                found = np.array([int(row["tree_cluster"]) for row in csv.DictReader(file)])
            agrees = np.array_equal(found, applied(path, out / "result.json"))
        cells = (f"{error(truth, found):.2%}", f"{seconds:.1f}", f"{used:.1f}")
        line(str(count), str(found.max() + 1), *cells, "yes" if agrees else "no")


def main() -> None:
    folder = data_folder(__doc__)
    parts: dict[str, Callable[[], None]] = {
        "design": lambda: compare("Design", in_folder(folder / "groups")),
        "held-out": lambda: compare("Held out", held_out(folder / "classes")),
        "noise": noise,
        "stretched": stretched,
        "files": lambda: files(folder / "files"),
        "scale": scale,
    }
    run_parts(parts)


if __name__ == "__main__":
    main()
