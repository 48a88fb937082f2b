"""From a mismatch to a shrunk replay file, its waveform and the command that runs it again."""

import hashlib
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from art1.golden.errors import CheckError, ToolError
from art1.golden.parameters import MAX_CATEGORIES, MAX_CLASSES
from art1.rtl.parameters import CoreParameters
from art1.sim.core_design import OTHER_CORE, CoreSource, core_design
from art1.sim.lockstep.replay import Replay, read_replay, replay_text
from art1.sim.lockstep.shrink import shrink
from art1.sim.scoreboard import Lockstep, Mismatch
from art1.sim.simulation import Simulation

__all__ = ["reporting_mismatches", "run_replay"]

_MOST_TRACED = 2048  # requests: a waveform of more takes gigabytes


def run_replay(
    replay: Replay | Path | str,
    *,
    core: CoreSource | None = None,
    plusargs: Sequence[str] = (),
    waves: Path | str | None = None,
) -> None:
    """Run a replay, or its file, in lockstep on a new simulation of its own core, or of `core`."""
    replay = replay if isinstance(replay, Replay) else read_replay(Path(replay))
    core, waves = core or replay.core, Path(waves) if waves else None
    with _simulate(replay, core, plusargs, waves) as simulation:
        _compare(simulation, replay)


@contextmanager
def reporting_mismatches(folder: Path = Path()) -> Iterator[None]:
    """Turn a `Mismatch` into a `CheckError` that also names the files left in `folder`."""
    try:
        yield
    except Mismatch as mismatch:
        try:
            report = _report(mismatch, folder)
        except (OSError, ToolError) as error:  # must not hide the mismatch
            report = f"It could not be saved for replay: {error}"
        raise CheckError(f"{mismatch}\n{report}") from mismatch


def _report(mismatch: Mismatch, folder: Path) -> str:
    device, rule = mismatch.device, mismatch.rule
    capacity = device.capacity or MAX_CATEGORIES
    ample = CoreParameters(device.inputs, capacity, rule.L, classes=MAX_CLASSES, replacement=True)
    replay = Replay(getattr(device, "parameters", ample), device.inputs, rule, mismatch.steps)
    if not isinstance(device, Simulation):
        path = _save(replay, folder)
        return f"To run the same {replay.requests} requests in a simulator: {_command(path)}"

    name = device.core if isinstance(device.core, str) else OTHER_CORE
    replay = replace(replay, core=name, simulator=device.simulator, stalls=device.stalls)
    core = core_design(device.core, device.parameters)
    replay = _shrunk(replay, mismatch.requests, core, device.plusargs)
    path = _save(replay, folder)
    report = f"Shrunk to {replay.requests} request{'s' * (replay.requests != 1)} in {path}"
    if replay.requests <= _MOST_TRACED:
        waves = path.with_suffix(".vcd")
        if _fresh_trial(replay, core, device.plusargs, waves) is None:
            report = f"The requests, which passed when run again, are in {path}"
        report += f", with waves in {waves}"
    if name == OTHER_CORE:
        return f"{report}. To replay, in Python: {_python_call(path, device)}"
    return f"{report}. To replay: {_command(path)}"


def _shrunk(replay: Replay, requests: int, core: CoreSource, plusargs: Sequence[str]) -> Replay:
    def fresh(candidate: Replay) -> int | None:
        return _fresh_trial(candidate, core, plusargs)

    if replay.stalls is not None and (within := fresh(calm := replace(replay, stalls=None))):
        replay, requests = calm, within
    with _simulate(replay, core, plusargs) as simulation:

        def after_reset(candidate: Replay) -> int | None:
            simulation.restart(candidate.width, candidate.rule, candidate.stalls)
            return _trial(simulation, candidate)

        shrunk = shrink(replay, requests, after_reset)
    # A trial after a reset is quick, but may fail only for what an earlier one left in memory.
    return shrunk if fresh(shrunk) else shrink(replay, requests, fresh)


def _simulate(
    replay: Replay, core: CoreSource, plusargs: Sequence[str], waves: Path | None = None
) -> Simulation:
    return Simulation(
        replay.parameters,
        replay.width,
        replay.rule,
        core=core,
        simulator=replay.simulator,
        stalls=replay.stalls,
        plusargs=plusargs,
        waves=waves,
    )


def _compare(simulation: Simulation, replay: Replay) -> None:
    lockstep = Lockstep(simulation, replay.rule)
    for step in replay.steps:
        lockstep.execute(step)


def _trial(simulation: Simulation, replay: Replay) -> int | None:
    try:
        _compare(simulation, replay)
    except Mismatch as mismatch:
        return mismatch.requests
    return None


def _fresh_trial(
    replay: Replay, core: CoreSource, plusargs: Sequence[str], waves: Path | None = None
) -> int | None:
    with _simulate(replay, core, plusargs, waves) as simulation:
        return _trial(simulation, replay)


def _save(replay: Replay, folder: Path) -> Path:
    """Named by its content, so that it replaces no other file."""
    text = replay_text(replay)
    path = folder / f"mismatch-{hashlib.sha256(text.encode()).hexdigest()[:8]}.replay"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def _python_call(path: Path, device: Simulation) -> str:
    core = getattr(device.core, "__name__", "")
    arguments = [repr(str(path)), f"core={core if core.isidentifier() else 'your_core'}"]
    arguments += [f"plusargs={list(device.plusargs)!r}"] * bool(device.plusargs)
    arguments.append(f"waves={str(path.with_suffix('.vcd'))!r}")
    return f"from {__name__} import run_replay; run_replay({', '.join(arguments)})"


def _command(path: Path) -> str:
    return shlex.join(["art1", "cosim", str(path), "--waves", str(path.with_suffix(".vcd"))])
