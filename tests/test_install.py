"""The package works when installed as users install it, away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = "boards", "golden", "host", "rtl", "sim"


def call(*command, cwd):
    finished = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the sources, so that no build leaves anything in the checkout."""
    copy = tmp_path / "source"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, copy)
    return copy


def wheel(source):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    call("git", "init", cwd=source)
    call("git", "add", ".", cwd=source)
    author = "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"
    call("git", *author, "commit", "--message", "Copy the sources", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("distribute", [wheel, git_url])
def test_cosim_after_installing(distribute, source, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # it could lead back to a checkout
    prefix = tmp_path / "environment"
    venv.create(prefix, symlinks=True)
    # The dependencies are borrowed. A folder added this way does not bring the editable art1.
    installed = Path(sysconfig.get_path("purelib", vars={"base": prefix}))
    (installed / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation"
    call(prefix / "bin/python", *install, "--ignore-installed", distribute(source), cwd=tmp_path)

    for path in (path for name in PACKAGES for path in (source / name).rglob("*.*")):
        assert (installed / "art1" / path.relative_to(source)).is_file()
    where = "import art1.host; print(art1.host.__file__)"
    assert call(prefix / "bin/python", "-c", where, cwd=tmp_path).startswith(str(prefix))
    options = "--json", "--report", "report.html"
    found = json.loads(call(prefix / "bin/art1", "cosim", "sample:digits", *options, cwd=tmp_path))
    assert (found["mismatches"], len(found["prototypes"])) == (0, 191)
