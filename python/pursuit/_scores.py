"""The scores of a table's rows, from the native library or from a result folder."""

import csv
import re
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._native import _Scores

_SUSPECT_COLUMNS = {"outlier_score": float, "column": object, "value": float, "expected": float}
# The cluster of a row that was left out, as scikit-learn's clusterers call their noise.
NO_CLUSTER = -1


@dataclass
class Scores:
    rows: int
    # The columns of `scores.csv` that the search adds, by name.
    columns: dict[str, NDArray[Any]]
    # Each suspect's position, and its cells in `_SUSPECT_COLUMNS`. The worst comes first.
    suspects: list[tuple[int, float, str, float, float]]
    index: Any

    @classmethod
    def of(cls, native: "_Scores", index: Any) -> "Scores":
        columns: dict[str, NDArray[Any]] = {}
        for name, scores, members in native["findings"]:
            columns[f"{name}_score"] = np.frombuffer(scores, np.float64)
            columns[f"{name}_member"] = np.frombuffer(members, np.bool_)
        for name, clusters in native["clusters"]:
            columns[f"{name}_cluster"] = np.frombuffer(clusters, np.int64)
        suspects = native["suspects"]
        if native["outlier_scores"] is not None:
            outlier_scores = np.frombuffer(native["outlier_scores"], np.float64)
            if suspects is not None:
                columns["suspect"] = np.zeros(len(outlier_scores), np.bool_)
                columns["suspect"][[suspect[0] for suspect in suspects]] = True
            columns["outlier_score"] = outlier_scores
        return cls(native["rows"], columns, suspects or [], index)

    @classmethod
    def read(cls, folder: Path, names: set[str], id_column: str | None) -> "Scores":
        """Reads those of the `names` that a result folder has. The index is its ids."""
        scores = _read_csv(folder / "scores.csv", names | {"row", id_column or "row"})
        columns: dict[str, NDArray[Any]] = {}
        for name, cells in scores.items():
            if name not in names:
                continue
            if name.endswith("_score"):
                columns[name] = np.array([float(cell or "nan") for cell in cells])
            elif name.endswith("_cluster"):
                columns[name] = np.array([int(cell or NO_CLUSTER) for cell in cells])
            else:
                columns[name] = np.array(cells) == "1"
        suspects = []
        # Folders of the first versions have no list of suspects.
        if (folder / "suspects.csv").exists():
            listed = _read_csv(folder / "suspects.csv", {"row", *_SUSPECT_COLUMNS})
            for row, score, column, *numbers in zip(*listed.values(), strict=True):
                value, expected = (float(number or "nan") for number in numbers)
                suspects.append((int(row) - 1, float(score), column, value, expected))
        index = None
        if id_column in scores and find_spec("pandas"):
            import pandas

            ids = scores[id_column]
            are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]*", own) for own in ids)
            index = pandas.Index([int(own) for own in ids] if are_numbers else ids, name=id_column)
        return cls(len(scores["row"]), columns, suspects, index)

    def frame(self) -> Any:
        return data_frame(self.columns, self.index)

    def suspects_frame(self) -> Any:
        rows = np.array([suspect[0] for suspect in self.suspects], dtype=np.int64)
        columns = {
            name: np.array([suspect[place] for suspect in self.suspects], dtype=dtype)
            for place, (name, dtype) in enumerate(_SUSPECT_COLUMNS.items(), 1)
        }
        if not find_spec("pandas"):
            columns = {"position": rows, **columns, "column": columns["column"].astype(str)}
        return data_frame(columns, rows if self.index is None else self.index[rows])


def data_frame(columns: dict[str, Any], index: Any = None) -> Any:
    """A DataFrame of pandas or, for a caller who has only polars, of that."""
    if find_spec("pandas"):
        import pandas

        return pandas.DataFrame(columns, index=index)
    if sys.modules.get("polars"):
        return sys.modules["polars"].DataFrame(columns)
    raise ImportError("a DataFrame needs pandas; each finding's scores and members need only NumPy")


def _read_csv(path: Path, wanted: set[str]) -> dict[str, list[str]]:
    # A carried cell may be a whole document.
    usual_limit = csv.field_size_limit(sys.maxsize)
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            lines = csv.reader(file)
            header = next(lines, [])
            places = [place for place, name in enumerate(header) if name in wanted]
            columns: dict[str, list[str]] = {header[place]: [] for place in places}
            for line in lines:
                if len(line) != len(header):
                    raise ValueError(f"{path}: line {lines.line_num} does not fit the header")
                for place in places:
                    columns[header[place]].append(line[place])
            return columns
    finally:
        csv.field_size_limit(usual_limit)
