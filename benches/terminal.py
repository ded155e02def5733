"""What the dashboard costs a link and a machine, measured through a pty at 120 x 40. Linux only.

Run it as `benches/run terminal [link|tour|cost]`, or as `benches/run terminal first FILE...`.
Options among the files, such as `--preset=embeddings`, are passed on.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from dashboard import Dashboard
from program import generate, spread, timed

LONG = "--set=ascent.steps=100000"


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def traffic(case: str, keys: bytes, *args: str) -> None:
    dashboard = Dashboard(*args)
    dashboard.wait_for(b"agreeing")
    dashboard.press(keys)
    rates = [len(dashboard.read_for(2)) / 2000 for _ in range(4)]
    report(f"Output, {case}", f"{sum(rates) / 4:.1f} kB/s; {max(rates):.1f} in the busiest 2 s")
    dashboard.end()


def tour(case: str, *args: str, columns: int = 120, rows: int = 40, ended: bool = True) -> None:
    """Twenty seconds of the tour, after the search has `ended` or while it runs."""
    dashboard = Dashboard(*args, columns=columns, rows=rows)
    if ended:
        dashboard.press(b"f")
        dashboard.wait_for(b"fter")
        dashboard.read_for(1)
    dashboard.press(b"T")
    # No two frames are written within one of these slices.
    slices = [len(dashboard.read_for(0.04)) for _ in range(500)]
    spans = [slices[start : start + 50] for start in range(0, 500, 50)]
    busiest = max(spans, key=sum)
    frames = sum(size > 0 for size in busiest) / 2
    dashboard.press(b" ")
    dashboard.read_for(1)
    cpu = dashboard.cpu_seconds()
    silent = len(dashboard.read_for(3))
    report(
        f"The tour of {case}, at {columns} × {rows}",
        f"{sum(slices) / 20_000:.1f} kB/s; {sum(busiest) / 2000:.1f} in the busiest 2 s, "
        f"at {frames:.0f} frames a second; paused, {silent} bytes "
        f"and {dashboard.cpu_seconds() - cpu:.2f} s of CPU",
    )
    dashboard.end()


def tours() -> None:
    tour("`docs/parts.csv`", "docs/parts.csv", columns=80, rows=24)
    tour("`docs/parts.csv`", "docs/parts.csv")
    tour("the demo, from its first step", ended=False)


def idle() -> None:
    dashboard = Dashboard()
    dashboard.read_for(2)
    for state, keys, settle in [("paused", b" ", 2), ("finished", b"f ", 8)]:
        dashboard.press(keys)
        dashboard.read_for(settle)
        cpu = dashboard.cpu_seconds()
        written = len(dashboard.read_for(5))
        report(f"5 s {state}", f"{written} bytes, {dashboard.cpu_seconds() - cpu:.2f} s of CPU")
    dashboard.end()


def stall() -> None:
    dashboard = Dashboard(LONG)
    dashboard.wait_for(b"agreeing")
    dashboard.press(b"f")

    def cores(wait: float, reading: bool) -> float:
        cpu = dashboard.cpu_seconds()
        if reading:
            dashboard.read_for(wait)
        else:
            time.sleep(wait)
        return (dashboard.cpu_seconds() - cpu) / wait

    free = cores(10, reading=True)
    for _ in range(30):  # repaints, to fill the pty's buffer
        dashboard.press(b"\x0c")
        time.sleep(0.5)
    before, stalled, after = (
        dashboard.megabytes("VmRSS"),
        cores(30, False),
        dashboard.megabytes("VmRSS"),
    )
    report("Cores busy at full speed: link free, link stalled", f"{free:.2f}, {stalled:.2f}")
    report("Memory before and after 30 s of stall", f"{before:.0f} MB, {after:.0f} MB")
    report("SIGTERM to exit, link stalled", f"{dashboard.end():.2f} s")


def fashion() -> None:
    dashboard = Dashboard("--preset=fashion-60000")
    began = time.perf_counter()
    report("`fashion-60000`: first frame", f"{1000 * dashboard.first_frame:.0f} ms")
    dashboard.wait_for(b"agreeing")
    report("`fashion-60000`: first step", f"{time.perf_counter() - began:.1f} s")
    report("`fashion-60000`: slowest of 20 keys", dashboard.slowest_key(20))
    dashboard.wait_for(b"fter")
    dashboard.read_for(3)
    report("`fashion-60000`: peak memory", f"{dashboard.megabytes('VmHWM'):.0f} MB")
    dashboard.press(b"r")
    dashboard.read_for(2)
    report("`fashion-60000`: hangup mid-step to exit", f"{dashboard.end(hang_up=True):.2f} s")


def overhead(case: str, turns: int, *args: str) -> None:
    ratios = []
    for _ in range(turns):
        alone, _ = timed(*args)
        began = time.perf_counter()
        dashboard = Dashboard(*args)
        dashboard.press(b"f")
        dashboard.wait_for(b"fter")
        ratios.append((time.perf_counter() - began) / alone)
        dashboard.end()
    report(f"Full speed, as a multiple of `run`: {case}", spread(ratios))


def largest(folder: Path) -> None:
    """Keys are timed all through reading, preparing and searching."""
    path = generate(folder / "rows.npy", 10_000_000, 100)
    args, waits = [str(path), "--set=data.memory_gb=1"], []
    for _ in range(9):
        dashboard = Dashboard(*args)
        waits.append(1000 * dashboard.first_frame)
        dashboard.end()
    report("10,000,000 × 100: first frame, in ms", spread(waits))
    dashboard = Dashboard(*args)
    report("10,000,000 × 100: slowest of 100 keys", dashboard.slowest_key(100))
    dashboard.end()


def first_findings(path: str, options: list[str]) -> None:
    """From the launch until the screen has a finding of `auto` with members and a bound."""
    waits = []
    for _ in range(3):
        began = time.perf_counter()
        dashboard = Dashboard(path, *options)
        dashboard.wait_for(b"above")
        waits.append(time.perf_counter() - began)
        dashboard.end()
    report(f"First findings in {Path(path).name}, in seconds", spread(waits))


def link() -> None:
    traffic("the demo", b"")
    traffic("`fashion-600`", b"", "--preset=fashion-600")
    restless = ["--set=data.dims=20", "--set=ascent.batches=resample", LONG]
    traffic("a small model at full speed", b"f", *restless)
    idle()
    stall()
    fashion()


def cost(folder: Path) -> None:
    overhead("the demo", 31, "--preset=imbalanced")
    path = generate(folder / "rows.npy", 20_000, 300)
    overhead("`auto` on 20,000 × 300", 9, str(path), "--method=auto")
    largest(folder)


def main() -> None:
    print("| Measure | Figure |\n| --- | --- |", flush=True)
    with tempfile.TemporaryDirectory() as state:
        os.environ.update(XDG_STATE_HOME=state, TERM="xterm")
        parts = sys.argv[1:] or ["link", "tour", "cost"]
        if parts[0] == "first":
            options = [part for part in parts if part.startswith("--")]
            for path in parts[1:]:
                if path not in options:
                    first_findings(path, options)
            return
        if "link" in parts:
            link()
        if "tour" in parts:
            tours()
        if "cost" in parts:
            cost(Path(state))


if __name__ == "__main__":
    main()
