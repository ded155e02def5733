"""`auto` on tables whose columns are ugly but hold no group, and with a group planted beside them.

Run it as `benches/run ugly [FIRST_SEED]`. The design was settled on seeds from 1000.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.random import Generator, default_rng
from program import claims_a_group, line, members, search
from scipy import stats
from thinned import Floats

RUNS = 20
# Each takes correlated Gaussian columns, and makes ugly ones of them.
Disfigure = Callable[[Floats, Generator], Floats]


def flags(z: Floats, random: Generator) -> Floats:
    shares = np.exp(random.uniform(-4.5, -0.7, z.shape[1]))
    return np.asarray(stats.norm.cdf(z) < shares, dtype=float)


def one_hot(z: Floats, random: Generator) -> Floats:
    sizes = random.integers(3, 8, max(1, z.shape[1] // 4))
    levels = [random.choice(size, len(z), p=random.dirichlet([2] * size)) for size in sizes]
    return np.hstack([np.eye(size)[level] for size, level in zip(sizes, levels, strict=True)])


def counts(z: Floats, random: Generator) -> Floats:
    return random.poisson(np.exp(random.uniform(-2.5, 2.5, z.shape[1]) + 0.7 * z)).astype(float)


def ratings(z: Floats, random: Generator) -> Floats:
    return np.asarray(np.clip(np.round(random.uniform(2, 4.5, z.shape[1]) + 1.1 * z), 1, 5))


def zero_inflated(z: Floats, random: Generator) -> Floats:
    amounts = np.exp(3 + random.uniform(0.2, 1.2, z.shape[1]) * z)
    return np.asarray(amounts * (random.random(z.shape) < random.uniform(0.05, 0.7, z.shape[1])))


def capped(z: Floats, random: Generator) -> Floats:
    floors, caps = random.uniform(-3, -0.5, z.shape[1]), random.uniform(0.5, 2, z.shape[1])
    return np.asarray(np.clip(z, floors, caps))


def skewed(z: Floats, random: Generator) -> Floats:
    return np.asarray(np.exp(random.uniform(0.4, 1.4, z.shape[1]) * z))


def ratios(z: Floats, random: Generator) -> Floats:
    """Some amounts, their ratios, and a ratio whose denominator comes near zero."""
    amounts = np.exp(0.6 * z[:, : z.shape[1] // 2 + 1])
    wild = z[:, -1:] / (random.uniform(0, 3) + z[:, -2:-1])
    return np.hstack([amounts, amounts[:, 1:] / amounts[:, :-1], wild])


KINDS: dict[str, Disfigure] = {
    "Flags": flags,
    "One-hot sets": one_hot,
    "Counts": counts,
    "Ratings": ratings,
    "Zero-inflated": zero_inflated,
    "Capped": capped,
    "Skewed": skewed,
    "Ratios": ratios,
}


def mixed(z: Floats, random: Generator) -> Floats:
    def two_columns() -> Floats:
        return z[:, random.choice(z.shape[1], 2, replace=False)] + random.normal(size=(len(z), 2))

    return np.hstack([kind(two_columns() / np.sqrt(2), random) for kind in KINDS.values()])


def ugly_table(disfigure: Disfigure, random: Generator) -> Floats:
    """It has two common factors of any strength, and up to four Gaussian columns besides."""
    rows, dims = int(random.choice([1000, 2000, 5000])), int(random.integers(4, 21))
    loadings = random.uniform(0, 1.2) * random.normal(size=(2, dims))
    z = random.normal(size=(rows, dims)) + random.normal(size=(rows, 2)) @ loadings
    gaussian = random.normal(size=(rows, random.integers(0, 5)))
    return np.hstack([disfigure(z / z.std(axis=0), random), gaussian])


def comes_first(x: Floats, random: Generator) -> bool:
    """Whether the first finding is a group of 2% that lies 7 SD out in six more columns."""
    group = random.permutation(len(x)) < 0.02 * len(x)
    direction = random.normal(size=6)
    shift = 7 * np.outer(group, direction / np.linalg.norm(direction))
    x = np.hstack([x, random.normal(size=shift.shape) + shift])
    found = [members(finding, x) for finding in search(x)[0][:1]]
    return any(2 * (own & group).sum() >= 0.8 * (own.sum() + group.sum()) for own in found)


def main() -> None:
    first_seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    headings = ("A group is claimed", "More than the columns' shapes", "A planted group is first")
    line("Columns", "Runs", *headings, header=True)
    totals = np.zeros(4, dtype=int)
    for number, (name, disfigure) in enumerate({**KINDS, "All of these": mixed}.items()):
        tally = np.zeros(4, dtype=int)
        for seed in range(first_seed, first_seed + RUNS):
            random = default_rng([number, seed])
            x = ugly_table(disfigure, random)
            findings, _ = search(x)
            is_beyond = any(finding.get("beyond_columns") for finding in findings)
            tally += [1, any(map(claims_a_group, findings)), is_beyond, comes_first(x, random)]
        line(name, *map(str, tally))
        totals += tally
    line("**In all**", *map(str, totals))


if __name__ == "__main__":
    main()
