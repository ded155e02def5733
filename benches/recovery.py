"""How well the defaults recover planted directions and Fashion-MNIST's classes.

Run it as `benches/run recovery`.
"""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from program import run

SEEDS = range(1, 11)


def findings(*args: str) -> list[dict[str, Any]]:
    return list(run("--method", "relu2", *args)[0]["findings"])


def overlap(*args: str) -> float:
    return float(findings(*args)[0]["metrics"]["overlap"])


def overlap_in_wild_units(folder: Path, model: str, seed: int) -> float:
    """Through a CSV whose columns have units from 1e-6 to 1e6, and offsets to match."""
    rows, truth, table = (str(folder / f"{seed}.{kind}") for kind in ("npy", "json", "csv"))
    generate = ["generate", "--preset", model, f"--seed={seed}", "--out", rows, "--truth", truth]
    subprocess.run(["pursuit", *generate], check=True)
    x, random = np.load(rows).astype(float), np.random.default_rng(seed)
    units = 10 ** random.uniform(-6, 6, x.shape[1])
    offsets = 10 ** random.uniform(0, 9, x.shape[1])
    names = ",".join(f"x{place}" for place in range(x.shape[1]))
    np.savetxt(table, (x + offsets) * units, delimiter=",", header=names, comments="")
    found = np.array(findings(table, f"--seed={seed}")[0]["weights"]) * units
    planted = np.array(json.loads(Path(truth).read_text())["direction"])
    return float(abs(found @ planted) / np.linalg.norm(found))


def best_gain(seed: int) -> float:
    found = findings("--preset=fashion-600", f"--seed={seed}")
    if len(found) != 30:
        raise SystemExit(f"seed {seed} gave {len(found)} findings, not 30")
    return float(max(finding["metrics"]["information_gain"] for finding in found))


def report(case: str, values: list[float]) -> None:
    print(f"| {case} | {statistics.mean(values):.3f} | {min(values):.3f} |", flush=True)


def main() -> None:
    print("| Case | Mean | Least |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "defaults.toml"
        model.write_text("[data]\nmodel = 'imbalanced'\nrows = 1500\ndims = 300\np = 0.1\n")
        cases = {
            "defaults, 1,500 rows": [str(model)],
            "the same, `data.stretch = 1000`": [str(model), "--set=data.stretch=1000"],
            "defaults, 1,000 rows": [str(model), "--set=data.rows=1000"],
            "the paper's recipe, 1,500 rows": ["--preset=paper", "--set=data.rows=1500"],
            "the paper's recipe, 9,600 rows": ["--preset=paper"],
            "the demo": [],
            "the demo, `ascent.eta1 = 0.1`": ["--set=ascent.eta1=0.1"],
        }
        for case, args in cases.items():
            report(f"Overlap: {case}", [overlap(*args, f"--seed={seed}") for seed in SEEDS])
        wild = [overlap_in_wild_units(Path(scratch), str(model), seed) for seed in SEEDS]
        report("Overlap: defaults, 1,500 rows, from a CSV in wild units", wild)
    report("Best gain of 30 findings: `fashion-600`", [best_gain(seed) for seed in SEEDS])


if __name__ == "__main__":
    main()
