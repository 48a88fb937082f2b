"""Connecting to a board without losing what it has learned."""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from art1.boards.client.serial_backend import SerialBackend
from art1.golden.errors import InputError
from art1.host.data.encoding import BitEncoding
from art1.host.model import Model, save_model

__all__ = ["connect"]


def connect(
    port: str, baud: int | None, model: Model, *, resume: bool
) -> tuple[SerialBackend, Model]:
    """The board, and the model that the caller may now write over its prototypes.

    A board starts from `model` like any other back end, or with `resume` from what it holds.
    Whatever it holds is first saved to a file, unless that is `model` already.
    """
    width = model.encoding.width
    with SerialBackend(port, width, model.rule, baud) as board:
        inputs, baud = board.parameters.inputs, board.baud  # each wrong rate takes seconds to try
    # At the board's full width: they may come from wider data than today's.
    with SerialBackend(port, inputs, model.rule, baud) as board:
        held = board.read_prototypes()
    if held[:, width:].any():
        if resume:
            raise InputError(f"the prototypes on {port} are wider than this data's {width} bits")
        found = replace(model, prototypes=held, encoding=BitEncoding(held.shape[1]))
    else:
        found = replace(model, prototypes=held[:, :width])
    if len(held) and not np.array_equal(found.prototypes, model.prototypes):
        remedy = "" if resume else " (--model puts them back; --resume goes on from a board's own)"
        print(f"art1: saved the prototypes on {port} in {_back_up(found)}{remedy}", file=sys.stderr)
    return SerialBackend(port, width, model.rule, baud), found if resume else model


def _back_up(model: Model) -> Path:
    """Named by its content, so that no backup replaces another."""
    folder = user_data_path("art1") / "boards"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(str(model.as_json()).encode()).hexdigest()[:12]}.json"
    save_model(model, path)
    return path
