"""Tables with several classes, some of them rare.

Fresh ones are made by thinning two or three classes of a whole data set. The data sets named in
HELD_OUT played no part in designing `auto`, apart from the tables of them that FOLDER/groups holds.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from thinned import Floats, fashion

NO_CLASS = ("ungated", "Unlabeled")
FEWEST_RARE_ROWS = 8
LARGEST_RARE_SHARE = 0.065
MOST_COMMON_ROWS = 4000
MOST_CLASSES = 10
HELD_OUT = ("digits", "fashion", "letter", "satellite")
TABLES_PER_DATA_SET = 6


class Labelled(NamedTuple):
    name: str
    x: Floats
    labels: NDArray[np.str_]

    def rare_classes(self) -> list[NDArray[np.bool_]]:
        names, sizes = np.unique(self.labels, return_counts=True)
        return [
            self.labels == name
            for name, size in zip(names, sizes, strict=True)
            if FEWEST_RARE_ROWS <= size <= LARGEST_RARE_SHARE * len(self.x) and name not in NO_CLASS
        ]

    def holds_components(self) -> bool:
        """Principal components share one unit, so no method scales them one by one."""
        return self.name.endswith("-pcs")


def read(path: Path) -> Labelled:
    arrays = np.load(path)
    return Labelled(path.stem, arrays["X"].astype(float), arrays["y"].astype(str))


def in_folder(folder: Path) -> Iterator[Labelled]:
    return map(read, sorted(folder.glob("*.npz")))


def thinned(whole: Labelled, seed: int) -> Labelled:
    random = np.random.default_rng(seed)
    classes = random.permutation(np.unique(whole.labels))[:MOST_CLASSES]
    rare_count = 2 if len(classes) < MOST_CLASSES else int(random.integers(2, 4))
    is_common = np.isin(whole.labels, classes[rare_count:])
    parts = [random.permutation(np.flatnonzero(is_common))[:MOST_COMMON_ROWS]]
    for name in classes[:rare_count]:
        size = max(FEWEST_RARE_ROWS, round(len(parts[0]) * random.uniform(0.008, 0.03)))
        parts.append(random.permutation(np.flatnonzero(whole.labels == name))[:size])
    rows = random.permutation(np.concatenate(parts))
    return Labelled(f"{whole.name} {seed}", whole.x[rows], whole.labels[rows])


def held_out(classes: Path) -> Iterator[Labelled]:
    """`classes` is the folder with letter.npz and satellite.npz."""
    bundled = {"digits": datasets.load_digits(return_X_y=True), "fashion": fashion()}
    for name in HELD_OUT:
        if name in bundled:
            whole = Labelled(name, bundled[name][0], bundled[name][1].astype(str))
        else:
            whole = read(classes / f"{name}.npz")
        for seed in range(1, TABLES_PER_DATA_SET + 1):
            yield thinned(whole, seed)
