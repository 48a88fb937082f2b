"""From a back end's name to a `Runner` that holds a model.

The simulators and the boards' driver are imported on use: a run of the golden model needs neither.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from art1.golden.backend import Backend
from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.parameters import Rule
from art1.host.model import Model
from art1.host.system.progress import notice_if_slow
from art1.host.training.sizing import DEFAULT_ROOM, CoreSize, round_capacity, round_classes
from art1.host.training.trainer import Runner, Schedule
from art1.sim.toolchain import SIMULATORS

if TYPE_CHECKING:
    from art1.rtl.parameters import CoreParameters
    from art1.sim.simulation import Simulation

__all__ = [
    "UDP",
    "Target",
    "following",
    "golden_runner",
    "learning",
    "predicting",
    "room_on",
    "simulate",
]

_SERIAL, UDP = "serial:", "udp:"


@dataclass(frozen=True)
class Target:
    """Where to run, and how."""

    backend: str = "golden"
    size: CoreSize = field(default_factory=CoreSize)
    core: str | None = None
    stalls: int | None = None
    waves: Path | None = None
    baud: int | None = None
    checked: bool = False  # compare every answer with the golden model's
    shows_progress: bool = False

    def __post_init__(self) -> None:
        if self.backend not in ("golden", *SIMULATORS) and not self.port:
            raise InputError(
                f"a back end is golden, verilator, icarus, serial:PORT or udp:HOST[:PORT], "
                f"not {self.backend!r}"
            )
        for option in "core", "stalls", "waves":
            if getattr(self, option) is not None and self.backend not in SIMULATORS:
                raise InputError(f"--{option} needs --backend verilator or icarus")
        if self.baud and not self.backend.startswith(_SERIAL):
            raise InputError("--baud needs --backend serial:PORT")

    @property
    def port(self) -> str | None:
        """Where a board is: the name of a serial port, or the whole of `udp:HOST[:PORT]`."""
        if self.backend.startswith(UDP):
            return self.backend
        return self.backend.removeprefix(_SERIAL) if self.backend.startswith(_SERIAL) else None


def room_on(target: Target, rule: Rule) -> int:
    """The categories that a recipe may fill. A large board gets the same model as the others."""
    room = target.size.room(rule)
    if not target.port:
        return room
    from art1.host.training.board_backup import examine

    return min(room, examine(target.port, target.baud).parameters.categories)


def golden_runner(model: Model, *, shows_progress: bool = False) -> Runner:
    network = Network(model.encoding.width, model.rule)
    network.write_state(model.state)
    return Runner(network, model, shows_progress=shows_progress)


def learning(
    target: Target, model: Model, patterns: Bits, schedule: Schedule
) -> AbstractContextManager[Runner]:
    """For this training run. Unless its size is set, a simulated core has room for all of it."""

    def needed() -> int:
        runner = golden_runner(model, shows_progress=target.shows_progress)
        return len(runner.train(patterns, schedule, "sizing the core, epoch").model.prototypes)

    return _running(target, _bounded(target, model), needed)


def following(target: Target, model: Model) -> AbstractContextManager[Runner]:
    """For learning data that is yet to come. A simulated core has room for the model to double."""
    needed = max(2 * len(model.prototypes), DEFAULT_ROOM)
    return _running(target, _bounded(target, model), lambda: needed)


def predicting(target: Target, model: Model) -> AbstractContextManager[Runner]:
    return _running(target, model, lambda: len(model.prototypes), learns=False)


def simulate(
    target: Target, parameters: CoreParameters, width: int, rule: Rule
) -> tuple[Simulation, str]:
    """The simulation, and a description of it."""
    from art1.rtl.cores import lanes_of
    from art1.sim.simulation import Simulation

    core = target.core or "pipelined"
    lanes = lanes_of(core, parameters)
    size = f"{parameters.inputs} bits x {parameters.categories} categories"
    description = f"the {core} core ({size}, {lanes} lanes) in {target.backend.title()}"
    notice = f"preparing {description}; later runs of this size reuse the build"
    with notice_if_slow(notice if target.shows_progress else None):
        simulation = Simulation(
            parameters,
            width,
            rule,
            core=core,
            simulator=target.backend,
            stalls=target.stalls,
            waves=target.waves,
        )
    return simulation, description


def _bounded(target: Target, model: Model) -> Model:
    """Replacement starts when the network is full, so it needs a size."""
    if not model.rule.replace or model.rule.categories or target.port or target.size.preset:
        return model
    limit = max(DEFAULT_ROOM, len(model.prototypes))
    return model.with_rule(replace(model.rule, categories=limit))


def _for_predicting(model: Model, *, keeps_marks: bool = False) -> Model:
    """A limit and replacement play no part in it, so the back end need not serve them."""
    replaces = model.rule.replace and keeps_marks
    return model.with_rule(replace(model.rule, categories=None, replace=replaces))


@contextmanager
def _running(
    target: Target, model: Model, needed: Callable[[], int], *, learns: bool = True
) -> Iterator[Runner]:
    loaded = model if learns else _for_predicting(model)
    width, rule = model.encoding.width, loaded.rule
    device: Backend
    simulation, description, on_read, is_recorded = None, "the golden model", None, False
    link = None
    if target.port:
        from art1.host.training.board_backup import connect, examine, record

        board = examine(target.port, target.baud)
        if not learns:  # a later run may resume from the board
            loaded = _for_predicting(model, keeps_marks=board.parameters.replacement)
        device = link = connect(board, loaded)
        description = f"the board on {target.port}"
        on_read, is_recorded = partial(record, target.port), board.recorded and board.holds(loaded)
    elif target.backend in SIMULATORS:
        simulation, description = simulate(target, _core(target.size, loaded, needed), width, rule)
        device = simulation
    else:
        description += ", against itself: no hardware was checked" * target.checked
        is_sized = replace(target.size, categories=None) != CoreSize()
        core = _core(target.size, loaded, lambda: 1) if is_sized else None
        device = Network(width, rule, core.categories if core and target.size.preset else None)
    with device:
        backend = device
        if target.checked:
            from art1.sim.scoreboard import Lockstep

            backend = Lockstep(device, loaded.rule)
        backend.write_state(loaded.state)
        if on_read and not is_recorded:
            on_read(replace(model, state=loaded.state))
        yield Runner(backend, loaded, description, simulation, target.shows_progress, on_read, link)


def _core(size: CoreSize, model: Model, needed: Callable[[], int]) -> CoreParameters:
    held, limit, classes = len(model.prototypes), model.rule.categories, len(model.class_names)
    if size.categories is not None:  # a limit stops new categories, and evicts none
        size = replace(size, categories=max(size.categories, held))
    capacity = max(limit or 1, held)
    if size.preset is None and size.categories is None and limit is None:
        capacity = round_capacity(needed())
    core = size.parameters(
        model.rule, inputs=model.encoding.width, categories=capacity, classes=round_classes(classes)
    )
    core.check_serves(model.encoding.width, model.rule, classes)
    if held > core.categories:
        raise InputError(f"the model has {held} categories, and the core holds {core.categories}")
    return core
