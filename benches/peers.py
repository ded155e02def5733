"""What a skilled notebook user would write. Each gives its seconds, and its directions' scores."""

import gzip
import math
import time
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import FastICA

Floats = NDArray[np.float32]


def load(path: Path) -> Floats:
    if path.suffix == ".npy":
        return np.asarray(np.load(path), dtype=np.float32)
    pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
    return pixels.reshape(-1, 784).astype(np.float32)


def relu2(path: Path) -> tuple[float, Floats]:
    """The paper's algorithm on whitened rows: in f32, all starts at once, in blocks, in place."""
    began, starts, block = time.perf_counter(), 400, 1024
    x = load(path)
    rows, dims = x.shape
    x -= x.mean(axis=0)
    variances, axes = np.linalg.eigh(x.T @ x / rows)
    z = x @ (axes / np.sqrt(variances))
    best = z[np.random.default_rng(1).choice(rows, starts, replace=False)].T.copy()
    best /= np.linalg.norm(best, axis=0)
    scores = np.empty((block, starts), dtype=np.float32)
    best_values = np.full(starts, -np.inf, dtype=np.float32)
    for eta in (2.5, 0.5):
        u = best.copy()
        for _ in range(math.ceil(2 * math.log2(dims))):
            g = np.zeros_like(u)
            for first in range(0, rows, block):
                some = z[first : first + block]
                y = np.matmul(some, u, out=scores[: len(some)])
                g += some.T @ np.maximum(y, 0, out=y)
            # The index is homogeneous, so its value is half of <g, u> and costs no pass.
            g *= 2 / rows
            along = np.einsum("ij,ij->j", g, u)
            better = along > best_values
            best[:, better], best_values[better] = u[:, better], along[better]
            u += eta * (g - along * u)
            u /= np.linalg.norm(u, axis=0)
    found = z @ best[:, [best_values.argmax()]]
    return time.perf_counter() - began, found


def fastica(path: Path, components: int | None) -> tuple[float, Floats]:
    """With the faster of its two ways to whiten."""
    began = time.perf_counter()
    ica = FastICA(components, whiten_solver="eigh", random_state=1)
    found = ica.fit_transform(load(path))
    return time.perf_counter() - began, found


def read_csv(path: Path) -> tuple[float, Floats]:
    began = time.perf_counter()
    frame = pd.read_csv(path, dtype=np.float32)
    return time.perf_counter() - began, frame.to_numpy()
