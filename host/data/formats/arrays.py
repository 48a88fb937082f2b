"""NumPy's and SciPy's files, and folders of images. The slow libraries are imported on use."""

import io
import warnings as python_warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.host.data.cells import printable
from art1.host.data.contents import Matrix, check_pattern_size

__all__ = ["decoding", "read_images", "read_mtx", "read_numpy", "sparse_bits", "unpacked"]

_WHITE = 255


@contextmanager
def decoding(name: str, kind: str) -> Iterator[None]:
    """For a library that reads a file. Each has many exceptions for a damaged one."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = printable(str(error) or type(error).__name__)
        raise InputError(f"{name}: not a usable {kind} file: {reason}") from None


def read_numpy(content: bytes, name: str, threshold: float | None) -> Matrix:
    """An array, an archive of one array, or a sparse matrix."""
    with decoding(name, "NumPy"):
        array = np.load(io.BytesIO(content), allow_pickle=False)
        if not isinstance(array, np.ndarray):
            if {"format", "shape", "data"} <= set(array.files):
                from scipy.sparse import load_npz

                return sparse_bits(load_npz(io.BytesIO(content)), name, threshold)
            if len(array.files) != 1:
                held = printable(", ".join(array.files))
                raise InputError(f"{name}: it holds the arrays {held}: save one of them alone")
            array = array[array.files[0]]
    return _dense(array, name)


def read_mtx(content: bytes, name: str, threshold: float | None) -> Matrix:
    from scipy.io import mminfo, mmread

    with decoding(name, "Matrix Market"):
        check_pattern_size(name, *mminfo(io.BytesIO(content))[:2])
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    if isinstance(matrix, np.ndarray):
        return _dense(matrix, name)
    return sparse_bits(matrix, name, threshold)


def sparse_bits(sparse: Any, name: str, threshold: float | None) -> Matrix:  # noqa: ANN401
    """With a byte for each bit, and never a whole matrix of numbers."""
    if sparse.ndim != 2 or sparse.dtype.kind not in "biuf":
        raise _not_patterns(sparse, name)
    check_pattern_size(name, *sparse.shape)
    entries = sparse.tocsr(copy=True)
    entries.sum_duplicates()
    entries = entries.tocoo()
    numbers = entries.data
    strays = (numbers != 0) & (numbers != 1) if threshold is None else np.isnan(numbers)
    if strays.any():
        first = strays.argmax()
        raise InputError(
            f"{name}: row {entries.row[first] + 1}, column {entries.col[first] + 1} is "
            f"{numbers[first]}, not 0 or 1"
            + ": for counts, add --threshold 1"
            * (threshold is None)
        )
    least = 1 if threshold is None else threshold
    bits = np.full(sparse.shape, least <= 0)
    bits[entries.row, entries.col] = numbers >= least
    return Matrix(name, bits, are_bits=True)


def unpacked(matrix: Matrix, width: int | None) -> Matrix:
    """The inverse of `numpy.packbits`. `width` is a model's, which may not fill the last byte."""
    packed, name = matrix.cells, matrix.name
    if packed.dtype != np.uint8:
        raise InputError(f"{name}: packed bits are uint8, and this is {packed.dtype}")
    check_pattern_size(name, len(packed), 8 * packed[0].size)
    bits = np.unpackbits(packed, axis=-1).view(np.bool_)
    if width and bits.ndim == 2 and 0 < bits.shape[1] - width < 8 and not bits[:, width:].any():
        bits = bits[:, :width]
    return Matrix(name, bits, are_bits=True, format="packed")


def read_images(folder: str, threshold: float | None, warnings: list[str]) -> Matrix:
    """In order of file name, as grey levels on a white ground."""
    from PIL import Image

    files = sorted(path for path in Path(folder).iterdir() if not path.name.startswith("."))
    suffixes = Image.registered_extensions()
    paths = [path for path in files if path.suffix.lower() in suffixes and path.is_file()]
    if not paths:
        raise InputError(f"{folder}: there is no image in this folder")
    if others := sorted(set(files) - set(paths)):
        skipped = f"{printable(others[0].name)} is no image, and is skipped"
        warnings.append(f"{folder}: {skipped} ({len(others):,} in this folder)")
    pictures: list[NDArray[np.bool_]] = []
    for path in paths:
        name = printable(str(path))
        with decoding(name, "image"), python_warnings.catch_warnings(action="ignore"):
            with Image.open(path) as image:
                check_pattern_size(name, len(paths), image.width * image.height)
                if getattr(image, "n_frames", 1) > 1:
                    raise InputError(f"{name}: it holds several frames: save each in a file")
                if image.has_transparency_data:
                    ground = Image.new("RGBA", image.size, "white")
                    image = Image.alpha_composite(ground, image.convert("RGBA"))
                is_deep = image.mode.startswith(("I", "F"))  # converting would clip it to 8 bits
                grey = np.asarray(image if is_deep else image.convert("L"))
        if threshold is None and ((grey != 0) & (grey != _WHITE)).any():
            raise InputError(f"{name}: it has grey levels: say which are on, as by --threshold 128")
        if pictures and grey.shape != pictures[0].shape:
            sizes = [f"{each.shape[1]} x {each.shape[0]}" for each in (grey, pictures[0])]
            raise InputError(f"{name}: it has {sizes[0]} pixels, and the first image {sizes[1]}")
        pictures.append(grey >= (_WHITE if threshold is None else threshold))
    return Matrix(folder, np.stack(pictures), True, identifiers=[path.name for path in paths])


def _dense(array: NDArray[Any], name: str) -> Matrix:
    if array.dtype.kind not in "biuf" or array.ndim < 2 or not array.size:
        raise _not_patterns(array, name)
    return Matrix(name, array)


def _not_patterns(array: NDArray[Any], name: str) -> InputError:
    return InputError(
        f"{name}: expected an array of numbers with one pattern a row, "
        f"not {array.dtype} of shape {array.shape}"
    )
