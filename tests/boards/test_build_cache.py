import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from art1.boards.build_cache import cached


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ART1_BUILD_CACHE", str(tmp_path))


def test_parallel_callers_share_one_whole_product():
    made = []

    def make(folder):
        made.append(folder)
        time.sleep(0.2)
        (folder / "product").write_text("whole")

    def use(_):
        return (cached("kind", ("same", 1), make) / "product").read_text()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(use, range(4))) == ["whole"] * 4
    assert len(made) == 1
    cached("kind", ("same", 2), make)
    assert len(made) == 2


def test_a_failed_build_is_not_kept():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("kind", 1, fail)
    folder = cached("kind", 1, lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda product: product.write_text("wholE"),
        lambda product: product.chmod(0o644),
        lambda product: product.unlink(),
        lambda product: product.parent.with_suffix(".json").write_text(""),
    ],
)
def test_a_damaged_build_is_made_again(damage):
    made = []

    def make(folder):
        made.append(folder)
        (folder / "product").write_text("whole")
        (folder / "product").chmod(0o755)

    damage(cached("kind", 1, make) / "product")
    for _ in range(2):
        assert (cached("kind", 1, make) / "product").read_text() == "whole"
    assert len(made) == 2
