"""Puts single errors into clean tables, as people make them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from thinned import Floats

# One row in this many gets an error, and at least five rows do.
ROWS_PER_ERROR = 200
# A column with fewer distinct values is a code, and gets no errors.
LEAST_DISTINCT = 11


class Spoilt(NamedTuple):
    x: Floats
    rows: NDArray[np.int64]
    # The column of each row's error, or None if several columns are equally to blame.
    columns: NDArray[np.int64] | None


def measurements(x: Floats) -> NDArray[np.int64]:
    return np.flatnonzero([len(np.unique(column)) >= LEAST_DISTINCT for column in x.T])


def victims(x: Floats, random: Generator) -> NDArray[np.int64]:
    return random.choice(len(x), max(5, len(x) // ROWS_PER_ERROR), replace=False)


def ten_times(x: Floats, random: Generator) -> Spoilt:
    """A cell that is not zero is ten times too large."""
    x, allowed = x.copy(), measurements(x)
    rows = np.array([row for row in victims(x, random) if x[row, allowed].any()])
    columns = np.array([random.choice(allowed[x[row, allowed] != 0]) for row in rows])
    x[rows, columns] *= 10
    return Spoilt(x, rows, columns)


def from_another_row(x: Floats, random: Generator) -> Spoilt:
    """A cell is from a row that differs by a standard deviation or more, in one of the half of the
    columns that the others predict best."""
    allowed = measurements(x)
    precision = np.linalg.inv(np.corrcoef(x[:, allowed].T) + 1e-6 * np.eye(len(allowed)))
    related = allowed[np.argsort(-np.diag(precision))[: (len(allowed) + 1) // 2]]
    spoilt, rows = x.copy(), victims(x, random)
    columns = random.choice(related, len(rows))
    for row, column in zip(rows, columns, strict=True):
        values = x[:, column]
        spoilt[row, column] = random.choice(values[abs(values - values[row]) >= values.std()])
    return Spoilt(spoilt, rows, columns)


def broken_sum(x: Floats, random: Generator) -> Spoilt:
    """A further column is the sum of three, but is off by 0.2 to 1 of its standard deviation."""
    total = x[:, random.choice(measurements(x), 3, replace=False)].sum(axis=1)
    rows = victims(x, random)
    total[rows] += (
        total.std() * random.uniform(0.2, 1, len(rows)) * random.choice([-1, 1], len(rows))
    )
    return Spoilt(np.column_stack([x, total]), rows, None)


KINDS: dict[str, Callable[[Floats, Generator], Spoilt]] = {
    "Ten times too large": ten_times,
    "From another row": from_another_row,
    "A broken sum": broken_sum,
}
