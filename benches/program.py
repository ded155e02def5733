"""Runs the program under test."""

import json
import subprocess
from typing import Any


def run(*args: str) -> list[dict[str, Any]]:
    """The methods in the result of `pursuit run ARGS`."""
    done = subprocess.run(["pursuit", "run", "--json", *args], check=True, stdout=subprocess.PIPE)
    return list(json.loads(done.stdout)["methods"])
