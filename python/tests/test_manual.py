"""The manual's Python examples run, and print what they say."""

import contextlib
import io
import re
import shutil

import anndata
import pytest
from conftest import ROOT, succeeds
from test_tables import counts

pytestmark = pytest.mark.filterwarnings("ignore::pursuit.PursuitWarning")


def follow(page, commands=False):
    """Runs a page's examples in order. A comment after `print(...)` is what that prints."""
    shutil.copytree(ROOT / "docs", "docs")
    names, expected, printed = {}, [], io.StringIO()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if language == "sh" and commands:
            for line in code.splitlines():
                succeeds(*line.partition("#")[0].split()[1:])
        elif language == "python":
            expected += re.findall(r"^print\(.*\) +# (.*)$", code, re.MULTILINE)
            with contextlib.redirect_stdout(printed):
                exec(code, names)
    for line in expected:
        assert line in printed.getvalue().splitlines()
    return names


def test_the_readme():
    assert len(follow("README.md")["faulty"]) == 18


def test_the_page_on_python():
    counts().write("cells.h5ad")
    assert len(follow("docs/python.md")["faulty"]) == 18


def test_the_tutorial():
    assert len(follow("docs/tutorial.md", commands=True)["faulty"]) == 18


def test_the_page_on_cells():
    counts(1).write("pbmc3k.h5ad")
    counts(2).write("next.h5ad")
    cells = follow("docs/cells.md", commands=True)["cells"]
    assert isinstance(cells, anndata.AnnData)
    assert (cells.obs["auto_1_member"] == cells.obs["rare"]).all()
