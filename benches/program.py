"""Runs the program under test."""

import json
import subprocess
from typing import Any


def run(*args: str) -> list[dict[str, Any]]:
    """The methods in the result of `pursuit run ARGS`."""
    done = subprocess.run(["pursuit", "run", "--json", *args], check=False, capture_output=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return list(json.loads(done.stdout)["methods"])
