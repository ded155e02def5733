"""The Python package beside the command, on 1,000,000 × 30 numbers in f32.

Run it as `benches/run notebook`. Linux only.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from program import generate, line, output, spread
from scale import measured

TURNS = 5
# It prints the seconds of the search, what it adds to the peak, and the findings' sizes.
IN_PYTHON = """
import re, sys, time, numpy, pursuit
status = lambda: open("/proc/self/status").read()
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", status())[1]) * 1024 / 1e6
x = numpy.load(sys.argv[1])
before, began = peak(), time.perf_counter()
result = pursuit.search(x, progress=False)
print(time.perf_counter() - began, peak() - before, *(own.size for own in result.findings))
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = generate(Path(folder) / "rows.npy", 1_000_000, 30)
        np.save(path, np.load(path).astype(np.float32))
        costs: dict[str, list[tuple[float, float]]] = {
            "`pursuit.search`": [],
            "`pursuit run --json`": [],
        }
        in_python, as_command = costs.values()
        for _ in range(TURNS):
            seconds, added, *sizes = map(
                float, output(sys.executable, "-c", IN_PYTHON, str(path)).split()
            )
            in_python.append((seconds, added))
            seconds, peak, result = measured(str(path))
            as_command.append((seconds, peak))
            if sizes != [own["size"] for own in result["methods"][0]["findings"]]:
                raise SystemExit("the two have other findings")
    line("Of a table of 120 MB", "Seconds", "Memory beyond the array, MB", header=True)
    for name, own in costs.items():
        line(name, spread([cost[0] for cost in own]), f"{max(cost[1] for cost in own):.0f}")
