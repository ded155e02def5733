"""Memory and time on large tables. Run it as `benches/run scale [memory|times|growth|stream]`.

Linux only. `stream` writes 6 GB of temporary files.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from program import generate, in_scratch_folders, line, output

METHODS = (
    "auto relu2 kurtosis abs absmax skewness maxskew mao-wein davis-diaz-wang cure cure-general "
    "pca kmeans pca-kmeans spectral-kernel fastica ics"
).split()
# A child's peak begins at its parent's, so the program is started by a small one.
WATCHER = """
import resource, subprocess, sys
if limit := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
subprocess.run(sys.argv[2:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*args: str, limit: int = 0) -> tuple[float, float, dict[str, Any]]:
    """The seconds, the peak memory in MB and the result, with `limit` bytes of address space."""
    began = time.perf_counter()
    printed = output(sys.executable, "-c", WATCHER, str(limit), "pursuit", "run", "--json", *args)
    result, peak = printed.rstrip().rsplit(b"\n", 1)
    return time.perf_counter() - began, int(peak) * 1024 / 1e6, json.loads(result)


def memory(folder: Path) -> None:
    line("File", "Method", "Time", "Peak", "Bound", header=True)
    cases = [("csv", 1_000_000, 30), ("npy", 200_000, 300), ("npy", 200, 20_000)]
    for form, rows, dims in cases:
        path = generate(folder / f"rows.{form}", rows, dims)
        bound = (6 * rows * dims + 40 * min(rows, dims) ** 2) / 1e6 + 100
        for method in ["auto", "relu2", "relu2 --set=data.transform=rank", "pca"]:
            keys = f"--method={method}".split()
            seconds, peak, _ = measured(str(path), *keys, f"--out={folder / 'out'}")
            figures = [f"{seconds:.1f} s", f"{peak:.0f} MB", f"{bound:.0f} MB"]
            line(f"{rows:,} × {dims:,}, {form.upper()}", f"`{method}`", *figures)


def times(folder: Path) -> None:
    line("Method", "A whole run on 1,000,000 × 30", header=True)
    path = generate(folder / "rows.npy", 1_000_000, 30)
    for method in sys.argv[2:] or [*METHODS, "truncated", "tree"]:
        line(f"`{method}`", f"{measured(str(path), f'--method={method}')[0]:.1f} s")


def growth(folder: Path) -> None:
    line("Method", "A step at 100,000 rows", "At 1,000,000", "Ratio", "Of memory", header=True)
    paths = [generate(folder / f"{rows}.npy", rows, 32) for rows in (100_000, 1_000_000)]
    # Every start on every row, which is the most that a step of the ascent can cost.
    keys = ["stop_at=4", "ascent.shortcuts=false", "ascent.starts=96", "findings.count=1"]
    for method in sys.argv[2:] or METHODS:
        steps, peaks = [], []
        for path, turns in zip(paths, (3, 2), strict=True):
            args = [str(path), f"--method={method}", *(f"--set={key}" for key in keys)]
            runs = [measured(*args) for _ in range(turns)]
            own = [result["methods"][0] for *_, result in runs]
            steps.append(np.median([1e3 * each["seconds"] / max(each["steps"], 1) for each in own]))
            peaks.append(runs[0][1])
        ratios = [f"{large / small:.1f}" for small, large in (steps, peaks)]
        line(f"`{method}`", *(f"{step:.1f} ms" for step in steps), *ratios)


def stream(folder: Path) -> None:
    line("Method", "Time", "Peak", "Rows searched", "Scored", "Members right", header=True)
    path = generate(folder / "rows.npy", 10_000_000, 100, truth=True)
    planted = np.array(json.loads(path.with_suffix(".json").read_text())["nu"]) > 1
    for method in sys.argv[2:] or ["auto", "relu2"]:
        out = folder / method
        seconds, peak, result = measured(
            str(path), f"--method={method}", f"--out={out}", limit=10**9
        )
        members = np.loadtxt(out / "scores.csv", delimiter=",", skiprows=1, usecols=2)
        rows = [f"{count:,}" for count in (result["rows_searched"], len(members))]
        right = f"{np.mean(members == planted):.4%}"
        line(f"`{method}`", f"{seconds:.0f} s", f"{peak:.0f} MB", *rows, right)


def main() -> None:
    in_scratch_folders(memory, times, growth, stream)


if __name__ == "__main__":
    main()
