"""The estimators, in scikit-learn's own checks and at their work."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pursuit
import pytest
from conftest import planted, read_scores, succeeds
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

pytestmark = pytest.mark.filterwarnings("ignore::pursuit.PursuitWarning")


@estimator_checks.parametrize_with_checks([pursuit.Pursuit(), pursuit.CURE()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_scikit_learns_checks_of_feature_names(check):
    check("Pursuit", pursuit.Pursuit())


def test_pursuit_has_the_scores_of_a_search():
    x, group = planted()
    table = pd.DataFrame(x, columns=list("abcdef"))
    scores = pursuit.search(table, seed=4).scores
    fitted = pickle.loads(pickle.dumps(clone(pursuit.Pursuit(random_state=4)).fit(table)))
    pd.testing.assert_frame_equal(
        fitted.set_output(transform="pandas").transform(table),
        scores.filter(regex=r"auto_\d+_score"),
    )
    np.testing.assert_array_equal(fitted.score_samples(table), -scores["outlier_score"])
    assert (fitted.members(table)[:, 0] == group).all() and fitted.verdicts_[0] == "cluster"

    Path("result.json").write_text(fitted.result_json_)
    table.to_csv("x.csv", index=False)
    succeeds("apply", "result.json", "x.csv", "--out", "applied.csv")
    assert (read_scores("applied.csv")["auto_1_member"] == group).all()


def test_a_far_row_is_less_normal():
    x, _ = planted()
    model = make_pipeline(StandardScaler(), pursuit.Pursuit()).fit(x)
    usual, far = model.score_samples([[0] * 6, [0, 0, 30, 0, 0, 0]])
    assert far < np.min(model.score_samples(x)) < usual
    with pytest.raises(ValueError, match="needs `auto`"):
        pursuit.Pursuit(method="pca").fit(x).score_samples(x)


def test_a_column_that_looks_like_an_id_is_a_feature():
    x, _ = planted()
    x[:, 5] = np.arange(len(x))
    assert pursuit.Pursuit(2).fit(x).components_.shape == (2, 6)


def test_cure_parts_stretched_clusters_where_k_means_fails():
    def draw(seed):
        random = np.random.default_rng(seed)
        side = random.integers(2, size=1000)
        return random.normal(size=(1000, 4)) * [0.2, 5, 5, 5] + np.outer(side, [2, 0, 0, 0]), side

    (x, side), (new, new_side) = draw(1), draw(2)
    cure = pursuit.CURE()
    assert adjusted_rand_score(cure.fit_predict(x), side) == 1
    assert adjusted_rand_score(cure.predict(new), new_side) == 1
    assert adjusted_rand_score(KMeans(2, random_state=1).fit_predict(x), side) < 0.1
