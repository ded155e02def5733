"""What a search tells its user: warnings, and progress."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ._keywords import with_keywords

Progress = Callable[[str, float | None], object]

# A short search shows no progress. After this many seconds, a screen is redrawn as often as it is
# asked to, and a log gets a line every few seconds.
_QUIET_SECONDS = 1.0
_LOG_SECONDS = 5.0


class PursuitWarning(UserWarning):
    """Something was left out or changed on the way. `code` is its kind, such as `"imputed"`."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def warn(messages: Iterable[tuple[str, str]]) -> None:
    """Raises a warning for each code and message, at the line that called this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    for code, message in messages:
        warnings.warn(PursuitWarning(with_keywords(message), code), stacklevel=level)


class _ProgressLine:
    """Progress on standard error: one line on a terminal or in Jupyter, and many in a log."""

    def __init__(self) -> None:
        self.can_redraw = "ipykernel" in sys.modules or sys.stderr.isatty()
        self.next_due = time.monotonic() + (_QUIET_SECONDS if self.can_redraw else _LOG_SECONDS)
        self.drawn = ""

    def show(self, task: str, done: float | None) -> None:
        if time.monotonic() < self.next_due:
            return
        line = task if done is None else f"{task} {done:.0%}"
        if self.can_redraw:
            self.draw(line)
        else:
            print(line, file=sys.stderr, flush=True)
            self.next_due = time.monotonic() + _LOG_SECONDS

    def draw(self, line: str) -> None:
        if line != self.drawn:
            end = "" if line else "\r"
            print("\r" + line.ljust(len(self.drawn)), end=end, file=sys.stderr, flush=True)
            self.drawn = line


@contextmanager
def reporting(progress: bool | Progress) -> Iterator[Progress]:
    """The function to call with each task and its share that is done."""
    if callable(progress):
        yield progress
    elif not progress or sys.stderr is None:
        yield lambda task, done: None
    else:
        line = _ProgressLine()
        try:
            yield line.show
        finally:
            line.draw("")
