"""Writing a user's files so that a failure, a slip or a second run loses nothing."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from uuid import uuid4

from art1.golden.errors import InputError

__all__ = ["check_outputs", "is_standard_output", "reserved", "write_atomically"]

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


def write_atomically(path: Path | str, text: str | Iterable[str]) -> None:
    """Afterwards `path` holds all of `text`, or after a failure all that it held before.

    A stream, such as `-`, /dev/stderr or a named pipe, is written to and never replaced.
    """
    path, pieces = Path(path), [text] if isinstance(text, str) else text
    if is_standard_output(path):
        sys.stdout.writelines(pieces)
    elif _is_stream(path):
        with _open(_descriptor(path) or path, "w") as stream:
            stream.writelines(pieces)
    else:
        _replace(path, pieces)


def check_outputs(
    outputs: Mapping[str, Path | None],
    inputs: Mapping[str, Path | None],
    *,
    streams: bool = False,
) -> None:
    """Before a long run, refuse outputs that cannot be written or would replace another file.

    The keys are the names by which the user knows the files. With `streams`, one of them may be
    standard output, so all must be written by `write_atomically`.
    """
    taken = {path.resolve(): name for name, path in inputs.items() if path and str(path) != "-"}
    printed = [name for name, path in outputs.items() if is_standard_output(path)]
    if printed and not streams:
        raise InputError(f"{printed[0]} needs a file, and cannot go to standard output")
    if len(printed) > 1:
        raise InputError(f"{printed[0]} and {printed[1]} cannot both go to standard output")
    for name, path in outputs.items():
        if path is None or _is_stream(path):
            continue
        if path.is_dir():
            raise InputError(f"{name} {path}: that is a folder")
        if not path.resolve().parent.is_dir():
            raise InputError(f"{name} {path}: there is no folder {path.parent}")
        if (other := taken.setdefault(path.resolve(), name)) != name:
            raise InputError(f"{name} {path}: that would overwrite {other}")
        try:
            _check_not_read_only(path)
            TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise InputError(f"{name} {path}: cannot be written: {error.strerror}") from None


@contextmanager
def reserved(path: Path | None) -> Iterator[None]:
    """Keep other runs from saving to `path`, or the later one would undo the other's learning."""
    if path is None or _is_stream(path):
        yield
        return
    from filelock import FileLock, Timeout  # slow to import

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name[:50]}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is going to save {path}: wait for it to end") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes no open file, and there the release does it
            Path(lock.lock_file).unlink()
        lock.release()


def is_standard_output(path: Path | None) -> bool:
    return path is not None and _descriptor(path) == _STANDARD_OUTPUT


def _replace(path: Path, pieces: Iterable[str]) -> None:
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".art1-{uuid4().hex}")
    try:
        _check_not_read_only(target)
        with _open(draft, "x") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _open(file: Path | int, mode: str) -> IO[str]:
    """A file name in the text need not be valid Unicode."""
    is_ours = isinstance(file, Path)
    return open(file, mode, -1, "utf-8", "backslashreplace", newline="", closefd=is_ours)


def _check_not_read_only(path: Path) -> None:
    """A rename would replace such a file all the same. The mode binds even root."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only")


def _is_stream(path: Path) -> bool:
    return _descriptor(path) is not None or path.is_fifo() or path.is_char_device()


def _descriptor(path: Path) -> int | None:
    """The descriptor that `path` stands for. Opening it anew would empty a file behind it."""
    if str(path) == "-":
        return _STANDARD_OUTPUT
    if path.parent.resolve() == Path("/dev/fd").resolve() and path.name.isdecimal():
        return int(path.name)
    for descriptor in _STANDARD_OUTPUT, _STANDARD_ERROR:
        with suppress(OSError):
            if str(path) != os.devnull and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
