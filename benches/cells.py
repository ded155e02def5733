"""Single-cell counts, beside scanpy.

benches/run cells found FILE LABEL   the F1 of each labelled type, for us and for Leiden
benches/run cells agree FILE         our genes, scores and markers against scanpy's
benches/run cells large              the time and memory of 100,000 simulated cells
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scanpy as sc
from labelled_run import SUBSAMPLE_SEEDS, SUBSAMPLE_SHARE, Run, search
from numpy.typing import NDArray
from program import line, output
from scale import WATCHER
from scipy import sparse

CELLS, GENES, NOT_ZERO = 100_000, 20_000, 0.05
# The last type is the rare one. Each has this many marker genes, which it raises up to 30-fold.
TYPE_SHARES = [0.3, 0.25, 0.15, 0.12, 0.1, 0.05, 0.028, 0.002]
MARKERS = 100


def normalised(path: str | Path) -> Any:
    """The first steps of scanpy's tutorial."""
    cells = sc.read_h5ad(path)
    sc.pp.normalize_total(cells, target_sum=1e4)
    sc.pp.log1p(cells)
    sc.pp.filter_genes(cells, min_cells=3)
    sc.pp.highly_variable_genes(cells, n_top_genes=2000, subset=True)
    return cells


def leiden(path: str | Path) -> NDArray[np.int_]:
    cells = normalised(path)
    sc.pp.scale(cells, max_value=10)
    sc.pp.pca(cells, n_comps=min(50, cells.n_vars - 1))
    sc.pp.neighbors(cells)
    sc.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False)
    return np.asarray(cells.obs["leiden"], dtype=int)


def best_cluster(clusters: NDArray[np.int_], wanted: NDArray[np.bool_]) -> float:
    sizes = np.bincount(clusters)
    hits = np.bincount(clusters[wanted], minlength=len(sizes))
    return float(np.max(2 * hits / (sizes + wanted.sum())))


def markers(run: Run, number: int) -> list[dict[str, Any]]:
    finding = run.result["methods"][0]["findings"][number - 1]
    return list(finding.get("explanation", {}).get("markers", []))


def found(folder: Path, path: str, label: str) -> None:
    cells = sc.read_h5ad(path)
    types = cells.obs[label].astype(str).to_numpy()
    ours: dict[str, list[float]] = {name: [] for name in types}
    theirs: dict[str, list[float]] = {name: [] for name in types}
    for seed in SUBSAMPLE_SEEDS:
        kept = np.random.default_rng(seed).random(len(types)) < SUBSAMPLE_SHARE
        cells[kept].copy().write(folder / "part.h5ad")
        run, clusters = search(folder / "part.h5ad"), leiden(folder / "part.h5ad")
        for name in ours:
            ours[name].append(run.best(types[kept] == name)[0])
            theirs[name].append(best_cluster(clusters, types[kept] == name))

    run = search(path, f"--label={label}")
    line("Type", "Cells", "F1", "Markers", "On subsamples", "Leiden's", header=True)
    for name, size in pd.Series(types).value_counts(ascending=True).items():
        genes = [marker["gene"] for marker in markers(run, run.best(types == name)[1])[:4]]
        means = [f"{np.mean(f1[name]):.2f}" for f1 in (ours, theirs)]
        line(name, str(size), run.in_words(types == name), ", ".join(genes), *means)


def agree(_: Path, path: str) -> None:
    run, cells = search(path), normalised(path)
    genes = run.result["columns"]
    print(f"{len(set(genes) & set(cells.var_names))} of our {len(genes)} genes are scanpy's")
    cells = cells[:, genes].copy()

    cells.obs["first"] = pd.Categorical(run.scores["auto_1_member"].astype(str).to_numpy())
    sc.tl.rank_genes_groups(cells, "first", groups=["1"], method="t-test", pts=True)
    theirs = sc.get.rank_genes_groups_df(cells, "1").set_index("names")
    ours = pd.DataFrame(markers(run, 1)).set_index("gene")
    for own, other in [
        ("log2_fold_change", "logfoldchanges"),
        ("members_expressing", "pct_nz_group"),
    ]:
        print(f"{own} differs by at most {(ours[own] - theirs[other]).abs().max():.1g}")

    # scanpy's max_value would also clip the rare zero that is 10 SD below a gene's mean.
    sc.pp.scale(cells)
    clipped = np.minimum(cells.X, 10) * cells.var["std"].to_numpy() + cells.var["mean"].to_numpy()
    errors = [
        np.abs(clipped @ own["weights"] + own["offset"] - run.scores[f"auto_{number}_score"]).max()
        for number, own in enumerate(run.result["methods"][0]["findings"], 1)
    ]
    print(f"the scores of scanpy's values differ from ours by at most {max(errors):.1g} SD")


def simulate(path: Path, seed: int) -> NDArray[np.bool_]:
    """Writes negative binomial counts, and returns which cells are of the rare type."""
    random = np.random.default_rng(seed)
    means = np.tile(random.lognormal(0, 2, GENES), (len(TYPE_SHARES), 1))
    for own in means:
        own[random.choice(GENES, MARKERS, replace=False)] *= 30 ** random.random(MARKERS)
    factors = np.geomspace(1e-3, 1, 300)
    densities = [np.mean(1 - (1 + factor * means / 2) ** -2) for factor in factors]
    means *= np.interp(NOT_ZERO, densities, factors)
    sizes = [round(share * CELLS) for share in TYPE_SHARES]
    types = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    blocks = []
    for block in np.array_split(types, 100):
        depths = random.lognormal(0, 0.3, (len(block), 1))
        counts = random.poisson(random.gamma(2, depths * means[block] / 2))
        blocks.append(sparse.csr_matrix(counts.astype(np.float32)))
    cells = sc.AnnData(sparse.vstack(blocks))
    cells.var_names = [f"G{number}" for number in range(GENES)]
    cells.write(path)
    print(f"{cells.X.nnz / CELLS / GENES:.1%} of the counts are not zero")
    return np.asarray(types == len(sizes) - 1)


def cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def measured(*command: str | Path) -> list[str]:
    began, cpu_before = time.perf_counter(), cpu_of_children()
    peak = output(sys.executable, "-c", WATCHER, "0", *map(str, command)).split()[-1]
    times = [time.perf_counter() - began, cpu_of_children() - cpu_before]
    return [*(f"{own:.0f} s" for own in times), f"{int(peak) * 1024 / 1e6:,.0f} MB"]


def large(folder: Path) -> None:
    path = folder / "cells.h5ad"
    is_rare = simulate(path, seed=2)
    line("Program", "Time", "CPU time", "Peak memory", "F1 of the rare type", header=True)
    costs = measured("pursuit", "run", path, "--out", folder / "out")
    line("pursuit", *costs, Run({}, pd.read_csv(folder / "out/scores.csv")).in_words(is_rare))
    costs = measured(sys.executable, __file__, "save_leiden", path, folder / "clusters.npy")
    line("scanpy", *costs, f"{best_cluster(np.load(folder / 'clusters.npy'), is_rare):.2f}")


def save_leiden(_: Path, path: str, out: str) -> None:
    np.save(out, leiden(path))


if __name__ == "__main__":
    parts: dict[str, Any] = {part.__name__: part for part in (found, agree, large, save_leiden)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](Path(scratch), *sys.argv[2:])
