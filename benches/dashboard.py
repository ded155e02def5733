"""The real dashboard, behind a pty. Linux only."""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from pathlib import Path


class Dashboard:
    def __init__(self, *args: str, columns: int = 120, rows: int = 40) -> None:
        began = time.perf_counter()
        self.pid, self.pty = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
            os.execvp("pursuit", ["pursuit", *args])
        self.wait_for(b"Methods")
        self.first_frame = time.perf_counter() - began

    def wait_for(self, text: bytes) -> None:
        seen = b""
        while text not in seen:
            seen = seen[-len(text) :] + os.read(self.pty, 1 << 16)

    def read_for(self, seconds: float) -> bytes:
        written, end = b"", time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self.pty], [], [], left)[0]:
                written += os.read(self.pty, 1 << 16)
        return written

    def press(self, keys: bytes) -> None:
        os.write(self.pty, keys)

    def slowest_key(self, count: int) -> str:
        waits = []
        for _ in range(count):
            pressed = time.perf_counter()
            self.press(b"?")
            self.wait_for(b"Keys")
            waits.append(time.perf_counter() - pressed)
            self.press(b"?")
            self.read_for(0.3)
        return f"{1000 * max(waits):.0f} ms"

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, field: str) -> float:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1000

    def end(self, hang_up: bool = False) -> float:
        """Seconds from a hangup or SIGTERM to the exit."""
        began = time.perf_counter()
        if hang_up:
            os.close(self.pty)
        else:
            os.kill(self.pid, signal.SIGTERM)
        os.waitpid(self.pid, 0)
        return time.perf_counter() - began
