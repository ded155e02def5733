"""Describes a caller's table to the native reader, which asks for a block of rows at a time.

So the numbers are never copied as a whole, whatever their type and order.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from . import _columns
from ._columns import Column, is_a


@dataclass
class Table:
    # What the summary of a run calls it.
    form: str
    rows: int
    columns: list[Column]
    # Gives a range of the rows' numbers, as an array or as a matrix in the layout CSR.
    read: Callable[[int, int], Any]
    # What the columns of numbers are, if they make one matrix that may be mostly zeros.
    matrix: Literal["genes", "coordinates", "unknown"] | None = None
    image: tuple[int, int] | None = None
    # Writes the table into a folder, and returns the file's name. Without it, that is Parquet.
    write: Callable[[Path], str] | None = None
    # How many of the last columns are not the table's own, but were given beside it.
    added: int = 0
    index: Any = None

    def add(self, columns: list[Column], keyword: str) -> None:
        for column in columns:
            if len(column.cells or ()) != self.rows:
                count = len(column.cells or ())
                raise ValueError(f"{keyword} has {count:,} rows, and the table has {self.rows:,}")
        self.columns += columns
        self.added += len(columns)

    def block(self, start: int, stop: int) -> tuple[bytes, bool, tuple[bytes, bytes] | None]:
        """The values, whether they are f32 and not f64, and the `indptr` and `indices` of CSR."""
        numbers, places = self.read(start, stop), None
        if hasattr(numbers, "tocsr"):
            numbers = numbers.tocsr()
            places = _bytes(numbers.indptr, np.uintp), _bytes(numbers.indices, np.uint32)
            numbers = numbers.data
        elif isinstance(numbers, np.ma.MaskedArray):
            numbers = np.ma.filled(numbers.astype(np.float64), np.nan)
        is_single = places is None and numbers.dtype == np.float32
        return _bytes(numbers, np.float32 if is_single else np.float64), is_single, places


def _bytes(values: Any, dtype: type) -> bytes:
    return np.asarray(values, dtype=dtype).tobytes()


def describe(table: object, key: str) -> Table | Path:
    """`key` is the preset's `data.key`, which picks one of an AnnData's matrices."""
    if isinstance(table, str | os.PathLike):
        return Path(table).expanduser()
    if is_a(table, "anndata", "AnnData"):
        return _of_anndata(table, key)
    if is_a(table, "polars", "LazyFrame"):
        raise ValueError("a LazyFrame has no rows yet; give its .collect()")
    if any(is_a(table, module, "Series") for module in ("pandas", "polars")):
        return _of_frame(table.to_frame())  # type: ignore[attr-defined]
    if any(is_a(table, module, "DataFrame") for module in ("pandas", "polars")):
        return _of_frame(table)
    if sys.modules.get("scipy.sparse") and sys.modules["scipy.sparse"].issparse(table):
        return _of_sparse(table)
    return _of_array(table)


def _of_frame(frame: Any) -> Table:
    columns, read = _columns.of_frame(frame)
    index = frame.index if is_a(frame, "pandas", "DataFrame") else None
    if index is not None:
        columns += _columns.of_index(index, {column.name for column in columns})
    return Table("a DataFrame", len(frame), columns, read, index=index)


def _unnamed(count: int) -> list[Column]:
    return [Column(f"c{number}", "numbers") for number in range(1, count + 1)]


def _ensure_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        raise ValueError(
            f"the table holds values of type {dtype}, and not real numbers; "
            "give a DataFrame if some of its columns are text"
        )


def _of_array(table: Any) -> Table:
    array = table if isinstance(table, np.ma.MaskedArray) else np.asarray(table)
    if array.ndim == 0:
        raise ValueError(
            f"an object of type {type(table).__name__} is no table; give an array, a DataFrame, "
            "a sparse matrix, an AnnData or a path"
        )
    if array.ndim > 3:
        raise ValueError(
            f"the array has the shape {array.shape}; "
            "a table has two axes, and a stack of images three"
        )
    if array.dtype == object:
        with contextlib.suppress(TypeError, ValueError):
            array = array.astype(np.float64)
    _ensure_real(array.dtype)

    def write(folder: Path) -> str:
        is_masked = isinstance(array, np.ma.MaskedArray)
        np.save(folder / "table.npy", np.ma.filled(array * 1.0, np.nan) if is_masked else array)
        return "table.npy"

    columns = _unnamed(int(np.prod(array.shape[1:])))
    image = (array.shape[1], array.shape[2]) if array.ndim == 3 else None
    return Table("an array", len(array), columns, _slicer(array), image=image, write=write)


def _slicer(matrix: Any) -> Callable[[int, int], Any]:
    # A range of rows is quick to take only from CSR, so another sparse layout is converted once.
    by_rows = matrix.tocsr() if hasattr(matrix, "tocsr") else matrix
    return lambda start, stop: by_rows[start:stop]


def _of_sparse(matrix: Any) -> Table:
    if matrix.ndim != 2:
        raise ValueError(f"the sparse array has the shape {matrix.shape}; a table has two axes")
    _ensure_real(matrix.dtype)

    def write(folder: Path) -> str:
        sys.modules["scipy.sparse"].save_npz(folder / "table.npz", matrix.tocsr())
        return "table.npz"

    rows, columns = matrix.shape
    read = _slicer(matrix)
    return Table("a sparse matrix", rows, _unnamed(columns), read, matrix="unknown", write=write)


def _full_key(cells: Any, key: str) -> str:
    """The matrix that `data.key` names, as the reader of h5ad files would choose it."""
    keys = ["X"] if cells.isbacked or cells.X is not None else []
    keys += [f"{group}/{name}" for group in ("layers", "obsm") for name in getattr(cells, group)]
    keys += ["raw"] if cells.raw is not None else []
    wanted = key or (keys[0] if len(keys) == 1 else "X")
    for own in keys:
        if wanted in (own, own.partition("/")[2]):
            return own
    known = ", ".join(f"`{own}`" for own in keys) or "none"
    raise ValueError(f"data.key: there is no matrix `{wanted}` (there are {known})")


def _of_anndata(cells: Any, key: str) -> Table:
    key = _full_key(cells, key)
    group, _, name = key.partition("/")
    genes = cells.raw.var_names if group == "raw" else cells.var_names
    matrix = getattr(cells, group)[name] if name else (cells.raw if group == "raw" else cells).X
    if is_a(matrix, "pandas", "DataFrame"):
        matrix = matrix.to_numpy()
    _ensure_real(matrix.dtype)
    obs = cells.obs.copy()

    def write(folder: Path) -> str:
        anndata, held = sys.modules["anndata"], matrix[:]
        parts = {group: {name: held}} if name else {"X": held}
        part = anndata.AnnData(obs=obs.copy(), var=genes.to_frame()[[]], **parts)
        if group == "raw":
            part.raw, part.X = part, None
        part.write_h5ad(folder / "table.h5ad")
        return "table.h5ad"

    numbered = (f"{name}_{number}" for number in range(1, matrix.shape[1] + 1))
    columns = [Column(str(own), "numbers") for own in (numbered if group == "obsm" else genes)]
    columns.append(Column(obs.index.name or "obs_names", "id", _columns.cells(obs.index)))
    return Table(
        f"an AnnData, `{key}`",
        cells.n_obs,
        columns + _columns.carried(obs),
        _slicer(matrix),
        matrix="coordinates" if group == "obsm" else "genes",
        write=write,
        index=obs.index,
    )
