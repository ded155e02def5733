"""A small group that differs in a few of thousands of columns.

Run it as `benches/run wide [PART [FIRST_SEED]]`, where PART is found, limits, nothing or large.
The design was settled on seeds up to 20, and from 100.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from program import Finding, claims_a_group, line, members, search
from thinned import Floats

RUNS = 20
FIRST_SEED = int(sys.argv[2]) if len(sys.argv) > 2 else 21


def gaussian(shape: tuple[int, int], random: Generator) -> Floats:
    return random.normal(size=shape)


def heavy(shape: tuple[int, int], random: Generator) -> Floats:
    return np.asarray(random.standard_t(5, size=shape) / np.sqrt(5 / 3))


def skewed(shape: tuple[int, int], random: Generator) -> Floats:
    return np.asarray(np.exp(random.normal(size=shape) / 2) / np.sqrt(np.e**0.5 - np.e**0.25))


def skewed_blocks(shape: tuple[int, int], random: Generator) -> Floats:
    """Skewed columns in blocks of ten, within which the Gaussians have correlation 0.5."""
    shared = np.repeat(random.normal(size=(shape[0], shape[1] // 10)), 10, axis=1)
    z = (random.normal(size=shape) + shared) / np.sqrt(2)
    return np.asarray(np.exp(z / 2) / np.sqrt(np.e**0.5 - np.e**0.25))


# Each draws columns of variance 1, and has this many common factors added.
KINDS = {
    "Gaussian": (gaussian, 0),
    "Eight factors": (gaussian, 8),
    "t₅": (heavy, 0),
    "exp(z/2)": (skewed, 0),
    "exp(z/2) in correlated blocks": (skewed_blocks, 0),
}


@dataclass(frozen=True)
class Model:
    rows: int
    size: int
    kind: str = "Gaussian"
    shift: float = 3
    columns: int = 5
    dims: int = 2000

    def draw(self, seed: int) -> tuple[Floats, NDArray[np.bool_]]:
        random = default_rng([self.rows, seed])
        own_part, factors = KINDS[self.kind]
        x = own_part((self.rows, self.dims), random)
        x += random.normal(size=(self.rows, factors)) @ random.normal(size=(factors, self.dims))
        group = random.permutation(self.rows) < self.size
        x[np.ix_(group, random.choice(self.dims, self.columns, replace=False))] += self.shift
        return x, group

    def table(self) -> str:
        return f"{self.rows:,} × {self.dims:,}"

    def methods(self) -> dict[str, list[str]]:
        # With a rank given, `auto` stays among the components. This is the rank that it would take.
        on_components = f"--set=prepare.rank={max(10, self.rows // 30)}"
        return {
            "`auto`": [],
            "`truncated`": ["--method=truncated"],
            "`pca`": ["--method=pca", "--set=findings.test=false"],
            "`auto` on components alone": [on_components],
        }


PROMISED = [Model(rows, size, kind) for rows, size in [(300, 15), (1000, 20)] for kind in KINDS]


def first_f1(findings: list[Finding], x: Floats, group: NDArray[np.bool_]) -> float:
    own = members(findings[0], x) if findings else np.zeros_like(group)
    return float(2 * (own & group).sum() / (own.sum() + group.sum()))


def figures(model: Model, args: list[str], runs: int = RUNS) -> tuple[float, float]:
    """The mean F1 of the first finding, and the longest time."""
    f1s, times = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        x, group = model.draw(seed)
        findings, seconds = search(x, *args)
        f1s.append(first_f1(findings, x, group))
        times.append(seconds)
    return float(np.mean(f1s)), max(times)


def found() -> None:
    line("Table", "Members", "Columns", "`auto`", "`truncated`", "Longest run", header=True)
    for model in PROMISED:
        both = [figures(model, args) for args in list(model.methods().values())[:2]]
        longest = f"{max(seconds for _, seconds in both):.1f} s"
        line(model.table(), str(model.size), model.kind, *(f"{f1:.2f}" for f1, _ in both), longest)


def limits() -> None:
    base = Model(300, 15)
    models = [replace(base, shift=shift) for shift in (3, 2.5, 2)]
    models += [replace(base, size=size) for size in (10, 7)]
    models += [replace(base, columns=3), replace(base, shift=2, columns=10)]
    models += [replace(base, shift=1.5, columns=100), replace(base, size=60, shift=2)]
    line("Members", "Shift", "In columns", *base.methods(), header=True)
    for model in models:
        f1s = [f"{figures(model, args)[0]:.2f}" for args in model.methods().values()]
        line(str(model.size), f"{model.shift:g} SD", str(model.columns), *f1s)


def nothing() -> None:
    headings = ("`auto` claims a group", "lists members", "`truncated` claims", "lists members")
    line("Table", "Columns", "Runs", *headings, header=True)
    for model in PROMISED:
        tally = np.zeros((2, 2), dtype=int)
        for seed in range(FIRST_SEED, FIRST_SEED + RUNS):
            x, _ = replace(model, shift=0).draw(seed)
            for row, args in zip(tally, model.methods().values(), strict=False):
                findings, _ = search(x, *args)
                row += [any(map(claims_a_group, findings)), any(own["size"] for own in findings)]
        line(model.table(), model.kind, str(RUNS), *map(str, tally.flat))


def large() -> None:
    model = Model(5000, 50, dims=5000)
    line("Table", "Method", "F1", "Longest of 3 runs", header=True)
    for name, args in list(model.methods().items())[:3]:
        f1, seconds = figures(model, args, runs=3)
        line(model.table(), name, f"{f1:.2f}", f"{seconds:.0f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (found, limits, nothing, large)}
    for part_name in sys.argv[1:2] or parts:
        parts[part_name]()
