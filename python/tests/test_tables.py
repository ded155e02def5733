"""Every kind of table gives what the command gives for its file."""

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pursuit
import pytest
from conftest import ROOT, assert_same_scores, command, planted, read_scores, succeeds
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore::pursuit.PursuitWarning")


def as_the_command(result, *args):
    succeeds("run", *args, "--out", "out")
    assert_same_scores(result.scores, read_scores("out/scores.csv"))


def counts(seed=1):
    random = np.random.default_rng(seed)
    means = np.tile(np.geomspace(0.01, 3, 200), (800, 1))
    rare = np.arange(800) % 40 == 0
    means[rare, 20:28] = 6
    obs = pd.DataFrame({"rare": rare}, index=[f"cell{number}" for number in range(800)])
    var = pd.DataFrame(index=[f"G{number}" for number in range(200)])
    return anndata.AnnData(sparse.csr_matrix(random.poisson(means), dtype="f4"), obs, var)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        lambda x: x.astype("f4"),
        lambda x: x.astype(">f2"),
        lambda x: np.asfortranarray(x),
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: (100 * x).astype("i2"),
        lambda x: x.reshape(-1, 2, 3),
    ],
)
def test_an_array_of_any_type_and_order(form):
    x, group = planted()
    np.save("x.npy", form(x))
    result = pursuit.search(form(x), seed=3)
    assert (result.findings[0].members == group).all()
    as_the_command(result, "x.npy", "--seed", 3)


def test_lists_and_masked_arrays():
    x, group = planted()
    assert (pursuit.search(x.tolist()).findings[0].members == group).all()
    masked = np.ma.masked_array(x, np.zeros_like(x, bool))
    masked[1, 3] = np.ma.masked
    assert np.flatnonzero(np.isnan(pursuit.search(masked).findings[0].scores)).tolist() == [1]


def test_a_pandas_frame_keeps_its_index(frame):
    frame.to_parquet("x.parquet")
    result = pursuit.search(frame, label="kind", method=["auto", "kmeans"])
    assert result.columns == ["mass, g", "b", "c", "d", "e", "f", "count"]
    assert result.scores.index.equals(frame.index)
    assert (result.findings[0].members == (frame.kind == "=odd")).all()
    assert result.scores.iloc[5][["auto_1_member", "kmeans_cluster"]].tolist() == [False, -1]
    as_the_command(result, "x.parquet", "--label", "kind", "--method", "auto,kmeans")
    assert_same_scores(pursuit.search("x.parquet").scores, pursuit.search(frame).scores)


def test_a_polars_frame(frame):
    table = pl.from_pandas(frame.reset_index().astype({"site": str}))
    table.write_parquet("x.parquet")
    as_the_command(pursuit.search(table, exclude="site"), "x.parquet", "--exclude", "site")


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_of_lists_is_searched_on_request(library):
    x, group = planted(dims=12)
    texts = np.where(group, "guten Tag", "good day")
    table = library.DataFrame({"text": texts, "vector": list(x), "stars": x[:, 5]})
    with pytest.warns(pursuit.PursuitWarning, match="lists are not read: `vector`"):
        assert pursuit.search(table).columns == ["stars"]
    result = pursuit.search(table, preset="embeddings", out="saved")
    assert result.columns == [f"vector_{item}" for item in range(12)]
    assert (result.findings[0].members == group).all() and "guten" in str(result.findings[0])
    as_the_command(result, "saved")
    with pytest.raises(ValueError, match="row 3: the list in `vector` has 11"):
        vectors = [*x[:2], x[2, 1:], *x[3:]]
        pursuit.search(
            library.DataFrame({"vector": [list(own) for own in vectors]}), columns="vector"
        )


def test_a_large_whole_number_keeps_its_digits():
    x, _ = planted()
    table = pd.DataFrame(x).assign(key=2**60 + np.random.default_rng(1).permutation(len(x)))
    pursuit.search(table, id="key", out="out")
    assert read_scores("out/scores.csv")["key"].tolist() == table["key"].tolist()


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_a_sparse_matrix(layout):
    cells = counts()
    sparse.save_npz("x.npz", layout(cells.X))
    result = pursuit.search(layout(cells.X))
    assert (result.findings[0].members == cells.obs["rare"]).all()
    as_the_command(result, "x.npz")


@pytest.mark.parametrize("key", ["", "dense", "raw", "obsm/X_pca"])
def test_an_anndata(key):
    cells = counts()
    cells.raw = cells
    cells.layers["dense"] = cells.X.toarray()
    cells.obsm["X_pca"] = planted(800)[0]
    cells.write("x.h5ad")
    result = pursuit.search(cells, set={"data.key": key}, out="saved")
    assert result.scores.index.equals(cells.obs_names)
    as_the_command(result, "x.h5ad", "--set", f"data.key={key}")
    as_the_command(result, "saved")
    assert_same_scores(result.apply(cells), result.scores)
    if "pca" not in key:
        assert set(result.findings[0].markers.gene[:8]) == {f"G{gene}" for gene in range(20, 28)}


def test_an_anndata_that_stays_on_disk():
    path = ROOT / "tests/fixtures/cells/csr.h5ad"
    as_the_command(pursuit.search(anndata.read_h5ad(path, backed="r")), path)


def test_the_keywords_are_the_commands_options(frame):
    frame.to_parquet("x.parquet")
    result = pursuit.search(
        frame,
        exclude=["f", "e"],
        where="passed=False",
        adjust="site",
        given="count",
        set={"findings.count": 3, "data.transform": "asinh", "data.transform_columns": ["d"]},
        threads=1,
    )
    options = (
        "--exclude f,e --where passed=false --adjust site --given count --set findings.count=3"
    )
    transform = "--set data.transform=asinh --set data.transform_columns=d"
    as_the_command(result, "x.parquet", *options.split(), *transform.split())
    assert pursuit.search(frame, columns="mass, g").columns == ["mass, g"]
    assert pursuit.search(frame, columns="b,c").columns == ["b", "c"]
    assert pursuit.search(planted()[0], columns=[0, "c3"]).columns == ["c1", "c3"]


def test_like_takes_the_tables_own_labels(frame):
    x, group = planted()
    x[3::20, 4] += 9
    wanted = np.arange(len(x)) % 20 == 3
    shuffled = pd.DataFrame(x, index=np.arange(len(x))[::-1])
    named = pd.DataFrame(x, index=frame.index)
    cases = [
        (x, [3, 23, 43]),
        (x, wanted & (np.arange(len(x)) < 50)),
        (shuffled, shuffled.index[[3, 23, 43]]),
        (named, ["P3", "P23", "P43"]),
        (named.reset_index(), "P3,P23,P43"),
    ]
    for table, like in cases:
        assert (pursuit.search(table, like=like).findings[0].members == wanted).all()


def test_labels_and_a_second_table_go_beside_an_array():
    x, group = planted()
    meta = pd.DataFrame({"name": [f"n{number}" for number in range(len(x))]})
    result = pursuit.search(x, label=group, meta=meta, id="name", out="saved")
    assert result.findings[0].details["metrics"]["clustering_error"] == 0
    as_the_command(result, "saved")
    assert read_scores("out/scores.csv")["name"].equals(meta["name"])


def test_bad_input_has_the_commands_message():
    x, _ = planted()
    pd.DataFrame(x, columns=list("abcdef")).to_csv("x.csv", index=False)
    for keywords, args in [
        ({"columns": "bb"}, ["--columns", "bb"]),
        ({"method": "autoo"}, ["--method", "autoo"]),
        ({"preset": "count"}, ["--preset", "count"]),
        ({"set": {"ascent.eta": 2}}, ["--set", "ascent.eta=2"]),
        ({"set": {"data.transform": "log"}}, ["--set", "data.transform=log"]),
    ]:
        with pytest.raises(ValueError) as raised:
            pursuit.search("x.csv", **keywords)
        assert str(raised.value) in command("run", "x.csv", *args).stderr


@pytest.mark.parametrize(
    "table, keywords, message",
    [
        (None, {}, "NoneType is no table"),
        ({"a": [1, 2, 3]}, {}, "dict is no table"),
        (np.zeros((0, 3)), {}, "row"),
        (np.zeros((5, 0)), {}, "no columns"),
        (np.zeros((2, 2, 2, 2)), {}, "shape"),
        (np.array([["a", "b"]] * 5), {}, "not real numbers"),
        (np.array([[1, {}]] * 5), {}, "not real numbers"),
        (planted()[0], {"set": ["seed=2"]}, "takes a dict"),
        (np.ones((5, 2), complex), {}, "not real numbers"),
        (np.array([[1.0, 2], [3, 1e200], [5, 6]]), {}, "the table: row 2: column `c2`"),
        (pd.DataFrame({"a": list("xyz")}), {}, "no column of numbers"),
        (pd.DataFrame(), {}, "no column"),
        (pl.LazyFrame({"a": [1.0]}), {}, "collect"),
        (sparse.csr_matrix((0, 0)), {}, "no columns"),
        ("nowhere.csv", {}, "nowhere.csv"),
        ("x.csv", {"label": [1, 2]}, "the table is a file"),
        (planted()[0], {"label": [1, 2]}, "label has 2 rows"),
        (planted()[0], {"like": [600]}, "no row 600"),
        (planted()[0], {"threads": 0}, "threads"),
        (planted()[0], {"threads": -1}, "threads"),
        (planted()[0], {"seed": -1}, "seed"),
        (planted()[0], {"seed": object()}, "seed"),
        (planted()[0], {"set": {"auto.effort": float("nan")}}, "auto.effort"),
        (planted()[0], {"set": {"auto.effort": None}}, "auto.effort"),
        (counts(), {"set": {"data.key": "count"}}, "no matrix `count`"),
    ],
)
def test_bad_input_is_a_value_error(table, keywords, message):
    with pytest.raises(ValueError, match=message):
        pursuit.search(table, **keywords)
