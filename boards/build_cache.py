"""Build products, kept by the content that they were made from."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

__all__ = ["cached"]


def cached(kind: str, inputs: object, make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills. The `repr` of `inputs` must hold all that it depends on.

    Parallel callers wait for one of them to make it, and none sees a folder half made. It is made
    again if any of its files has since been damaged or removed.
    """
    root = Path(os.environ.get("ART1_BUILD_CACHE") or user_cache_path("art1") / "builds").absolute()
    folder = root / f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]}"
    if not _is_intact(folder):
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_intact(folder):
                _rebuild(folder, make)
    return folder


def _rebuild(folder: Path, make: Callable[[Path], object]) -> None:
    manifest = folder.with_suffix(".json")
    manifest.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        make(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    files = (path for path in folder.rglob("*") if path.is_file())
    manifest.write_text(json.dumps({str(f.relative_to(folder)): _fingerprint(f) for f in files}))


def _is_intact(folder: Path) -> bool:
    """The manifest is written last, so it also says that the build was finished."""
    try:
        manifest = json.loads(folder.with_suffix(".json").read_text())
        return all(_fingerprint(folder / name) == expected for name, expected in manifest.items())
    except OSError, ValueError:
        return False


def _fingerprint(path: Path) -> list[int]:
    return [path.stat().st_mode & 0o100, zlib.crc32(path.read_bytes())]
