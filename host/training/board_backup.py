"""Connecting to a board without losing what it has learned.

A board holds bits, and knows neither the encoding nor the rule behind them. So the host keeps a
record of the last model on each port, and trusts it while the board's contents still equal it.
"""

import hashlib
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from art1.boards.client.link_backend import LinkBackend
from art1.boards.client.serial_backend import SerialBackend
from art1.boards.client.udp_backend import UdpBackend
from art1.golden.errors import InputError
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.host.data.encoding import BitEncoding
from art1.host.model import Job, Model, load_model, save_model
from art1.host.training.backends import UDP
from art1.rtl.parameters import CoreParameters

__all__ = ["Board", "connect", "examine", "record"]


@dataclass(frozen=True)
class Board:
    """A board as it was found."""

    port: str
    baud: int | None
    parameters: CoreParameters
    state: State  # at the board's full width
    recorded: Model | None  # the model of that state, if this host left it there

    def holds(self, model: Model) -> bool:
        width = max(self.parameters.inputs, model.encoding.width)
        return _resized(model.state, width) == _resized(self.state, width)

    @property
    def used_width(self) -> int:
        return int(np.flatnonzero(self.state.prototypes.any(axis=0)).max(initial=0)) + 1

    def adopted_by(self, model: Model, *, has_vigilance: bool) -> Model:
        """`model` with the board's contents, where there is no record of what they mean."""
        if not len(self.state.prototypes):
            return model
        unknown = f"this computer has no record of the model on {self.port}"
        encoding = model.encoding
        if (
            not isinstance(encoding, BitEncoding)
            or encoding.layout
            or self.state.classes.max() >= 0
        ):
            raise InputError(f"{unknown}, so its values and classes are unknown: give --model")
        if self.used_width > encoding.width:
            raise InputError(
                f"the prototypes on {self.port} are wider than this data's {encoding.width} bits"
            )
        if not has_vigilance:
            raise InputError(f"{unknown}: give --model, or --vigilance and the rest of its rule")
        return replace(model, state=_resized(self.state, encoding.width)).with_rule(model.rule)

    def as_model(self) -> Model:
        """Without a record: plain bits up to the last one in use, and numbered classes."""
        if self.recorded:
            return self.recorded
        state = _resized(self.state, self.used_width)
        rule = Rule(L=self.parameters.L, replace=bool(state.hand or state.marks.any()))
        names = tuple(map(str, range(state.classes.max(initial=-1) + 1)))
        job = Job.CLASSIFY if names else Job.CLUSTER
        return Model(rule, True, BitEncoding(self.used_width), state, job, names)


def examine(port: str, baud: int | None) -> Board:
    with _open(port, baud) as device:
        baud = getattr(device, "baud", None)  # each wrong rate takes seconds to try
        board = Board(port, baud, device.parameters, device.read_state(), None)
    with suppress(OSError, InputError):
        if board.holds(recorded := load_model(_record_path(port))):
            return replace(board, recorded=recorded)
    return board


def connect(board: Board, model: Model) -> LinkBackend:
    """For the caller to write `model` to. Anything else that the board holds is saved first."""
    width = model.encoding.width
    try:
        board.parameters.check_serves(width, model.rule, len(model.class_names))
    except InputError as error:
        raise InputError(f"the board on {board.port} cannot run this: {error}") from None
    if len(board.state.prototypes) and not board.holds(model):
        remark = "--model goes on from it" if board.recorded else "as plain bits"
        path = _back_up(board.as_model())
        print(f"art1: saved what {board.port} held in {path} ({remark})", file=sys.stderr)
    return _open(board.port, board.baud, width, model.rule)


def record(port: str, model: Model) -> None:
    """Note that the board holds `model`. A missing record is safe, so a failure stops no run."""
    with suppress(OSError):
        (path := _record_path(port)).parent.mkdir(parents=True, exist_ok=True)
        save_model(model, path)


def _open(
    port: str, baud: int | None, width: int | None = None, rule: Rule | None = None
) -> LinkBackend:
    if port.startswith(UDP):
        return UdpBackend(port.removeprefix(UDP), width, rule)
    return SerialBackend(port, width, rule, baud)


def _resized(state: State, width: int) -> State:
    """With each prototype cut, or padded with zeros, to `width` bits."""
    cut = state.prototypes[:, :width]
    return replace(state, prototypes=np.pad(cut, [(0, 0), (0, width - cut.shape[1])]))


def _back_up(model: Model) -> Path:
    """Named by its content, so that no backup replaces another."""
    path = _named("boards", str(model.as_json()))
    path.parent.mkdir(parents=True, exist_ok=True)
    save_model(model, path)
    return path


def _record_path(port: str) -> Path:
    return _named("ports", port)


def _named(folder: str, key: str) -> Path:
    digest = hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()
    return user_data_path("art1") / folder / f"{digest[:12]}.json"
