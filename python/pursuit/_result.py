"""The result of a search, fresh or from its folder."""

import html
import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _tables
from ._findings import Finding, Node, Tree
from ._messages import Progress, reporting, warn
from ._scores import Scores
from ._sources import Folder, Pickled, Source, index_of


class Result:
    """What a search found. It prints as `pursuit run` does, and shows as the report in Jupyter.

    Get one from `search` or `load`.
    """

    def __init__(
        self, report: _native.Report, source: Source, progress: bool | Progress = True
    ) -> None:
        self._report = report
        self._source = source
        self._progress = progress

    @cached_property
    def details(self) -> dict[str, Any]:
        """All of `result.json`."""
        return dict(json.loads(self._report.to_json()))

    @property
    def columns(self) -> list[str]:
        """The columns that were searched, in the order of each finding's weights."""
        return list(self.details["columns"])

    @cached_property
    def findings(self) -> list[Finding]:
        """Each method's findings, best first. The last ones may be noise, with no members."""
        methods = self.details["methods"]
        stored = [(method["name"], own) for method in methods for own in method["findings"]]
        explained = zip(stored, self._report.explanations(), strict=True)
        return [
            Finding(
                name=name,
                method=method,
                verdict=own["verdict"],
                size=own["size"],
                p_value=own["p_value"],
                stability=own["stability"],
                columns=columns,
                rule=rule,
                weights=np.array(own["weights"], dtype=np.float64),
                offset=own["offset"],
                lower=own["lower"],
                upper=own["upper"],
                details=own,
                _text=text,
                _column=self._column,
            )
            for (method, own), (name, text, columns, rule) in explained
        ]

    @cached_property
    def scores(self) -> Any:
        """A DataFrame with the table's index, and the columns that `scores.csv` adds.

        Those are `auto_1_score`, `auto_1_member` and so on, `tree_cluster` or another method's
        clusters, `suspect` and `outlier_score`. A row that was left out has NaN, False and -1.
        """
        return self._scores.frame()

    @cached_property
    def suspects(self) -> Any:
        """A DataFrame of the rows that are odd by themselves, worst first.

        It has the table's index, and for each row the column to blame, the value there, and the
        value that rows like it have.
        """
        return self._scores.suspects_frame()

    @cached_property
    def tree(self) -> Tree | None:
        """The tree of groups, if `tree` was one of the methods."""
        if (tree := self._report.tree()) is None:
            return None
        method, name, text, lines = tree
        stored = self.details["methods"][method]["clustering"]["tree"]
        nodes = {
            id: Node(id, size, stored[id].get("cluster"), stored[id].get("name"), rule, stored[id])
            for id, size, rule in lines
        }
        return Tree(nodes, name, text, self._column)

    def apply(self, table: object, *, threads: int | None = None) -> Any:
        """Scores new rows as `pursuit apply` does, and returns a DataFrame like `scores`.

        The table may be of any kind that `search` takes. Its columns are found by name.
        """
        rows = _tables.describe(table, self._report.matrix_key())
        index = index_of(rows, self.details)
        return score(self._report, rows, threads, self._progress, index).frame()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the result folder of `pursuit run --out`, which `load` and the command open.

        A table that was not a file is written into it too, so that the dashboard has its rows.
        """
        self._source.save(Path(folder).expanduser())

    def to_html(self) -> str:
        """The text of `report.html`."""
        return self._source.html()

    def _repr_html_(self) -> str:
        # In a frame of its own, the report's styles and the notebook's leave each other alone.
        style = "width:100%;height:42rem;border:0;resize:vertical"
        page = html.escape(self.to_html())
        return f'<iframe title="pursuit report" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return self._source.summary().rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        source = Pickled(self._source.summary(), self._source.html(), self._scores)
        return _unpickled, (self._report.to_json(), source)

    @cached_property
    def _scores(self) -> Scores:
        return self._source.scores(self.details)

    def _column(self, name: str) -> NDArray[Any]:
        return self._scores.columns[name]


def _unpickled(report: str, source: Source) -> Result:
    return Result(_native.Report(report), source)


def load(folder: str | os.PathLike[str]) -> Result:
    """Opens a result folder that `Result.save`, `pursuit run --out` or the dashboard wrote.

    The index of its DataFrames is the rows' ids as `scores.csv` has them, or else their positions.
    """
    folder = Path(folder).expanduser().absolute()
    file = folder if folder.is_file() else folder / "result.json"
    try:
        report = _native.Report(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ValueError(f"{file}: {cause}") from None
    return Result(report, Folder(file.parent, report))


def score(
    report: _native.Report,
    rows: _tables.Table | Path,
    threads: int | None,
    progress: bool | Progress,
    index: Any = None,
) -> Scores:
    """The scores of new rows."""
    with reporting(progress) as show:
        scores = report.score(rows, threads, show)
    warn(scores["warnings"])
    return Scores.of(scores, index)
