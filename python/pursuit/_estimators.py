"""Estimators that follow scikit-learn's conventions."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("pursuit.Pursuit and pursuit.CURE need scikit-learn 1.6 or later") from error

from . import _native, _tables
from ._columns import Column
from ._result import Result, score
from ._scores import Scores
from ._search import preset_with, run, set_key

_FEWEST_ROWS = 3


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Searches every column of a table of numbers, and keeps what is needed to score new rows."""

    settings: Mapping[str, Any] | None
    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _table(self, X: Any, *, reset: bool) -> _tables.Table:
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            ensure_min_samples=_FEWEST_ROWS if reset else 1,
        )
        table = _tables.describe(X, "")
        assert isinstance(table, _tables.Table)
        if hasattr(self, "feature_names_in_"):
            table.columns = [Column(name, "numbers") for name in self.feature_names_in_]
        return table

    def _search(self, table: _tables.Table, preset: _native.Preset) -> Result:
        # A column that looks like an id, or a row that looks like totals, is searched all the same.
        if table.matrix is None:
            set_key(preset, "data.columns", [column.name for column in table.columns])
        set_key(preset, "data.non_rows", "keep")
        for key, value in (self.settings or {}).items():
            set_key(preset, key, value)
        if isinstance(self.random_state, Integral):
            set_key(preset, "seed", int(self.random_state))
        elif self.random_state is not None:
            set_key(preset, "seed", check_random_state(self.random_state).randint(2**31))
        result = run(table, preset, self._threads(), progress=False)
        self.result_json_ = result._report.to_json()
        return result

    def _score(self, X: Any) -> Scores:
        check_is_fitted(self)
        table = self._table(X, reset=False)
        return score(_native.Report(self.result_json_), table, self._threads(), progress=False)

    def _threads(self) -> int | None:
        if self.n_jobs is None or self.n_jobs >= 0:
            return self.n_jobs
        return max((os.cpu_count() or 1) + 1 + self.n_jobs, 1)


class Pursuit(TransformerMixin, _Estimator):  # type: ignore[misc]
    """Finds the directions along which small groups stand out.

    Every column is searched. A row with a NaN is filled in, or else gets NaN for its scores, as
    `data.missing` says. For a table with text, or for the report, use `pursuit.search`.

    Args:
        n_findings: The most findings of each method. A search may list fewer.
        method: One or several methods. `score_samples` needs `"auto"`.
        preset: A built-in preset such as `"counts"`, one of your own, or a TOML file.
        settings: Any keys of a preset, such as `{"data.transform": "log"}`.
        random_state: The seed. With None it is the preset's, so that fits repeat.
        n_jobs: How many threads to use. None and -1 are one a core, and the result is the same.

    Attributes:
        components_: A row of weights for each finding, for the columns after any transform.
        verdicts_: Each finding's verdict, such as `"cluster"` or `"noise"`.
        p_values_: Each finding's p-value.
        result_json_: The text of a `result.json`, which `pursuit apply` reads.
    """

    def __init__(
        self,
        n_findings: int = 10,
        *,
        method: str | Sequence[str] = "auto",
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_findings = n_findings
        self.method = method
        self.preset = preset
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "Pursuit":
        """Searches the rows of `X`. `y` is ignored."""
        table = self._table(X, reset=True)
        keys = {"methods": self.method, "findings.count": self.n_findings}
        result = self._search(table, preset_with(self.preset, keys))
        findings = result.findings
        self._names = [own.name for own in findings]
        weights = np.array([own.weights for own in findings])
        self.components_ = weights.reshape(len(findings), len(result.columns))
        self.verdicts_ = np.array([own.verdict for own in findings], dtype=object)
        self.p_values_ = np.array([own.p_value for own in findings], dtype=np.float64)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The rows' scores, with a column for each finding."""
        return self._of_findings(X, "score", np.float64)

    def members(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row is in each finding's group."""
        return self._of_findings(X, "member", np.bool_)

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """How normal each row is: the negative of its `outlier_score`."""
        columns = self._score(X).columns
        if "outlier_score" not in columns:
            raise ValueError("score_samples needs `auto` among the methods")
        return -columns["outlier_score"]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns of `transform`: `auto_1_score` and so on."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return np.array([f"{name}_score" for name in self._names], dtype=object)

    def _of_findings(self, X: Any, suffix: str, dtype: type) -> NDArray[Any]:
        scores = self._score(X)
        matrix: NDArray[Any] = np.empty((scores.rows, len(self._names)), dtype)
        for place, name in enumerate(self._names):
            matrix[:, place] = scores.columns[f"{name}_{suffix}"]
        return matrix


class CURE(ClusterMixin, _Estimator):  # type: ignore[misc]
    """Clustering by uncoupled regression (Wang, Yan and Díaz), which parts stretched clusters.

    Two clusters are those of the method `cure`, and more are those of `cure-general`.

    Args:
        n_clusters: How many clusters to make.
        settings: Any keys of a preset, such as `{"cure.share": 0.2}`.
        random_state: The seed. With None it is 1, so that fits repeat.
        n_jobs: How many threads to use. None and -1 are one a core, and the result is the same.

    Attributes:
        labels_: Each row's cluster, numbered by falling size. A row that is left out has -1.
        result_json_: The text of a `result.json`, which `pursuit apply` reads.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "CURE":
        """Clusters the rows of `X`. `y` is ignored."""
        if not isinstance(self.n_clusters, Integral) or self.n_clusters < 1:
            raise ValueError(f"n_clusters must be a whole number from 1, not {self.n_clusters!r}")
        table = self._table(X, reset=True)
        # scikit-learn asks for one cluster too. Two are then fitted, and joined.
        self._last_label: int = int(self.n_clusters) - 1
        count = max(int(self.n_clusters), 2)
        keys = {"methods": "cure" if count == 2 else "cure-general", "cure.clusters": count}
        self.labels_ = self._labels(self._search(table, preset_with(None, keys))._scores)
        return self

    def predict(self, X: Any) -> NDArray[np.int64]:
        """The cluster of each new row."""
        return self._labels(self._score(X))

    def _labels(self, scores: Scores) -> NDArray[np.int64]:
        name = next(name for name in scores.columns if name.endswith("_cluster"))
        return np.asarray(np.minimum(scores.columns[name], self._last_label))
