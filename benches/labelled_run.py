"""Runs a preset as a user would, and measures its findings against known classes."""

import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from program import output

# `auto` is not random, so the figures are means over subsamples of the rows.
SUBSAMPLE_SEEDS = range(1, 6)
SUBSAMPLE_SHARE = 0.8


class Run(NamedTuple):
    result: dict[str, Any]
    scores: pd.DataFrame

    def best(self, is_wanted: ArrayLike) -> tuple[float, int]:
        """The best F1 that a finding has for these rows, and that finding's number."""
        wanted = np.asarray(is_wanted, dtype=bool)
        members = self.scores.filter(regex=r"^auto_\d+_member$").to_numpy() == 1
        f1 = 2 * members[wanted].sum(axis=0) / (members.sum(axis=0) + wanted.sum())
        return float(f1.max()), int(f1.argmax()) + 1

    def in_words(self, is_wanted: ArrayLike) -> str:
        return "{:.2f} (#{})".format(*self.best(is_wanted))


def search(*args: str | Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output("pursuit", "run", *map(str, args), f"--out={folder}")
        result = json.loads((Path(folder) / "result.json").read_text())
        return Run(result, pd.read_csv(Path(folder) / "scores.csv", float_precision="round_trip"))
