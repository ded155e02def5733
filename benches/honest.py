"""Whether filling in values, centring batches or ranking makes findings out of Gaussian rows.

Run it as `benches/run honest [gaps] [batches] [ranks] [serial]`. Each case is run on Gaussian rows,
and on fewer seeds with a group planted in them. The rows are made here.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from program import line, output

Floats = NDArray[np.float64]
NULL_SEEDS = range(1, 41)
PLANTED_SEEDS = range(41, 51)
# The planted group's share of the rows, and its distance in standard deviations.
GROUP_SHARE = 0.05
GROUP_DISTANCE = 10.0
# A group counts as found if the first finding's members have this F1.
LEAST_F1 = 0.8
RANKS = ("--set=data.transform=rank",)
FULL_RANK = ("--set=prepare.rank=full",)


class Case(NamedTuple):
    rows: int
    dims: int
    # Of every pair of columns. With None, the variances fall as 1/k² along random axes.
    correlation: float | None
    # The share of missing cells: in every column, or in the first alone.
    missing: float = 0.0
    in_one_column: bool = False
    # Whether the fourth column is the sum of the first three.
    has_sum: bool = False
    log_normal: bool = False
    # The sizes of the batches, which repeat until the rows are used up.
    batches: tuple[int, ...] = ()
    options: tuple[str, ...] = ()

    def words(self) -> str:
        parts = ["any covariance" if self.correlation is None else f"ρ = {self.correlation}"]
        if self.missing:
            parts.append(f"{self.missing:.0%} missing" + " in one column" * self.in_one_column)
        if self.has_sum:
            parts.append("a sum")
        if self.log_normal:
            parts.append("log-normal")
        if self.batches:
            parts.append(f"batches of {' and '.join(map(str, self.batches))}")
        return ", ".join(parts + [f"`{option.removeprefix('--set=')}`" for option in self.options])


GAPS = [
    Case(1000, 12, 0.9, 0.015),
    Case(1000, 12, 0.0, 0.2),
    Case(1000, 12, 0.999, 0.4),
    Case(1000, 12, None, 0.1),
    Case(3000, 4, 0.5, 0.4, in_one_column=True),
    Case(1000, 12, 0.5, 0.1, has_sum=True),
    Case(1000, 12, 0.5, 0.3, has_sum=True),
    Case(300, 60, 0.9, 0.1),
    Case(100, 300, 0.5, 0.1),
    Case(1000, 8, 0.9, 0.1, log_normal=True, options=("--set=data.transform=log",)),
    Case(1000, 8, 0.9, 0.1, has_sum=True, batches=(50,)),
]
BATCHES = [
    Case(100, 78, 0.0, batches=(5,), options=FULL_RANK),
    Case(100, 60, 0.0, batches=(5, 5, 1), options=FULL_RANK),
    Case(100, 50, 0.0, batches=(5,)),
    Case(2000, 20, 0.5, batches=(5,)),
    Case(1000, 10, 0.5, batches=(5, 100, 1)),
]
RANKED = [
    Case(1000, 8, 0.9, options=RANKS),
    Case(1000, 8, 0.99, options=RANKS),
    Case(1000, 8, 0.999, options=RANKS),
    Case(200, 4, 0.99, options=RANKS),
    Case(5000, 3, 0.9999, options=RANKS),
    Case(1000, 20, None, options=RANKS),
    Case(1000, 8, 0.5, has_sum=True, options=RANKS),
    Case(1000, 8, 0.999, log_normal=True, options=RANKS),
    Case(1000, 8, 0.999, 0.1, options=RANKS),
]


def draw(case: Case, random: Generator, group: NDArray[np.bool_]) -> Floats:
    """The case's numbers, with the rows of `group` moved in a random direction."""
    direction = random.normal(size=case.dims)
    x = random.normal(size=(case.rows, case.dims))
    x += np.outer(group, GROUP_DISTANCE * direction / np.linalg.norm(direction))
    if case.correlation is None:
        x = x @ (random.normal(size=(case.dims, case.dims)) / np.arange(1, case.dims + 1)[:, None])
    else:
        common = random.normal(size=(case.rows, 1))
        x = np.sqrt(case.correlation) * common + np.sqrt(1 - case.correlation) * x
    if case.batches:
        x += 3 * random.normal(size=x.shape)[batch_of_rows(case)]
    if case.has_sum:
        x[:, 3] = x[:, :3].sum(axis=1)
    is_missing = random.random(x.shape) < case.missing
    if case.in_one_column:
        is_missing[:, 1:] = False
    return np.where(is_missing, np.nan, np.exp(x) if case.log_normal else x)


def batch_of_rows(case: Case) -> NDArray[np.int64]:
    return np.repeat(np.arange(case.rows), np.resize(case.batches, case.rows))[: case.rows]


def write(path: Path, x: Floats, batches: NDArray[np.int64] | None = None) -> None:
    names = [f"x{column}" for column in range(x.shape[1])]
    if batches is not None:
        x, names = np.column_stack([x, batches]), [*names, "batch"]
    np.savetxt(path, x, fmt="%.17g", delimiter=",", header=",".join(names), comments="")


def search(case: Case, x: Floats, *options: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "rows.csv"
        write(path, x, batch_of_rows(case) if case.batches else None)
        adjust = ["--adjust=batch"] if case.batches else []
        result = output("pursuit", "run", "--json", str(path), *adjust, *case.options, *options)
    return dict(json.loads(result))


def has_false_finding(case: Case, seed: int) -> bool:
    result = search(case, draw(case, default_rng(seed), np.zeros(case.rows, dtype=bool)))
    return any(finding["verdict"] != "noise" for finding in result["methods"][0]["findings"])


def finds_group(case: Case, seed: int) -> bool:
    random = default_rng(seed)
    group = random.permutation(case.rows) < GROUP_SHARE * case.rows
    with tempfile.TemporaryDirectory() as out:
        search(case, draw(case, random, group), f"--out={out}")
        scores = np.genfromtxt(Path(out) / "scores.csv", delimiter=",", names=True)
    is_searched = ~np.isnan(scores["auto_1_score"])
    members, group = scores["auto_1_member"][is_searched] == 1, group[is_searched]
    return bool(2 * (members & group).sum() >= LEAST_F1 * (members.sum() + group.sum()))


def measure(cases: list[Case]) -> None:
    line("Case", "Shape", "With a finding other than `noise`", "Group found", header=True)
    for case in cases:
        false = sum(has_false_finding(case, seed) for seed in NULL_SEEDS)
        found = sum(finds_group(case, seed) for seed in PLANTED_SEEDS)
        counts = f"{false} of {len(NULL_SEEDS)}", f"{found} of {len(PLANTED_SEEDS)}"
        line(case.words(), f"{case.rows:,} × {case.dims}", *counts)


def serial() -> None:
    def autoregressive(x: Floats, correlation: float) -> Floats:
        for row in range(1, len(x)):
            x[row] += correlation * x[row - 1]
        return x

    def by_first_column(x: Floats) -> Floats:
        return np.asarray((x + 3 * x[:, :1])[np.argsort(x[:, 0])])

    def by_class(x: Floats) -> Floats:
        return np.asarray(x + 5 * x[::-1][np.arange(len(x)) // 50])

    orders: dict[str, Callable[[Floats], Floats]] = {
        "Independent": lambda x: x,
        "Sorted by a column": by_first_column,
        "Sorted into classes of 50": by_class,
        "Autoregressive, 0.5": lambda x: autoregressive(x, 0.5),
        "Autoregressive, 0.9": lambda x: autoregressive(x, 0.9),
        "Random walks": lambda x: autoregressive(x, 1.0),
    }
    shapes = [(30, 5), (100, 1000), (200, 10), (2000, 20)]
    line("Rows", *(f"{rows:,} × {dims:,}" for rows, dims in shapes), header=True)
    for name, order in orders.items():
        cells = []
        for rows, dims in shapes:
            warned = 0
            for seed in NULL_SEEDS:
                x = order(default_rng(seed).normal(size=(rows, dims)))
                result = search(Case(rows, dims, 0.0), x, "--method=pca")
                warned += any(warning["code"] == "serial" for warning in result["warnings"])
            cells.append(f"{warned} of {len(NULL_SEEDS)}")
        line(name, *cells)


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "gaps": lambda: measure(GAPS),
        "batches": lambda: measure(BATCHES),
        "ranks": lambda: measure(RANKED),
        "serial": serial,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
