"""The spectral methods and CURE on the cases that they are known for.

Run it as `benches/run methods [spectral] [stretched] [shirts] [pairs]`.
"""

import itertools
import math
import statistics
import sys
from typing import Any

import numpy as np
from program import run

SEEDS = range(1, 11)
CLASSES = "T-shirt,Trouser,Pullover,Dress,Coat,Sandal,Shirt,Sneaker,Bag,Ankle boot".split(",")


def overlaps(method: str, seeds: range, *keys: str) -> list[float]:
    args = [f"--method={method}", "--set=findings.count=1", *(f"--set={key}" for key in keys)]
    firsts = (run("--preset=compare", f"--seed={seed}", *args)[0]["findings"][0] for seed in seeds)
    return [finding["metrics"]["overlap"] for finding in firsts]


def error(method: dict[str, Any]) -> float:
    split = method.get("clustering") or method["findings"][0]
    return 100 * float(split["metrics"]["clustering_error"])


def errors(case: str, *args: str) -> None:
    runs = [run(f"--seed={seed}", "--set=findings.count=1", *args) for seed in SEEDS]
    for methods in zip(*runs, strict=True):
        each = [error(method) for method in methods]
        figure = f"{statistics.mean(each):.1f}% ({min(each):.1f} to {max(each):.1f})"
        print(f"| {case}: `{methods[0]['name']}` | error {figure} |", flush=True)


def spectral() -> None:
    sparse = ["data.model=bernoulli-rademacher", "data.p=0.02", "data.rows=9600"]
    balanced = ["data.dims=50", "data.rows=2000", "data.p=0.5"]
    cases = {
        "`maxskew`, 4,800 × 300": overlaps("maxskew", SEEDS),
        "`mao-wein`, 9,600 × 300": overlaps("mao-wein", SEEDS, *sparse),
        "`davis-diaz-wang`, 2,000 × 50": overlaps("davis-diaz-wang", range(1, 21), *balanced),
    }
    for case, each in cases.items():
        mean, median = statistics.mean(each), statistics.median(each)
        print(f"| {case} | overlap: mean {mean:.3f}, median {median:.3f} |", flush=True)


def rate(case: str, *args: str) -> None:
    """The angle is taken after whitening by the true covariance: it is arccos(overlap)."""
    shapes = [(dims, dims * ratio) for dims in (10, 20) for ratio in (100, 400, 1600)]
    angles = []
    for dims, rows in shapes:
        keys = ["data.model=stretched", "data.p=0.5", f"data.dims={dims}", f"data.rows={rows}"]
        angles.append(statistics.mean(map(math.acos, overlaps("cure", SEEDS, *keys, *args))))
    slope = np.polyfit(np.log([dims / rows for dims, rows in shapes]), np.log(angles), 1)[0]
    print(f"| {case} | angle ∝ (d/n)^{slope:.2f} |", flush=True)


def stretched() -> None:
    errors("`stretched`", "--preset=stretched")
    errors(
        "`stretched`, whitened",
        "--preset=stretched",
        "--method=kmeans",
        "--set=baselines.whiten=true",
    )
    rate("`cure` on `stretched`")
    rate("the same, not polished", "cure.polish=false")


def shirts() -> None:
    errors("1,000 + 1,000", "--preset=cure-fashion")
    errors(
        "1,000 + 1,000, not polished",
        "--preset=cure-fashion",
        "--method=cure",
        "--set=cure.polish=false",
    )
    uneven = ["--preset=cure-fashion-imbalanced", "--method=cure"]
    errors("2,000 + 500", *uneven)
    errors("500 + 2,000", *uneven, "--set=data.sample=500,2000")


def pairs() -> None:
    """CURE on one sample of each other pair of classes."""
    each = []
    for seed, pair in enumerate(itertools.combinations(CLASSES, 2), start=1):
        if pair != ("T-shirt", "Pullover"):
            keys = [f"--set=data.classes={','.join(pair)}", "--set=findings.count=1"]
            [cure] = run("--preset=cure-fashion", "--method=cure", f"--seed={seed}", *keys)
            each.append(error(cure))
            print(f"| {' and '.join(pair)} | error {each[-1]:.1f}% |", flush=True)
    mean, median = statistics.mean(each), statistics.median(each)
    print(f"| The other {len(each)} pairs | error: mean {mean:.1f}%, median {median:.1f}% |")


def main() -> None:
    print("| Case | Figure |\n| --- | --- |")
    parts = {part.__name__: part for part in (spectral, stretched, shirts, pairs)}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
