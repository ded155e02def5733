"""General CURE on stretched clusters and on Fashion-MNIST, beside k-means on each map's features.

Run it as `benches/run general`. The defaults were chosen on samples with seeds from 1000.
"""

import csv
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from program import output, run
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from thinned import Floats, fashion

SEEDS = range(1, 6)
Labels = NDArray[np.integer[Any]]


def accuracy(labels: Labels, clusters: Labels) -> float:
    together = contingency_matrix(labels, clusters)
    return float(together[linear_sum_assignment(-together)].sum() / len(labels))


def search(x: Floats, fresh: Floats, *args: str) -> tuple[dict[str, Any], Labels, float]:
    """The first method's clustering of x, the clusters that `apply` gives `fresh`, and the time."""
    with tempfile.TemporaryDirectory() as scratch:
        rows, new, out = (f"{scratch}/{name}" for name in ("x.npy", "new.npy", "result.json"))
        np.save(rows, x)
        np.save(new, fresh)
        began = time.perf_counter()
        clustering = run(rows, *args, keep=Path(out))[0]["clustering"]
        seconds = time.perf_counter() - began
        scores = output("pursuit", "apply", out, new).decode().splitlines()
    return clustering, np.array([int(line[-1]) for line in csv.reader(scores[1:])]), seconds


def stretched(dims: int, centres: list[complex], seed: int) -> tuple[Floats, Labels]:
    """Unit Gaussians around the centres, up to 20 times as wide across their plane, rotated."""
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=6000)
    x = random.normal(size=(6000, dims)) * np.r_[1, 1, np.geomspace(20, 1, dims - 2)]
    x[:, :2] += np.c_[np.real(centres), np.imag(centres)][labels]
    return x @ np.linalg.qr(random.normal(size=(dims, dims)))[0], labels


def three_clusters() -> None:
    print("| Centres | Columns | `linear`, W₁ | `linear`, MMD | `kmeans` |\n" + "| --- " * 5 + "|")
    shapes = {"a triangle": [0, 6, 3 + 5.2j], "a line": [0j, 6, 12]}
    ways = [["cure-general"], ["cure-general", "--set=cure.discrepancy=mmd"], ["kmeans"]]
    for name, centres in shapes.items():
        for dims in (10, 30):
            errors = np.zeros((len(SEEDS), len(ways)))
            for row, seed in enumerate(SEEDS):
                x, labels = stretched(dims, centres, seed)
                for column, way in enumerate(ways):
                    args = ["--set=cure.clusters=3", f"--seed={seed}", "--method", *way]
                    clusters = search(x[:3000], x[3000:], *args)[1]
                    errors[row, column] = 1 - accuracy(labels[3000:], clusters)
            cells = " | ".join(f"{error:.1%}" for error in errors.mean(axis=0))
            print(f"| {name} | {dims} | {cells} |", flush=True)


def through(layer: dict[str, Any], x: Floats) -> Floats:
    weights = np.array(layer["weights"])
    if layer["kind"] == "bias":
        x = x + weights
    elif layer["kind"] == "dense":
        x = x @ weights.reshape(-1, layer["inputs"]).T
    else:
        side, channels, edge = layer["side"], layer["channels"], (layer["side"] // 2,) * 2
        images = x.reshape(len(x), layer["height"], layer["width"], channels)
        padded = np.pad(images, [(0, 0), edge, edge, (0, 0)])
        patches = sliding_window_view(padded, (side, side), axis=(1, 2))[:, ::2, ::2]
        filters = weights.reshape(-1, side, side, channels)
        x = np.einsum("nyxcij,fijc->nyxf", patches, filters, optimize=True).reshape(len(x), -1)
    return np.asarray(np.maximum(x, 0)) if layer["relu"] else x


def features(clustering: dict[str, Any], x: Floats) -> Floats:
    """What the map's last linear layer is given."""
    if "map" not in clustering:
        centred = x - x.mean(axis=0)
        return np.asarray(np.linalg.svd(centred, full_matrices=False)[0][:, :10])
    given = clustering["map"]["input"]
    if "pixels" in given:
        x = (x - given["pixels"]["background"]) * given["pixels"]["factor"]
    else:
        x = np.column_stack([x @ own["weights"] + own["offset"] for own in given["scores"]])
    for layer in clustering["map"]["layers"][:-2]:
        x = through(layer, x)
    return x


def images(count: int, maps: list[str]) -> None:
    all_pixels, all_labels = fashion("train")
    figures: dict[str, list[list[float]]] = {}
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        rows = random.choice(np.flatnonzero(all_labels < count), 1000 * count, replace=False)
        x, labels = all_pixels[rows], all_labels[rows]
        stack = x.reshape(-1, 28, 28)
        for name in [*maps, "kmeans"]:
            method = "kmeans" if name == "kmeans" else "cure-general"
            args = [f"--method={method}", f"--set=cure.clusters={count}", f"--seed={seed}"]
            args += [f"--set=cure.map={name}"] if name in maps else []
            clustering, clusters, seconds = search(stack, stack, *args)
            own = features(clustering, x) if name in maps else x
            peer = KMeans(count, n_init=10, random_state=seed).fit_predict(own.astype("f4"))
            measures = (accuracy, normalized_mutual_info_score)
            fits = [measure(labels, found) for found in (clusters, peer) for measure in measures]
            figures.setdefault(name, []).append([*fits, seconds])
    for name, each in figures.items():
        (mean, nmi, peer_mean, peer_nmi, _), least = np.mean(each, axis=0), np.min(each, axis=0)
        most = np.max(each, axis=0)
        print(
            f"| {count} | `{name}` | {mean:.3f} ({least[0]:.2f} to {most[0]:.2f}) | {nmi:.3f} |",
            f"{peer_mean:.3f} | {peer_nmi:.3f} | {most[4]:.0f} s |",
            flush=True,
        )


def main() -> None:
    three_clusters()
    print("\n| Classes | Map | Accuracy | NMI | k-means on its features | Its NMI | Slowest |")
    print("| --- " * 7 + "|")
    images(4, ["linear", "hidden"])
    images(10, ["linear", "hidden", "conv"])


if __name__ == "__main__":
    main()
