"""Runs the examples in the README and under docs/, one page at a time in an empty folder.

| fence | what is checked |
|---|---|
| sh | It exits 0 under `bash -e`. |
| console | Each `$ command` exits 0 and prints the lines shown below it. `...` matches anything. |
| python | It raises nothing. The Python blocks of a page share their names. |
| pycon | It passes as a doctest. |

A word after the language says why a block is not run: see NOT_RUN. A block marked `needs-data`
runs where the public data sets are at hand, with them in its folder.
"""

import doctest
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.datasets import PUBLIC, needs_public_data

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = {"needs-board", "needs-route", "needs-checkout", "slow", "fragment"}
FENCE = re.compile(r"^( *)```(\w*) *(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
SECONDS_PER_COMMAND = 600


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    mark: str
    code: str


def blocks(page):
    text = page.read_text()
    for found in FENCE.finditer(text):
        indent, language, mark, code = found.groups()
        line = text.count("\n", 0, found.start()) + 1
        yield Block(f"{page.name}:{line}", language, mark, re.sub(f"(?m)^{indent}", "", code))


def run_shell(code, place):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    finished = subprocess.run(
        ["bash", "-e", "-c", code],
        env=os.environ | {"PATH": path, "COLUMNS": "100", "XDG_DATA_HOME": str(Path.cwd())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=SECONDS_PER_COMMAND,
    )
    assert finished.returncode == 0, f"{place}: {code}\n{finished.stdout}"
    return finished.stdout


def run_sh(block, names):
    run_shell(block.code, block.place)


def run_console(block, names):
    for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.code):
        printed = run_shell(command, block.place)
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, line.strip().split("...")))
            assert re.search(pattern, printed), f"{block.place}: {line!r} is not in\n{printed}"


def run_python(block, names):
    exec(compile(block.code, block.place, "exec"), names)


def run_pycon(block, names):
    test = doctest.DocTestParser().get_doctest(block.code, names, block.place, None, 0)
    failed, tried = doctest.DocTestRunner(False, False, doctest.ELLIPSIS).run(
        test, clear_globs=False
    )
    names |= test.globs
    assert (failed, bool(tried)) == (0, True), block.place


RUNNERS = {
    "sh": run_sh,
    "bash": run_sh,
    "console": run_console,
    "python": run_python,
    "pycon": run_pycon,
}


def examples(page, mark):
    return [block for block in blocks(page) if block.language in RUNNERS and block.mark == mark]


def pages_with(mark):
    pages = [page for page in PAGES if examples(page, mark)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_examples(page, mark):
    names = {"__name__": "__main__"}
    for block in examples(page, mark):
        RUNNERS[block.language](block, names)


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pages_with("")
def test_examples(page):
    run_examples(page, "")


@needs_public_data
@pages_with("needs-data")
def test_examples_on_public_data(page):
    for path in PUBLIC.iterdir():
        Path(path.name).symlink_to(path)
    run_examples(page, "needs-data")


def resolves(page, file, anchor):
    target = page.parent / file if file else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", target.read_text()))
    return anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_marks_and_links(page):
    assert {block.mark for block in blocks(page)} <= {"", "needs-data", *NOT_RUN}
    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text()))
    assert [link for link in links if not resolves(page, *link)] == []


@pytest.mark.parametrize(
    "example",
    ["sh\nfalse\ntrue", "console\n$ echo one\ntwo", "python\nassert False", "pycon\n>>> 1\n2"],
)
def test_a_wrong_example_fails(example):
    Path("page.md").write_text(f"```{example}\n```\n")
    with pytest.raises(AssertionError):
        run_examples(Path("page.md"), "")
