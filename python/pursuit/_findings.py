"""The parts of a result: its findings, and its tree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._scores import data_frame

# Gives a column of the result's scores by its name. They are computed when one is first asked for.
ScoreColumn = Callable[[str], NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Finding:
    """A direction in the table, with the bounds that split off its group.

    `print(finding)` describes it as `pursuit run` does.

    Attributes:
        name: The start of its columns' names in `Result.scores`, such as `"auto_1"`.
        method: The method that found it.
        verdict: `"cluster"`, `"sparse"`, `"outliers"`, `"tail"`, or `"noise"`, which has no
            members. It is None if the findings were not tested.
        size: How many rows are members.
        p_value: At most the chance that Gaussian rows would give any search as strong a finding.
        stability: From 0 to 1, how well the members last on resampled rows.
        columns: The columns in which the members differ most, best first.
        rule: Thresholds on single columns that pick out nearly the members, if there are any.
        weights: One for each of `Result.columns`. A row's score is `row @ weights + offset`,
            after any transform.
        lower: Rows that score below this are members.
        upper: Rows that score above this are members.
        details: All that `result.json` has on it.
    """

    name: str
    method: str = field(repr=False)
    verdict: str | None
    size: int
    p_value: float | None
    stability: float | None = field(repr=False)
    columns: list[str]
    rule: str | None
    weights: NDArray[np.float64] = field(repr=False)
    offset: float = field(repr=False)
    lower: float | None = field(repr=False)
    upper: float | None = field(repr=False)
    details: dict[str, Any] = field(repr=False)
    _text: str = field(repr=False)
    _column: ScoreColumn = field(repr=False)

    @property
    def members(self) -> NDArray[np.bool_]:
        """For each row of the table, whether it is in the group."""
        return self._column(f"{self.name}_member")

    @property
    def scores(self) -> NDArray[np.float64]:
        """Each row's score. It is NaN for a row that was left out."""
        return self._column(f"{self.name}_score")

    @property
    def markers(self) -> Any:
        """Of counts, a DataFrame of the marker genes, best first. Otherwise it is empty."""
        names = "gene log2_fold_change members_expressing others_expressing correlation".split()
        markers = (self.details.get("explanation") or {}).get("markers", [])
        return data_frame({name: [marker[name] for marker in markers] for name in names})

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Node:
    """A group of rows in a tree.

    Attributes:
        id: The way to it: `"r"` for the root, then 0 for each split that is left below its bound,
            and 1 for each that is left above it.
        size: How many rows it has.
        cluster: A leaf's number in `Tree.labels`. It is None for a node that is split.
        name: The name that `tree.names` gave it.
        rule: Thresholds that pick it out among its parent's rows, if there are any.
        details: All that `result.json` has on it, such as its `split`.
    """

    id: str
    size: int
    cluster: int | None
    name: str | None
    rule: str | None
    details: dict[str, Any] = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """The groups of the method `tree`. It prints as a drawing.

    Attributes:
        nodes: Each node by its id, with a node before those that descend from it.
    """

    nodes: dict[str, Node]
    _name: str
    _text: str
    _column: ScoreColumn

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each row's leaf. It is -1 for a row that was left out."""
        return self._column(f"{self._name}_cluster")

    def members(self, node: str) -> NDArray[np.bool_]:
        """For each row, whether it is in the node with this id."""
        if node not in self.nodes:
            raise ValueError(f"the tree has no node `{node}`")
        below = [own for own in self.nodes.values() if own.id.startswith(node)]
        return np.isin(self.labels, [own.cluster for own in below if own.cluster is not None])

    def __repr__(self) -> str:
        return self._text
