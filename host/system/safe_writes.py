"""Writing a user's files so that a failure loses nothing."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from uuid import uuid4

from art1.golden.errors import InputError

__all__ = ["check_outputs", "write_atomically"]


def write_atomically(path: Path | str, text: str | Iterable[str]) -> None:
    """Afterwards `path` holds all of `text`, or after a failure all that it held before."""
    pieces = [text] if isinstance(text, str) else text
    if _is_stream(Path(path)):
        with Path(path).open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(pieces)
        return
    target = Path(path).resolve()  # a link stays a link
    draft = target.with_name(f".art1-{uuid4().hex}")
    try:
        with draft.open("x", encoding="utf-8", newline="") as stream:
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


def check_outputs(outputs: Mapping[str, Path | None], inputs: Mapping[str, Path | None]) -> None:
    """Before a long run, refuse outputs that cannot be written or would replace another file.

    The keys are the names by which the user knows the files.
    """
    taken = {path.resolve(): name for name, path in inputs.items() if path}
    for name, path in outputs.items():
        if path is None or _is_stream(path):
            continue
        if str(path) == "-":
            raise InputError(f"{name} needs a file: for standard output, give /dev/stdout")
        if path.is_dir():
            raise InputError(f"{name} {path}: that is a folder")
        if not path.resolve().parent.is_dir():
            raise InputError(f"{name} {path}: there is no folder {path.parent}")
        if (other := taken.setdefault(path.resolve(), name)) != name:
            raise InputError(f"{name} {path}: that would overwrite {other}")


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()
