"""The columns of a pandas or polars DataFrame, as the native reader takes them."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Kind = Literal["numbers", "list", "text", "other", "date", "id", "row names"]
Floats = NDArray[np.floating[Any]]
ReadRows = Callable[[int, int], Floats]

# A larger whole number would lose digits as a float. It is read as text, as an id must be.
_LARGEST_EXACT = 2**53


class Column(NamedTuple):
    name: str
    kind: Kind
    # A column of numbers has no cells here. They are read a block of rows at a time, and a list
    # has `width` of them in each row.
    cells: list[str] | None = None
    width: int = 1


def is_a(value: object, module: str, name: str) -> bool:
    """Like `isinstance`, without importing a package that the caller does not use."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def of_frame(frame: Any) -> tuple[list[Column], ReadRows]:
    """The columns, and a function that gives the numbers in a range of the rows."""
    if is_a(frame, "polars", "DataFrame"):
        frame = frame.clone()
        columns = [_of_polars(series) for series in frame.iter_columns()]

        def numbers(start: int, stop: int, places: list[int]) -> Floats:
            block = frame[start:stop, places].cast(sys.modules["polars"].Float64)
            return np.asarray(block.to_numpy(order="c"))

        def lists(start: int, stop: int, place: int) -> Sequence[Any]:
            return list(frame.to_series(place)[start:stop])

    else:
        # The caller may add columns to its own frame while the result is in use.
        frame = frame.copy(deep=False)
        columns = [_of_pandas(name, series) for name, series in frame.items()]

        def numbers(start: int, stop: int, places: list[int]) -> Floats:
            block = frame.iloc[start:stop]
            block = block if len(places) == len(columns) else block.iloc[:, places]
            if all(isinstance(dtype, np.dtype) for dtype in set(block.dtypes)):
                return np.asarray(block.to_numpy())
            return np.asarray(block.to_numpy(np.float64, na_value=np.nan))

        def lists(start: int, stop: int, place: int) -> Sequence[Any]:
            return list(frame.iloc[start:stop, place])

    # The native reader takes the plain numbers first, and then each list.
    plain = [place for place, column in enumerate(columns) if column.kind == "numbers"]
    listed = [place for place, column in enumerate(columns) if column.kind == "list"]

    def read(start: int, stop: int) -> Floats:
        parts = [numbers(start, stop, plain) if plain else np.empty((stop - start, 0))]
        parts += [_stacked(lists(start, stop, place), columns[place], start) for place in listed]
        return np.hstack(parts) if listed else parts[0]

    return columns, read


def carried(frame: Any) -> list[Column]:
    """All columns of a frame as text, which is searched only on request."""
    if is_a(frame, "polars", "DataFrame"):
        return [Column(own.name, "other", _polars_cells(own)) for own in frame.iter_columns()]
    return [Column(_name(name), "other", _pandas_cells(own)) for name, own in frame.items()]


def of_index(index: Any, taken: set[str]) -> list[Column]:
    """A column for each level of a pandas index. One that only counts the rows from 0 has none."""
    if index.names == [None] and index.equals(sys.modules["pandas"].RangeIndex(len(index))):
        return []
    columns = []
    for level, own_name in enumerate(index.names):
        name = "index" if own_name is None else _name(own_name)
        while name in taken:
            name += "_"
        taken.add(name)
        cells = _pandas_cells(index.get_level_values(level))
        columns.append(Column(name, "row names" if own_name is None else "id", cells))
    return columns


def cells(values: Any) -> list[str]:
    """The text of each value of a Series, an array or a list. A missing one is empty."""
    if is_a(values, "polars", "Series"):
        return _polars_cells(values)
    if hasattr(values, "isna"):
        return _pandas_cells(values)
    if isinstance(values, np.ndarray) and values.ndim != 1:
        raise ValueError(f"label has the shape {values.shape}; give one label for each row")
    return ["" if value is None or value != value else str(value) for value in values]


def _name(label: object) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _of_pandas(label: object, series: Any) -> Column:
    name, letter = _name(label), series.dtype.kind
    if letter == "f" or (letter in "iu" and _are_exact(series.dropna().to_numpy())):
        return Column(name, "numbers")
    if is_a(series.dtype, "pandas", "CategoricalDtype") or letter in "bc":
        return Column(name, "other", _pandas_cells(series))
    if letter in "mM" or is_a(series.dtype, "pandas", "PeriodDtype"):
        return Column(name, "date", _pandas_cells(series))
    if width := _list_width(next(iter(series.dropna()), None)):
        return Column(name, "list", width=width)
    return Column(name, "text", _pandas_cells(series))


def _pandas_cells(values: Any) -> list[str]:
    texts = values.astype(str) if values.dtype.kind in "fmM" else values.tolist()
    return ["" if gone else str(text) for text, gone in zip(texts, values.isna(), strict=True)]


def _of_polars(series: Any) -> Column:
    dtype, polars = series.dtype, sys.modules["polars"]
    if dtype.is_numeric() and (not dtype.is_integer() or _are_exact(series.drop_nulls())):
        return Column(series.name, "numbers")
    if dtype.is_nested() and (width := _list_width(next(iter(series.drop_nulls()), None))):
        return Column(series.name, "list", width=width)
    if dtype.is_temporal():
        return Column(series.name, "date", _polars_cells(series))
    is_text = dtype == polars.String or dtype.is_integer()
    return Column(series.name, "text" if is_text else "other", _polars_cells(series))


def _polars_cells(series: Any) -> list[str]:
    return cells(series.to_list())


def _are_exact(whole_numbers: Any) -> bool:
    if len(whole_numbers) == 0:
        return True
    return max(-int(whole_numbers.min()), int(whole_numbers.max())) <= _LARGEST_EXACT


def _list_width(cell: object) -> int:
    """The length of a cell that is a list of numbers, or else 0."""
    if not isinstance(cell, list | tuple | np.ndarray) and not is_a(cell, "polars", "Series"):
        return 0
    try:
        items = np.asarray(cell)
    except ValueError:
        return 0
    return len(items) if items.ndim == 1 and items.dtype.kind in "fiu" else 0


def _stacked(lists: Sequence[Any], column: Column, first_row: int) -> Floats:
    """A missing list gives missing numbers."""
    block = np.full((len(lists), column.width), np.nan)
    for row, items in enumerate(lists):
        if hasattr(items, "__len__") and len(items) > 0:
            if len(items) != column.width:
                raise ValueError(
                    f"row {first_row + row + 1}: the list in `{column.name}` has {len(items)} "
                    f"numbers, and the first has {column.width}; only lists of one length can be "
                    "searched"
                )
            block[row] = np.asarray(items, dtype=np.float64)
    return block
