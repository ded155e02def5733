"""A result: its parts, its folder, and new rows."""

import ast
import html
import pickle
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pursuit
import pytest
from conftest import ROOT, assert_same_scores, planted, read_scores, succeeds
from pursuit._keywords import with_keywords

pytestmark = pytest.mark.filterwarnings("ignore::pursuit.PursuitWarning")


def test_a_finding_has_its_score_and_its_reasons():
    x, group = planted()
    table = pd.DataFrame(x, columns=list("abcdef"))
    finding = pursuit.search(table).findings[0]
    assert (finding.name, finding.verdict, finding.size) == ("auto_1", "cluster", group.sum())
    np.testing.assert_allclose(x @ finding.weights + finding.offset, finding.scores, atol=1e-5)
    assert (finding.members == (finding.scores > finding.upper)).all()
    assert set(finding.columns[:2]) == {"a", "b"}
    assert (table.eval(finding.rule) == group).all()
    assert str(finding).startswith("auto #1: 30 rows")


def test_a_suspect_has_the_tables_index(frame):
    frame["f"] = frame["d"] + frame["e"] + 0.01 * frame["f"]
    frame.loc["P7", "f"] += 3
    result = pursuit.search(frame)
    assert result.suspects.index.tolist() == ["P7"]
    assert result.suspects.loc["P7", "column"] in "def"
    assert result.scores.index[result.scores["suspect"]].tolist() == ["P7"]


def test_the_tree_has_a_leaf_for_each_row():
    x, group = planted(1000)
    assert pursuit.search(x).tree is None
    result = pursuit.search(x, method=["auto", "tree"], set={"tree.names": ["r1=odd"]})
    tree = result.tree
    assert (tree.labels == group).all() and (tree.members("r1") == group).all()
    assert (tree.labels == result.scores["tree_cluster"]).all()
    assert [(node.size, node.cluster) for node in tree.nodes.values()] == [
        (1000, None),
        (50, 1),
        (950, 0),
    ]
    assert tree.nodes["r1"].name == "odd" and tree.nodes["r1"].rule in repr(tree)


def test_a_saved_result_opens_in_python_and_in_the_command(frame):
    # Whole numbers in no order would be searched, if they were not known to be the index.
    frame.index = np.random.default_rng(1).permutation(len(frame))
    frame.iloc[7, 4] = 40
    result = pursuit.search(frame, method=["auto", "tree"], label="kind")
    frame["later"] = 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result.save("saved")
    assert_same_scores(result.scores, read_scores("saved/scores.csv"))

    Path("saved").rename("moved")
    succeeds("run", "moved", "--out", "again")
    assert_same_scores(result.scores, read_scores("again/scores.csv"))
    succeeds("apply", "moved", "moved/searched-table/table.parquet", "--out", "applied.csv")
    assert_same_scores(result.scores, read_scores("applied.csv"))

    loaded = pursuit.load("moved")
    assert loaded.details == result.details and loaded.to_html() == result.to_html()
    assert loaded.scores.index.tolist() == frame.index.tolist()
    assert_same_scores(loaded.scores, result.scores)
    assert len(result.suspects) and (loaded.suspects.values == result.suspects.values).all()
    assert (loaded.tree.labels == result.tree.labels).all()
    assert str(result.findings[0]) in repr(loaded)
    loaded.save("copy")
    assert pursuit.load("copy").details == result.details


def test_a_result_is_pickled_without_its_table(frame):
    result = pursuit.search(frame)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.scores.equals(result.scores) and repr(copy) == repr(result)
    assert copy.apply(frame).equals(result.scores)
    with pytest.raises(ValueError, match="needs the table"):
        copy.save("saved")


def test_a_transposed_frame_has_no_index_for_its_rows():
    x, group = planted()
    result = pursuit.search(pd.DataFrame(x.T), set={"data.transpose": True})
    assert (result.scores["auto_1_member"] == group).all()


def test_a_table_that_has_changed_is_saved_with_a_warning():
    x, _ = planted()
    result = pursuit.search(x)
    x *= 2
    with pytest.warns(pursuit.PursuitWarning, match="has changed"):
        result.save("saved")
    assert_same_scores(result.scores, read_scores("saved/scores.csv"))


def test_a_folder_that_cannot_be_used_is_refused():
    Path("mine").mkdir()
    Path("mine/scores.csv").write_text("mine")
    with pytest.raises(ValueError, match="has its own scores.csv"):
        pursuit.search(planted()[0], out="mine")
    with pytest.raises(ValueError, match="result.json: No such file"):
        pursuit.load("mine")


@pytest.mark.parametrize("name", ["result-1", "result-2", "result-3", "0.1.0/auto"])
def test_the_folder_of_an_earlier_version_opens(name):
    result = pursuit.load(ROOT / "tests/fixtures" / name)
    assert result.findings
    for finding in result.findings:
        assert finding.members.sum() == finding.size


def test_the_suspects_of_a_stored_folder_are_read():
    suspects = pursuit.load(ROOT / "tests/fixtures/result-1-suspects").suspects
    assert list(suspects.index) == ["P17"]
    assert (suspects["column"].item(), suspects["value"].item()) == ("x3", 95)


def test_new_rows_are_scored_by_name_with_a_warning_of_drift():
    table = pd.DataFrame(np.exp(planted()[0]), columns=list("abcdef"))
    result = pursuit.search(table, set={"data.transform": "log"})
    x, group = planted(400, seed=2)
    new = pd.DataFrame(np.exp(x), columns=list("abcdef"), index=np.arange(400) + 1000)
    scores = result.apply(new[list("fedcba")])
    assert scores.index.equals(new.index) and (scores["auto_1_member"] == group).all()
    with pytest.warns(pursuit.PursuitWarning, match="`e`") as caught:
        result.apply(new.assign(e=new.e * 1000))
    assert caught[0].message.code == "drift" and caught[0].filename == __file__
    with pytest.raises(ValueError, match="no column `f`"):
        result.apply(new.drop(columns="f"))


def test_a_table_too_large_for_the_memory_is_scored_whole():
    x, group = planted(30_000)
    result = pursuit.search(x, set={"data.memory_gb": 0.002}, out="saved")
    assert result.details["rows_searched"] < 30_000
    assert (result.findings[0].members == group).all()
    assert_same_scores(result.scores, read_scores("saved/scores.csv"))


def test_a_plain_table_raises_no_warning_and_a_gap_does():
    table = pd.DataFrame(planted()[0])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pursuit.search(table)
    table.iloc[3, 3] = np.nan
    with pytest.warns(pursuit.PursuitWarning) as caught:
        pursuit.search(table)
    assert [(own.message.code, own.filename) for own in caught] == [("missing-values", __file__)]


def test_a_warning_suggests_a_keyword_that_can_be_pasted():
    table = pd.DataFrame(planted()[0], columns=list("abcdef"))
    table["it's, coded"] = np.arange(len(table)) * 7 % 3
    with pytest.warns(pursuit.PursuitWarning) as caught:
        pursuit.search(table, method="pca")
    [message] = [str(own.message) for own in caught if own.message.code == "few-levels"]
    suggested = re.search(r"add exclude=(.*) or given=", message)[1]
    result = pursuit.search(table, method="pca", exclude=ast.literal_eval(suggested))
    assert result.columns == list("abcdef")


@pytest.mark.parametrize(
    "of_command, of_package",
    [
        ("add --preset counts", "add preset='counts'"),
        ("add --columns '*,a b'; or not", "add columns='*,a b'; or not"),
        ("`--given x` is odd", "`--given x` is odd"),
        ("try --set a.b=log --set c='d e=9'", "try set={'a.b': 'log', 'c': 'd e=9'}"),
    ],
)
def test_options_are_reworded_as_keywords(of_command, of_package):
    assert with_keywords(of_command) == of_package


def test_in_jupyter_it_is_the_report_and_text_stays_text():
    table = pd.DataFrame(planted()[0], columns=['"><script>a', *"bcdef"])
    result = pursuit.search(table, out="saved")
    framed = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    page = html.unescape(framed[1])
    assert page == Path("saved/report.html").read_text() and "<script" not in page
