"""Tables with a known rare class, made by thinning one class of a public data set.

Half 0 is for settling designs on, and half 1 only for checking them.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets

Floats = NDArray[np.float64]
FASHION = Path("/usr/share/datasets/fashion-mnist")
MOST_COMMON_ROWS = 2000


class Table(NamedTuple):
    name: str
    x: Floats
    rare: NDArray[np.bool_]


def fashion(part: str = "t10k") -> tuple[Floats, NDArray[np.uint8]]:
    def read(name: str, header: int) -> NDArray[np.uint8]:
        raw = gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(raw, np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784).astype(float), read("labels-idx1", 8)


def tables(half: int) -> Iterator[Table]:
    sets = {
        "digits": datasets.load_digits(return_X_y=True),
        "wine": datasets.load_wine(return_X_y=True),
        "iris": datasets.load_iris(return_X_y=True),
        "cancer": datasets.load_breast_cancer(return_X_y=True),
        "fashion": fashion(),
    }
    # Each class is thinned among all the others, and among two of them where there are ten.
    cases = [
        (name, thin, others)
        for name, (_, y) in sets.items()
        for others in ([9, 2] if y.max() == 9 else [int(y.max())])
        for thin in range(int(y.max()) + 1)
    ]
    for number, (name, thin, others) in list(enumerate(cases))[half::2]:
        (x, y), random = sets[name], np.random.default_rng(number)
        classes = random.choice(np.setdiff1d(y, [thin]), others, replace=False)
        common = random.permutation(np.flatnonzero(np.isin(y, classes)))[:MOST_COMMON_ROWS]
        share = random.uniform(0.01, 0.05)
        count = max(3, round(len(common) * share / (1 - share)))
        rare = random.choice(np.flatnonzero(y == thin), count, replace=False)
        rows = random.permutation(np.concatenate([common, rare]))
        yield Table(f"{name} {thin} among {others}", x[rows], y[rows] == thin)
