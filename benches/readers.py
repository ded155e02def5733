"""Checks our FCS reader against FlowIO's, cell by cell.

Run it as `benches/run readers [FILE.fcs ...]`. One file that FlowIO writes is always checked.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from flowio import FlowData, create_fcs


def check(path: Path, out: Path) -> None:
    """Has `pursuit` carry all columns but one, so that `scores.csv` shows them as it read them."""
    peer = FlowData(str(path), ignore_offset_error=True)
    names = [marker or name for marker, name in zip(peer.pns_labels, peer.pnn_labels, strict=True)]
    theirs = peer.as_array()
    compared = [j for j in range(1, len(names)) if j != peer.time_index]
    command = ["pursuit", "run", str(path), "--method=pca", f"--columns={names[0]}", f"--out={out}"]
    subprocess.run(command, check=True, capture_output=True)
    carried = json.loads((out / "result.json").read_text())["reading"]["carried"]
    ours = np.loadtxt(out / "scores.csv", delimiter=",", skiprows=1, usecols=compared)
    if [column["name"] for column in carried] != [name.strip() for name in names[1:]]:
        raise SystemExit(f"{path.name}: the names differ")
    np.testing.assert_allclose(ours, theirs[:, compared], rtol=1e-6, err_msg=path.name)
    print(f"{path.name}: {len(theirs):,} events of {len(names)} channels agree")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch) / "flowio.fcs"
        events = np.random.default_rng(1).lognormal(3, 2, (5000, 4))
        with written.open("wb") as file:
            markers = ["", "CD3", "CD4/CD8", "Größe"]
            create_fcs(file, events.ravel().tolist(), ["FSC-A", "FL1", "FL2", "FL3"], markers)
        for path in [written, *map(Path, sys.argv[1:])]:
            check(path, Path(scratch) / "out")


if __name__ == "__main__":
    main()
