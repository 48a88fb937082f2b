"""Connecting to a board without losing what it has learned."""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from art1.boards.serial_backend import SerialBackend
from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.host.data.encoding import BitEncoding
from art1.host.model import Model, save_model

__all__ = ["connect"]


def connect(
    port: str, baud: int | None, model: Model, *, resume: bool
) -> tuple[SerialBackend, Model]:
    """The board, and the model that the caller may now write over its prototypes.

    With `resume` that model has the board's own prototypes. Otherwise a board starts from `model`
    like any other back end, and whatever else it held is first saved to a file.
    """
    width = model.encoding.width
    held = _held_prototypes(port, baud, model)
    fits = not held[:, width:].any()
    if resume:
        if not fits:
            raise InputError(f"the prototypes on {port} are wider than this data's {width} bits")
        model = replace(model, prototypes=held[:, :width])
    elif len(held) and not (fits and np.array_equal(held[:, :width], model.prototypes)):
        if fits:
            path = _back_up(replace(model, prototypes=held[:, :width]))
        else:
            path = _back_up(replace(model, prototypes=held, encoding=BitEncoding(held.shape[1])))
        print(
            f"art1: the {len(held)} prototypes that were on {port} are saved in {path}. "
            "--model puts them back, and --resume would have gone on from them.",
            file=sys.stderr,
        )
    return SerialBackend(port, width, model.rule, baud), model


def _held_prototypes(port: str, baud: int | None, model: Model) -> Bits:
    """At the board's full width: they may come from wider data than today's."""
    with SerialBackend(port, model.encoding.width, model.rule, baud) as board:
        inputs = board.parameters.inputs
    with SerialBackend(port, inputs, model.rule, baud) as board:
        return board.read_prototypes()


def _back_up(model: Model) -> Path:
    """Named by its content, so that no backup replaces another."""
    folder = user_data_path("art1") / "boards"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(str(model.as_json()).encode()).hexdigest()[:12]}.json"
    save_model(model, path)
    return path
