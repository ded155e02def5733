"""The peer of step.rs: for each line read, prints the seconds of a step and its peak GFLOPS."""

import sys
import time

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits


def main() -> None:
    rows, dims, starts, steps, threads = map(int, sys.argv[1:])
    if not any(library["internal_api"] == "openblas" for library in threadpool_info()):
        sys.exit("this NumPy does not use OpenBLAS")
    threadpool_limits(threads)

    x = np.random.default_rng(1).standard_normal((rows, dims), dtype=np.float32)
    u = np.ascontiguousarray(x[:starts].T / np.linalg.norm(x[:starts], axis=1))
    y = np.empty((rows, starts), dtype=np.float32)
    best, best_values = u.copy(), np.full(starts, -np.inf, dtype=np.float32)
    square, product = np.ones((2, 2048, 2048), dtype=np.float32)

    for _ in sys.stdin:
        began = time.perf_counter()
        for _step in range(steps):
            np.matmul(x, u, out=y)
            np.maximum(y, 0, out=y)
            values = np.einsum("ij,ij->j", y, y) / rows
            better = values > best_values
            best[:, better], best_values[better] = u[:, better], values[better]
            g = x.T @ y
            g *= 2 / rows
            g -= np.einsum("ij,ij->j", g, u) * u
            u += 2.5 * g
            u /= np.linalg.norm(u, axis=0)
        step, began = (time.perf_counter() - began) / steps, time.perf_counter()
        np.matmul(square, square, out=product)
        print(step, 2e-9 * len(square) ** 3 / (time.perf_counter() - began), flush=True)


if __name__ == "__main__":
    main()
