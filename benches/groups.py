"""`auto` and three clusterers on real tables with rare classes, by the F1 of ten groups.

Run it as `benches/run groups FOLDER [design] [held-out] [repeats]`. FOLDER/groups holds NPZ files
with rows `X` and labels `y`, and FOLDER/classes the whole data sets. No method sees a label.
"""

import random
from collections.abc import Callable, Iterable

import igraph
import numpy as np
from classes import Labelled, held_out, in_folder
from numpy.typing import NDArray
from program import Finding, data_folder, line, members, run_parts, search
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph
from thinned import Floats

Group = NDArray[np.bool_]
Clusters = NDArray[np.int64]
SEEDS = (1, 2, 3)
GROUPS = 10


def findings(table: Labelled, seed: int) -> list[Finding]:
    scale = ["--set=prepare.scale=common"] if table.holds_components() else []
    return search(table.x, f"--seed={seed}", *scale)[0]


def components(table: Labelled) -> Floats:
    """What the peers see: standardised columns, clipped at ±10 and cut to 50 components."""
    x = table.x[:, table.x.std(axis=0) > 0]
    x = x - x.mean(axis=0)
    if not table.holds_components():
        x = np.clip(x / x.std(axis=0), -10, 10)
    return np.asarray(PCA(50, random_state=0).fit_transform(x) if x.shape[1] > 50 else x)


def leiden(x: Floats, seed: int, resolution: float = 1) -> Clusters:
    random.seed(seed)
    edges = np.transpose(kneighbors_graph(x, 15).nonzero())
    graph = igraph.Graph(len(x), edges.tolist()).simplify()
    found = graph.community_leiden("modularity", resolution=resolution, n_iterations=-1)
    return np.array(found.membership)


PEERS: dict[str, Callable[[Floats, int], Clusters]] = {
    "Leiden": leiden,
    "k-means, 30": lambda x, seed: KMeans(30, random_state=seed).fit_predict(x),
    "HDBSCAN": lambda x, _: HDBSCAN(min_cluster_size=8, copy=True).fit_predict(x),
}


def smallest(clusters: Clusters) -> list[Group]:
    return sorted((clusters == each for each in np.unique(clusters[clusters >= 0])), key=np.sum)


def f1(a: Group, b: Group) -> float:
    return float(2 * (a & b).sum() / (a.sum() + b.sum()))


def mean_f1(table: Labelled, groups: list[Group]) -> float:
    """The best F1 among the groups, as a mean over the rare classes."""
    best = [max((f1(rare, own) for own in groups), default=0) for rare in table.rare_classes()]
    return float(np.mean(best))


def figures(table: Labelled, seed: int) -> list[float]:
    ours, x = [members(finding, table.x) for finding in findings(table, seed)], components(table)
    theirs = [smallest(cluster(x, seed))[:GROUPS] for cluster in PEERS.values()]
    return [mean_f1(table, groups) for groups in (ours[:GROUPS], ours[:5], *theirs)]


def compare(title: str, tables: Iterable[Labelled]) -> None:
    line(title, "`auto`", "First five", *PEERS, header=True)
    rows = []
    for table in tables:
        rows.append(np.mean([figures(table, seed) for seed in SEEDS], axis=0))
        line(table.name, *(f"{value:.2f}" for value in rows[-1]))
    line(f"**Mean of {len(rows)}**", *(f"{value:.3f}" for value in np.mean(rows, axis=0)))


def repeats(tables: Iterable[Labelled]) -> None:
    """How many findings come again, with an F1 of 0.9, under another seed or order of the rows."""
    again: dict[str, list[bool]] = {"Another seed": [], "Another order of the rows": []}
    for table in tables:
        order = np.random.default_rng(1).permutation(len(table.x))
        lists = (findings(table, 2), findings(table._replace(x=table.x[order]), 1))
        first = [members(own, table.x) for own in findings(table, 1) if own["size"]]
        for came_again, others in zip(again.values(), lists, strict=True):
            groups = [members(finding, table.x) for finding in others]
            came_again.extend(any(f1(own, other) >= 0.9 for other in groups) for own in first)
    line("With", "Findings that come again", header=True)
    for name, came_again in again.items():
        line(name, f"{sum(came_again)} of {len(came_again)}")


def main() -> None:
    folder = data_folder(__doc__)
    parts: dict[str, Callable[[], None]] = {
        "design": lambda: compare("Design", in_folder(folder / "groups")),
        "held-out": lambda: compare("Held out", held_out(folder / "classes")),
        "repeats": lambda: repeats(in_folder(folder / "groups")),
    }
    run_parts(parts)


if __name__ == "__main__":
    main()
