import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

# Without this, scikit-learn skips its check of the array API. SciPy reads it on import.
os.environ["SCIPY_ARRAY_API"] = "1"

ROOT = Path(__file__).parents[2]


def planted(rows=600, dims=6, seed=1):
    """Gaussian rows, of which every twentieth is moved far along the first two columns."""
    x = np.random.default_rng(seed).normal(size=(rows, dims))
    group = np.arange(rows) % 20 == 0
    x[group, :2] += [7, -7]
    return x, group


def command(*args):
    return subprocess.run(
        [sys.executable, "-m", "pursuit", *map(str, args)], capture_output=True, text=True
    )


def succeeds(*args):
    done = command(*args)
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_scores(path):
    return pd.read_csv(path, float_precision="round_trip")


def assert_same_scores(scores, written):
    """`written` is a `scores.csv`, which has empty cells for a row that was left out."""
    assert list(scores) == list(written)[-scores.shape[1] :]
    for name, column in scores.items():
        blank = {"b": 0, "i": -1, "f": np.nan}[column.dtype.kind]
        np.testing.assert_array_equal(column, written[name].fillna(blank), err_msg=name)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def frame():
    """A table as people have one: an index, text, categories, dates, flags and a gap."""
    x, group = planted()
    table = pd.DataFrame(x, columns=["mass, g", "b", "c", "d", "e", "f"])
    table.index = pd.Index([f"P{number}" for number in range(len(x))], name="part")
    table.insert(2, "site", pd.Categorical(np.arange(len(x)) % 3))
    table["c"] = table["c"].astype("float32")
    table["count"] = pd.array(np.random.default_rng(2).poisson(50, len(x)), dtype="Int64")
    table["made"] = pd.date_range("2024-01-01", periods=len(x))
    table["kind"] = np.where(group, "=odd", "usual")
    table["passed"] = np.arange(len(x)) % 7 == 0
    table.iloc[5, table.columns.get_loc("count")] = pd.NA
    return table
