"""Finds the small group hiding in a wide table, by projection pursuit.

`search` takes a table to its findings, and `load` opens a saved result. `Pursuit` and `CURE` are
estimators for scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import __version__

if TYPE_CHECKING:
    from ._estimators import CURE, Pursuit
    from ._findings import Finding, Node, Tree
    from ._messages import PursuitWarning
    from ._result import Result, load
    from ._search import search

__all__ = [
    "CURE",
    "Finding",
    "Node",
    "Pursuit",
    "PursuitWarning",
    "Result",
    "Tree",
    "__version__",
    "load",
    "search",
]

# A name's module is imported when the name is first used. So the `pursuit` command starts without
# NumPy, and only the estimators need scikit-learn.
_MODULES = {
    "CURE": "_estimators",
    "Finding": "_findings",
    "Node": "_findings",
    "Pursuit": "_estimators",
    "PursuitWarning": "_messages",
    "Result": "_result",
    "Tree": "_findings",
    "load": "_result",
    "search": "_search",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        from importlib.util import find_spec

        has_sklearn = find_spec("sklearn") is not None
        return [name for name in __all__ if has_sklearn or _MODULES.get(name) != "_estimators"]
