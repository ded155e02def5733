"""Where a result gets all that needs its rows: a fresh search, a folder, or a pickle."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from . import _native
from ._messages import Progress, reporting, warn
from ._scores import Scores

# The roles of the columns that may name the rows, in the order in which they are preferred.
_ID_ROLES = ("id", "identifier", "row names")


class Source(Protocol):
    def summary(self) -> str: ...
    def html(self) -> str: ...
    def scores(self, details: dict[str, Any]) -> Scores: ...
    def save(self, folder: Path) -> None: ...


def index_of(table: object, details: dict[str, Any]) -> Any:
    """The index of the rows that a result with these `details` reads from a table, if any."""
    is_transposed = details["reading"]["keys"].get("data.transpose")
    return None if is_transposed else getattr(table, "index", None)


@dataclass
class Search:
    analysis: _native.Analysis
    table: object
    progress: bool | Progress

    def summary(self) -> str:
        with reporting(self.progress) as show:
            return self.analysis.summary(show)

    def html(self) -> str:
        with reporting(self.progress) as show:
            return self.analysis.html(show)

    def scores(self, details: dict[str, Any]) -> Scores:
        with reporting(self.progress) as show:
            return Scores.of(self.analysis.scores(show), index_of(self.table, details))

    def save(self, folder: Path) -> None:
        with reporting(self.progress) as show:
            warnings = self.analysis.save(folder, show)
        warn(warnings)


@dataclass
class Folder:
    path: Path
    report: _native.Report

    def summary(self) -> str:
        return self.report.summary(self.path.name)

    def html(self) -> str:
        return (self.path / "report.html").read_text(encoding="utf-8")

    def scores(self, details: dict[str, Any]) -> Scores:
        carried = details["reading"]["carried"]
        ids = (own["name"] for role in _ID_ROLES for own in carried if own["why"] == role)
        return Scores.read(self.path, set(self.report.score_names()), next(ids, None))

    def save(self, folder: Path) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ValueError(f"{folder} is not empty; a loaded result is copied to a new folder")
        if folder.resolve().is_relative_to(self.path.resolve()):
            raise ValueError(f"{folder} lies within the result's own folder; choose another")
        shutil.copytree(self.path, folder, dirs_exist_ok=True)


@dataclass
class Pickled:
    text: str
    page: str
    of_rows: Scores

    def summary(self) -> str:
        return self.text

    def html(self) -> str:
        return self.page

    def scores(self, details: dict[str, Any]) -> Scores:
        return self.of_rows

    def save(self, folder: Path) -> None:
        raise ValueError("a result folder needs the table, which a pickle does not hold")
