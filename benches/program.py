"""Runs the program under test, and prints tables of figures."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Finding = dict[str, Any]


def output(*command: str) -> bytes:
    done = subprocess.run(command, check=False, capture_output=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return done.stdout


def run(*args: str, keep: Path | None = None) -> list[dict[str, Any]]:
    """The methods in the result of `pursuit run ARGS`, which is also written to `keep`."""
    result = output("pursuit", "run", "--json", *args)
    if keep:
        keep.write_bytes(result)
    return list(json.loads(result)["methods"])


def timed(*args: str) -> tuple[float, dict[str, Any]]:
    """The seconds of `pursuit run ARGS`, from start to exit, and its result."""
    began = time.perf_counter()
    result = output("pursuit", "run", "--json", *args)
    return time.perf_counter() - began, json.loads(result)


def search(x: NDArray[np.float64], *args: str) -> tuple[list[Finding], float]:
    """The first method's findings in these rows, and the seconds that the whole program took."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "rows.npy"
        np.save(path, x)
        seconds, result = timed(str(path), *args)
        return result["methods"][0]["findings"], seconds


def members(finding: Finding, x: NDArray[np.float64]) -> NDArray[np.bool_]:
    scores = x @ finding["weights"] + finding["offset"]
    lower = -np.inf if finding["lower"] is None else finding["lower"]
    upper = np.inf if finding["upper"] is None else finding["upper"]
    return np.asarray((scores < lower) | (scores > upper))


def claims_a_group(finding: Finding) -> bool:
    return finding["verdict"] not in ("noise", "tail", "outliers")


def generate(path: Path, rows: int, dims: int, truth: bool = False, seed: int = 1) -> Path:
    """Writes rows of the default model and, if asked, its truth beside them as JSON."""
    truths = [path.with_suffix(".json")] if truth else []
    for old in [path, *truths]:
        old.unlink(missing_ok=True)
    keys = [f"--set=data.{key}" for key in (f"rows={rows}", f"dims={dims}", "noise=0")]
    keys.append(f"--seed={seed}")
    output("pursuit", "generate", *keys, f"--out={path}", *(f"--truth={own}" for own in truths))
    return path


def in_scratch_folders(*parts: Callable[[Path], None]) -> None:
    """Runs the part that the first argument names, or else all."""
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:2] or named:
        with tempfile.TemporaryDirectory() as folder:
            named[name](Path(folder))


def data_folder(usage: str | None) -> Path:
    """The folder that the first argument names."""
    if len(sys.argv) < 2:
        raise SystemExit(usage)
    return Path(sys.argv[1])


def run_parts(parts: Mapping[str, Callable[[], None]]) -> None:
    """Runs the parts that the arguments after the folder name, or else all."""
    for name in sys.argv[2:] or parts:
        parts[name]()


def spread(values: ArrayLike) -> str:
    least, median, most = np.quantile(np.asarray(values, dtype=float), [0, 0.5, 1])
    return f"{median:.2f} ({least:.2f} to {most:.2f})"


def line(*cells: str, header: bool = False) -> None:
    row = f"| {' | '.join(cells)} |"
    print(f"\n{row}\n{'| --- ' * len(cells)}|" if header else row, flush=True)
