"""Each index as a formula, against the built-in one. Run it as `benches/run formulas [NAME...]`."""

import sys

import numpy as np
from program import run

SPARSE = ["data.model=bernoulli-rademacher", "data.p=0.02", "data.rows=9600"]
CASES = [
    ("relu2", "max(0, y)^2", "max(0, y)^2", ["data.rows=2400"]),
    ("kurtosis", "y^4", "-abs(y)", SPARSE),
    ("abs", "-abs(y)", "-abs(y)", SPARSE),
    # Balanced clusters need about d² rows, so absmax finds them only in fewer columns.
    ("absmax", "abs(y)", "abs(y)", ["data.p=0.5", "data.rows=2400"]),
    ("absmax", "abs(y)", "abs(y)", ["data.p=0.5", "data.rows=4800", "data.dims=50"]),
    ("skewness", "y^3", "y^3", ["data.rows=4800"]),
]


def main() -> None:
    print("| Index | Overlap | As a formula | Time, as a multiple |\n" + "| --- " * 4 + "|")
    for method, phi, psi, model in (case for case in CASES if case[0] in (sys.argv[1:] or case)):
        figures = []
        for seed in range(1, 6):
            keys = ["data.dims=300", "findings.test=false", *model]
            both = [
                run(f"--method={method}", f"--seed={seed}", *(f"--set={key}" for key in own))[0]
                for own in (keys, [*keys, f"ascent.phi={phi}", f"ascent.psi={psi}"])
            ]
            overlaps = [own["findings"][0]["metrics"]["overlap"] for own in both]
            figures.append([*overlaps, both[1]["seconds"] / both[0]["seconds"]])
        built_in, typed, ratio = np.mean(figures, axis=0)
        name = f"`{method}`" + (", at d = 50" if "data.dims=50" in model else "")
        print(f"| {name} | {built_in:.3f} | {typed:.3f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
