"""`search`: from a table and keywords to a result."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _columns, _native, _tables
from ._messages import Progress, reporting, warn
from ._result import Result
from ._sources import Search
from ._tables import Table

Names = str | int | Iterable[str | int]
FilePath = str | os.PathLike[str]


def search(
    table: object,
    *,
    preset: FilePath | None = None,
    method: str | Sequence[str] | None = None,
    label: Any = None,
    label_file: FilePath | None = None,
    meta: Any = None,
    id: Names | None = None,
    columns: Names | None = None,
    exclude: Names | None = None,
    where: str | Sequence[str] | None = None,
    adjust: str | int | None = None,
    given: Names | None = None,
    like: Any = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: FilePath | None = None,
    progress: bool | Progress = True,
) -> Result:
    """Finds the small groups in a table. The keywords are the options of `pursuit run`.

    Args:
        table: A NumPy array, a pandas or polars DataFrame, a SciPy sparse matrix, an AnnData, or
            the path of any file that the command reads. Each row is an observation.
        preset: A built-in preset such as `"counts"`, one of your own, or a TOML file.
        method: One or several methods, such as `["auto", "tree"]`. The default is `"auto"`.
        label: The column of labels, or a label for each row. No search sees them.
        label_file: A file with a label for each row.
        meta: A DataFrame or a file with one row for each row of the table. Its columns are carried.
        id: Columns that name the rows. A DataFrame's index does so too.
        columns: Search only these columns; `*` and `?` are wildcards. The columns of an array are
            `c1`, `c2` and so on, or their positions from 0.
        exclude: Keep these columns out of the search.
        where: Search only such rows, as in `"site=A"` or `"age>=40"`.
        adjust: Centre the rows within each batch of this column.
        given: Search only what these columns do not explain.
        like: Find more rows like these. Give labels of the index, positions from 0 if there is no
            index, a boolean for each row, or ids as text. For a file, numbers are those of
            `--like`, which count from 1.
        seed: Fixes everything that is random.
        set: Any keys of a preset, such as `{"data.transform": "log", "findings.count": 20}`.
        threads: How many threads to use. The default is one a core, and the result is the same.
        out: A folder to save the result in.
        progress: Whether a long search shows its progress on standard error. A function is called
            with each task's name, and its share that is done or None.

    Raises:
        ValueError: If the table or an option is at fault, with the command's message.
        KeyboardInterrupt: On Ctrl-C, which stops the search.
    """
    settings = preset_with(preset, set)
    rows = _tables.describe(table, settings.matrix_key())

    if isinstance(meta, str | os.PathLike):
        set_key(settings, "data.meta", Path(meta).expanduser())
    elif meta is not None:
        if not any(_columns.is_a(meta, module, "DataFrame") for module in ("pandas", "polars")):
            raise ValueError("meta must be a DataFrame or the path of a file")
        _in_memory(rows, "meta").add(_columns.carried(meta), "meta")
    if label is not None and not _is_one_name(label):
        label = _add_labels(_in_memory(rows, "label"), label)

    keys = {
        "methods": method,
        "data.label_file": label_file and Path(label_file).expanduser(),
        "data.where": [where] if isinstance(where, str) else where,
        "data.like": None if like is None else _examples(like, rows),
        "seed": seed,
    }
    for key, value in keys.items():
        if value is not None:
            set_key(settings, key, value)
    for key, name in {"label": label, "adjust": adjust}.items():
        if name is not None:
            settings.set_json(f"data.{key}", json.dumps(_column_name(name, rows)))
    for key, names in {"id": id, "columns": columns, "exclude": exclude, "given": given}.items():
        if names is not None:
            set_key(settings, f"data.{key}", _column_names(names, rows))

    if out is not None:
        settings.check_folder(Path(out).expanduser(), rows if isinstance(rows, Path) else None)
    result = run(rows, settings, threads, progress)
    if out is not None:
        result.save(out)
    return result


def run(
    rows: Table | Path, settings: _native.Preset, threads: int | None, progress: bool | Progress
) -> Result:
    with reporting(progress) as show:
        analysis = _native.analyse(rows, settings, threads, show)
    report = analysis.report()
    warn(report.warnings())
    return Result(report, Search(analysis, rows, progress), progress)


def preset_with(name: FilePath | None, keys: Mapping[str, Any] | None) -> _native.Preset:
    preset = _native.Preset(None if name is None else os.path.expanduser(name))
    if not isinstance(keys, Mapping | None):
        raise ValueError("set takes a dict, such as {'auto.effort': 2}")
    for key, value in (keys or {}).items():
        set_key(preset, key, value)
    return preset


def set_key(preset: _native.Preset, key: str, value: object) -> None:
    """Text is read as `--set` reads it, and any other value is taken as it is."""

    def plain(own: Any) -> Any:
        if isinstance(own, os.PathLike):
            return os.fspath(own)
        if hasattr(own, "tolist"):
            return own.tolist()
        if isinstance(own, Iterable):
            return list(own)
        raise ValueError(f"{key} cannot be an object of type {type(own).__name__}")

    if isinstance(value, str):
        preset.set_text(key, value)
    else:
        preset.set_json(key, json.dumps(value, default=plain))


def _in_memory(rows: Table | Path, keyword: str) -> Table:
    if isinstance(rows, Path):
        instead = "a column's name, or label_file" if keyword == "label" else "the path of a file"
        raise ValueError(f"{keyword}: the table is a file, so give {instead}")
    return rows


def _add_labels(table: Table, labels: Any) -> str:
    """Returns the name of the column that they become."""
    name = "label"
    while any(column.name == name for column in table.columns):
        name += "_"
    table.add([_columns.Column(name, "other", _columns.cells(labels))], "label")
    return name


def _is_one_name(value: object) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def _column_name(name: object, rows: Table | Path) -> str:
    """A number is a column's own name if there is such a column, and otherwise its position."""
    names = [column.name for column in rows.columns] if isinstance(rows, Table) else []
    if isinstance(name, int | np.integer) and str(name) not in names and 0 <= name < len(names):
        return names[name]
    return str(name)


def _column_names(names: Any, rows: Table | Path) -> str | list[str]:
    """One text is a list with commas, as on the command line, unless a column has that name."""
    if isinstance(names, str):
        is_a_column = isinstance(rows, Table) and any(own.name == names for own in rows.columns)
        return [names] if is_a_column else names
    return [_column_name(name, rows) for name in ([names] if _is_one_name(names) else names)]


def _examples(like: Any, rows: Table | Path) -> str | list[str]:
    """The names of `data.like`, in which `#1` is the first row."""
    if isinstance(like, str) and not (isinstance(rows, Table) and like in _labels(rows)):
        return like
    examples = [like] if _is_one_name(like) else list(like)
    if not examples:
        raise ValueError("like names no row")
    if all(isinstance(own, bool | np.bool_) for own in examples):
        if isinstance(rows, Table) and len(examples) != rows.rows:
            raise ValueError(f"like has {len(examples):,} rows, and the table has {rows.rows:,}")
        return _examples_at(np.flatnonzero(examples))
    if isinstance(rows, Table):
        labels = _labels(rows)
        unknown = [own for own in examples if own not in labels]
        if not unknown:
            return _examples_at(
                examples if rows.index is None else np.flatnonzero(labels.isin(examples))
            )
        if not all(isinstance(own, str) for own in examples):
            raise ValueError(f"like: the table has no row {unknown[0]}")
    return [str(own) for own in examples]


def _examples_at(positions: Any) -> list[str]:
    if len(positions) == 0:
        raise ValueError("like names no row")
    return [f"#{int(position) + 1}" for position in positions]


def _labels(table: Table) -> Any:
    return range(table.rows) if table.index is None else table.index
