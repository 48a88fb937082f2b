"""Build products, kept by the content that they were made from."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

__all__ = ["cached"]


def cached(kind: str, inputs: object, make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills. The `repr` of `inputs` must hold all that it depends on.

    Parallel callers wait for one of them to make it, and none sees a folder half made.
    """
    root = Path(os.environ.get("ART1_BUILD_CACHE") or user_cache_path("art1") / "builds").absolute()
    folder = root / f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]}"
    if not folder.exists():
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                with TemporaryDirectory(dir=root, prefix="partial-") as scratch:
                    (partial := Path(scratch, kind)).mkdir()
                    make(partial)
                    partial.rename(folder)
    return folder
