"""`art1 cosim`: learn in the RTL and in the golden model, and compare every result."""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from art1.golden.errors import CheckError, InputError
from art1.host.cli.learning import add_learning_options, deliver, guarding_outputs, learn, prepare
from art1.host.cli.option_types import whole_number
from art1.host.cli.options import size_from, target_from
from art1.host.data.encoding import BitEncoding
from art1.host.data.source import SAMPLE_PREFIX, read_bytes, source_name
from art1.host.model import Model
from art1.host.output.outcome import counted
from art1.host.system.safe_writes import check_outputs
from art1.host.training.backends import predicting, simulate
from art1.sim.failure import reporting_mismatches
from art1.sim.lockstep.replay import Replay, is_replay, parse_replay
from art1.sim.scoreboard import Lockstep
from art1.sim.toolchain import SIMULATORS

__all__ = ["add_arguments", "run"]

_FOR_REPLAYS = {
    *("data", "json", "backend", "core", "baud", "stalls", "waves"),
    *("inputs", "categories", "lanes", "word", "classes", "replacement"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_learning_options(parser, backend="verilator", least_epochs=1)
    add = parser.add_argument_group("the bench (DATA may also be a replay file)").add_argument
    add("--stalls", metavar="SEED", type=whole_number(0), help="random idles and back-pressure")
    add("--waves", metavar="F.vcd", type=Path, help="write a waveform here")


def run(arguments: argparse.Namespace) -> None:
    is_sample = arguments.data.startswith(SAMPLE_PREFIX)
    content = b"" if is_sample else read_bytes(arguments.data)
    with _verdict_on_failure(arguments.json), reporting_mismatches():
        if is_replay(content):
            _replay(arguments, parse_replay(content, source_name(arguments.data)))
        else:
            with guarding_outputs(arguments):
                _learn(arguments, content)


@contextmanager
def _verdict_on_failure(as_json: bool) -> Iterator[None]:
    """A run ends at its first mismatch: after that, the two networks hold different prototypes."""
    try:
        yield
    except CheckError as mismatch:
        if as_json:
            print(json.dumps({"mismatches": 1, "message": str(mismatch)}))
        raise


def _learn(arguments: argparse.Namespace, content: bytes) -> None:
    target = replace(target_from(arguments, "verilator"), checked=True)
    data, plan = prepare(arguments, target, content)
    outcome = learn(arguments, target, data, plan)
    if target.stalls is not None:  # cycles are the core's own, so they need a run with no stalls
        stalled = [epoch.cycles for epoch in outcome.training.epochs]
        outcome = learn(arguments, replace(target, stalls=None, waves=None), data, plan)
        outcome = replace(outcome, stalled_cycles=stalled)
    deliver(arguments, outcome)


def _replay(arguments: argparse.Namespace, replay: Replay) -> None:
    """The file gives the core and the bench, and options override it."""
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    for option, default in vars(parser.parse_args(["DATA"])).items():
        if option not in _FOR_REPLAYS and getattr(arguments, option) != default:
            raise InputError(f"--{option.replace('_', '-')} does not apply to a replay file")
    check_outputs({"--waves": arguments.waves}, {"DATA": Path(arguments.data)})
    target = target_from(arguments, replay.simulator)
    parameters = size_from(arguments).override(replay.parameters)

    if target.backend in SIMULATORS:
        stalls = replay.stalls if target.stalls is None else target.stalls
        target = replace(target, core=target.core or replay.core, stalls=stalls)
        simulation, ran_on = simulate(target, parameters, replay.width, replay.rule)
        with Lockstep(simulation, replay.rule) as lockstep:
            for step in replay.steps:
                lockstep.execute(step)
    else:
        model = Model.untrained(replay.rule, True, BitEncoding(replay.width))
        with predicting(replace(target, checked=True), model) as runner:
            ran_on = runner.description
            runner.backend.configure(replay.rule)
            for step in replay.steps:
                runner.backend.execute(step)

    if arguments.json:
        print(json.dumps({"mismatches": 0, "requests": replay.requests, "ran_on": ran_on}))
    else:
        print(f"Replayed {counted(replay.requests, 'request')} on {ran_on}\n0 mismatches")
