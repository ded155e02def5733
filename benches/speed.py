"""Whole jobs beside their peers. Run it as `benches/run speed [relu2|auto|csv] [FOLDER]`.

The two sides take turns on the same file, so that a busy machine slows both alike. Our times
include start-up, and Python's do not. `auto` is also timed on each table in FOLDER.
"""

import gzip
import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import peers
from peers import Floats
from program import generate, in_scratch_folders, line, spread, timed
from sklearn.metrics import roc_auc_score

FASHION = Path("/usr/share/datasets/fashion-mnist")
REST = 0.3  # OpenBLAS's threads spin for a while after a product


def in_turn(
    turns: int, peer: Callable[[], tuple[float, Floats]], *args: str
) -> tuple[list[tuple[float, float]], dict[str, Any], Floats]:
    """Our seconds and the peer's in each turn, our last result, and the peer's."""
    times = []
    for _ in range(turns):
        theirs, found = peer()
        time.sleep(REST)
        ours, result = timed(*args)
        times.append((ours, theirs))
    return times, result, found


def cells(times: list[tuple[float, float]]) -> list[str]:
    ours, theirs = np.transpose(times)
    return [f"{np.median(ours):.2f} s", f"{np.median(theirs):.2f} s", spread(theirs / ours)]


def scores(result: dict[str, Any], path: Path) -> Floats:
    weights = [finding["weights"] for finding in result["methods"][0]["findings"]]
    return peers.load(path) @ np.array(weights, dtype=np.float32).T


def overlap(found: Floats, path: Path) -> float:
    """Of the best of these scores with the planted signal."""
    signal = json.loads(path.with_suffix(".json").read_text())["nu"]
    return float(max(abs(np.corrcoef(score, signal)[0, 1]) for score in found.T))


def relu2(folder: Path) -> None:
    line("Shape", "`relu2`", "NumPy", "Ratio", "Overlap, ours and NumPy's", header=True)
    for rows, dims, seeds in [(2400, 300, 15), (20_000, 300, 3), (1_000_000, 32, 2)]:
        times, overlaps = [], []
        for seed in range(1, seeds + 1):  # our time depends on the rows
            path = generate(folder / "rows.npy", rows, dims, truth=True, seed=seed)
            keys = ["--method=relu2", "--set=findings.test=false"]
            own, result, found = in_turn(1, partial(peers.relu2, path), str(path), *keys)
            times += own
            overlaps.append([overlap(scores(result, path)[:, :1], path), overlap(found, path)])
            if overlaps[-1][0] < overlaps[-1][1] - 0.005:
                sys.exit("our answer is the worse one, so the times cannot be compared")
        means = ", ".join(f"{mean:.3f}" for mean in np.mean(overlaps, axis=0))
        line(f"{rows:,} × {dims}", *cells(times), means)


def auto(folder: Path) -> None:
    line("Data", "`auto`", "FastICA", "Ratio", "Quality, ours and FastICA's", header=True)
    path = generate(folder / "rows.npy", 20_000, 300, truth=True)
    times, result, found = in_turn(2, partial(peers.fastica, path, None), str(path))
    ours, theirs = overlap(scores(result, path), path), overlap(found, path)
    line("20,000 × 300", *cells(times), f"overlap {ours:.3f}, {theirs:.3f}")

    path = FASHION / "train-images-idx3-ubyte.gz"
    packed = (FASHION / "train-labels-idx1-ubyte.gz").read_bytes()
    labels = np.frombuffer(gzip.decompress(packed), np.uint8, offset=8)
    # 50 components are what auto searches in images.
    times, result, found = in_turn(3, partial(peers.fastica, path, 50), str(path))
    areas = [
        max(
            abs(roc_auc_score(labels == k, score) - 0.5) + 0.5 for k in range(10) for score in own.T
        )
        for own in (scores(result, path), found)
    ]
    line("Fashion-MNIST", *cells(times), f"best AUC for a class {areas[0]:.3f}, {areas[1]:.3f}")

    for table in (path for given in sys.argv[2:] for path in sorted(Path(given).glob("*.csv*"))):
        runs = [timed(str(table), "--label=rare") for _ in range(3)]
        shape = f"{runs[0][1]['rows']:,} × {len(runs[0][1]['columns'])}"
        line(f"{table.name}, {shape}", spread([seconds for seconds, _ in runs]) + " s", "", "", "")


def csv(folder: Path) -> None:
    line("Shape", "`pursuit`", "`pandas.read_csv`", "Ratio", header=True)
    for rows, dims in [(1_000_000, 30), (50_000, 300)]:
        path = generate(folder / "rows.csv", rows, dims)
        # The whole file is read, and then next to nothing is done.
        keys = ["--method=pca", "--set=data.sample=10", "--set=findings.test=false"]
        times, result, frame = in_turn(5, partial(peers.read_csv, path), str(path), *keys)
        if (result["rows_read"], len(result["columns"])) != frame.shape:
            sys.exit("the two read different tables")
        line(f"{rows:,} × {dims}", *cells(times))


def main() -> None:
    warnings.filterwarnings("ignore", module="sklearn")  # FastICA cannot converge on noise
    in_scratch_folders(relu2, auto, csv)


if __name__ == "__main__":
    main()
