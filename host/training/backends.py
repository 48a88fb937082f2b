"""From a back end's name to a `Runner` that holds a model.

The simulators and the serial driver are imported on use: a run of the golden model needs neither.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from art1.golden.backend import Backend
from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.parameters import Rule
from art1.host.model import Model
from art1.host.system.progress import notice_if_slow
from art1.host.training.sizing import CoreSize, round_capacity
from art1.host.training.trainer import Runner, Schedule
from art1.sim.toolchain import SIMULATORS

if TYPE_CHECKING:
    from art1.rtl.parameters import CoreParameters
    from art1.sim.simulation import Simulation

__all__ = ["Target", "golden_runner", "learning", "predicting", "simulate"]

_SERIAL = "serial:"


@dataclass(frozen=True)
class Target:
    """Where to run, and how."""

    backend: str = "golden"
    size: CoreSize = field(default_factory=CoreSize)
    core: str | None = None
    stalls: int | None = None
    waves: Path | None = None
    baud: int | None = None
    resume: bool = False  # go on from the prototypes that a board holds
    checked: bool = False  # compare every answer with the golden model's
    shows_progress: bool = False

    def __post_init__(self) -> None:
        if self.backend not in ("golden", *SIMULATORS) and not self.port:
            raise InputError(
                f"a back end is golden, verilator, icarus or serial:PORT, not {self.backend!r}"
            )
        for option in "core", "stalls", "waves":
            if getattr(self, option) is not None and self.backend not in SIMULATORS:
                raise InputError(f"--{option} needs --backend verilator or icarus")
        for option in "baud", "resume":
            if getattr(self, option) and not self.port:
                raise InputError(f"--{option} needs --backend serial:PORT")

    @property
    def port(self) -> str | None:
        return self.backend.removeprefix(_SERIAL) if self.backend.startswith(_SERIAL) else None


def golden_runner(model: Model, *, shows_progress: bool = False) -> Runner:
    network = Network(model.encoding.width, model.rule)
    network.write_prototypes(model.prototypes)
    return Runner(network, model, shows_progress=shows_progress)


@contextmanager
def learning(target: Target, model: Model, patterns: Bits, schedule: Schedule) -> Iterator[Runner]:
    """For this training run. Unless its size is set, a simulated core has room for all of it."""

    def needed() -> int:
        runner = golden_runner(model, shows_progress=target.shows_progress)
        return len(runner.train(patterns, schedule, "sizing the core, epoch").model.prototypes)

    with _running(target, model, needed) as runner:
        yield runner


@contextmanager
def predicting(target: Target, model: Model) -> Iterator[Runner]:
    """A limit on new categories plays no part here, so it need not fit the back end."""
    unlimited = replace(model, rule=replace(model.rule, categories=None))
    with _running(target, unlimited, lambda: len(model.prototypes)) as runner:
        yield runner


def simulate(
    target: Target, parameters: "CoreParameters", width: int, rule: Rule
) -> tuple["Simulation", str]:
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


@contextmanager
def _running(target: Target, model: Model, needed: Callable[[], int]) -> Iterator[Runner]:
    width, rule = model.encoding.width, model.rule
    device: Backend
    simulation, description = None, "the golden model"
    if target.port:
        from art1.host.training.board_backup import connect

        device, model = connect(target.port, target.baud, model, resume=target.resume)
        description = f"the board on {target.port}"
    elif target.backend in SIMULATORS:
        simulation, description = simulate(target, _core(target.size, model, needed), width, rule)
        device = simulation
    else:
        description += ", against itself: no hardware was checked" * target.checked
        is_sized = target.size.preset is not None or target.size.inputs is not None
        core = _core(target.size, model, lambda: 1) if is_sized else None
        device = Network(width, rule, core.categories if core and target.size.preset else None)
    with device:
        backend = device
        if target.checked:
            from art1.sim.scoreboard import Lockstep

            backend = Lockstep(device, rule)
        backend.write_prototypes(model.prototypes)
        yield Runner(backend, model, description, simulation, target.shows_progress)


def _core(size: CoreSize, model: Model, needed: Callable[[], int]) -> "CoreParameters":
    held, limit = len(model.prototypes), model.rule.categories
    if size.categories is not None:  # a limit stops new categories, and evicts none
        size = replace(size, categories=max(size.categories, held))
    capacity = max(limit or 1, held)
    if size.preset is None and size.categories is None and limit is None:
        capacity = round_capacity(needed())
    core = size.parameters(model.rule, inputs=model.encoding.width, categories=capacity)
    core.check_serves(model.encoding.width, model.rule)
    if held > core.categories:
        raise InputError(f"the model has {held} categories, and the core holds {core.categories}")
    return core
