"""Runs the program under test."""

import json
import subprocess
from pathlib import Path
from typing import Any


def run(*args: str, keep: Path | None = None) -> list[dict[str, Any]]:
    """The methods in the result of `pursuit run ARGS`, which is also written to `keep`."""
    done = subprocess.run(["pursuit", "run", "--json", *args], check=False, capture_output=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    if keep:
        keep.write_bytes(done.stdout)
    return list(json.loads(done.stdout)["methods"])
