"""The package among other threads, signals and packages, and as a command."""

import os
import pty
import select
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pursuit
import pytest
from conftest import command, planted

# It would take hours.
ENDLESS = {"methods": "abs", "ascent.steps": 1_000_000, "ascent.shortcuts": False}
ENDLESS_ROWS = np.random.default_rng(1).normal(size=(20_000, 50))


class Enough(Exception):
    pass


def python(code, **options):
    return subprocess.Popen([sys.executable, "-c", code], text=True, **options)


def test_other_threads_run_during_a_search_that_reports_its_progress():
    has_begun, has_answered, tasks = threading.Event(), threading.Event(), []

    def watch(task, done):
        tasks.append((task, done))
        if task == "searching":
            has_begun.set()
        if has_answered.is_set():
            raise Enough

    def search():
        with pytest.raises(Enough):
            pursuit.search(ENDLESS_ROWS, set=ENDLESS, progress=watch)

    searcher = threading.Thread(target=search)
    searcher.start()
    assert has_begun.wait(60)
    # A second search needs the GIL for each block of its rows.
    x, group = planted()
    assert (pursuit.search(x).findings[0].members == group).all()
    has_answered.set()
    searcher.join()
    assert tasks[-1][0] == "searching" and 0 <= tasks[-1][1] <= 1


def test_ctrl_c_stops_a_search_and_its_threads():
    code = f"""
import os, time, numpy, pursuit
threads = lambda: len(os.listdir("/proc/self/task"))
x = numpy.random.default_rng(1).normal(size=(20_000, 50))
before = threads()
try:
    pursuit.search(x, set={ENDLESS})
except KeyboardInterrupt:
    while threads() > before:
        time.sleep(0.01)
    print(len(pursuit.search(x[:200, :3]).findings[0].members))
"""
    child = python(code, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        assert "searching" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "200\n"
    finally:
        child.kill()


def test_only_numpy_is_needed():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "scipy", "sklearn", "anndata"]))
import pursuit
assert "numpy" not in sys.modules
import numpy
x = numpy.random.default_rng(1).normal(size=(400, 4))
x[::20] += 9
result = pursuit.search(x, out="saved")
print(result.findings[0].members.sum(), pursuit.load("saved").findings[0].members.sum())
for use in (lambda: pursuit.Pursuit, lambda: result.scores):
    try:
        use()
    except ImportError as error:
        print(error)
"""
    printed = python(code, stdout=subprocess.PIPE).communicate()[0].splitlines()
    assert printed[0] == "20 20" and "scikit-learn" in printed[1] and "pandas" in printed[2]


def test_the_command_has_its_exit_status():
    assert command("--version").stdout == f"pursuit {pursuit.__version__}\n"
    assert command("run", "nowhere.csv").returncode == 2


def test_the_installed_command_opens_a_saved_result_in_the_dashboard():
    pursuit.search(planted()[0], out="saved")
    program = Path(sys.executable).with_name("pursuit")
    child, terminal = pty.fork()
    if child == 0:
        os.execve(program, [program, "saved"], {**os.environ, "TERM": "xterm", "LINES": "40"})
    screen = b""
    while b"5.0%" not in screen:
        assert select.select([terminal], [], [], 60)[0], screen
        screen += os.read(terminal, 1 << 16)
    os.kill(child, signal.SIGTERM)
    with pytest.raises(OSError):
        while os.read(terminal, 1 << 16):
            pass
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGTERM
