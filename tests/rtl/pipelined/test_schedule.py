# amaranth: UnusedElaboratable=no
"""An edit of the schedule or the structure gives the same answers, or is refused."""

import gc
from dataclasses import replace

import pytest

from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined import PipelinedCore
from art1.rtl.pipelined.stages import ScheduleError, Stages
from art1.rtl.pipelined.structure import structure_for
from art1.sim.scoreboard import Lockstep
from art1.sim.simulation import Simulation
from art1.sim.stimulus import Stimulus

NARROW = CoreParameters(6, 7, lanes=3, classes=2, replacement=True)
MEDIUM = CoreParameters(7, 11, lanes=5, word=4, classes=2, replacement=True)
WIDE = CoreParameters(6, 20, lanes=9, classes=2, replacement=True)


def edit_stage(monkeypatch, stage, cycles, *, insert=False):
    """Make `stage` longer by `cycles`, or put a new stage of that length after it."""

    def stages(**lengths):
        edited = {}
        for name, length in lengths.items():
            edited[name] = length + cycles * (name == stage and not insert)
            if name == stage and insert:
                edited["added"] = cycles
        return Stages(**edited)

    monkeypatch.setattr("art1.rtl.pipelined.schedule.Stages", stages)


def edit_structure(monkeypatch, **choices):
    monkeypatch.setattr(
        "art1.rtl.pipelined.geometry.structure_for",
        lambda parameters: replace(structure_for(parameters), **choices),
    )


def run_in_lockstep(parameters, requests=400):
    # A function, unlike the core's name, is elaborated in this process, with the edit.
    simulation = Simulation(
        parameters, parameters.inputs, Rule(), core=PipelinedCore, simulator="icarus"
    )
    with Lockstep(simulation, Rule()) as lockstep:
        lockstep.execute(Stimulus(parameters, parameters.inputs, 0).operations(requests))
        lockstep.read_state()


@pytest.mark.parametrize(
    ("parameters", "stage", "insert"),
    [(WIDE, "count", True), (MEDIUM, "add", False), (NARROW, "select", False)],
    ids=["a register in the lanes", "a slower sum", "a slower final"],
)
def test_a_longer_pipeline_gives_the_same_answers(monkeypatch, parameters, stage, insert):
    latency = PipelinedCore(parameters).worst_latency
    edit_stage(monkeypatch, stage, 1, insert=insert)
    assert PipelinedCore(parameters).worst_latency > latency
    run_in_lockstep(parameters)


def test_groups_may_have_any_size(monkeypatch):
    edit_structure(monkeypatch, group_lanes=6)
    run_in_lockstep(replace(WIDE, lanes=13))


@pytest.mark.parametrize(
    ("choices", "rule"),
    [
        ({"slots": 24}, "power of two"),
        ({"slots": 8}, "exceed the recent lanes"),
        ({"splits_comparisons": True}, "runner-up"),
        ({"fan_out_cycles": 0}, "must reach the recent lanes"),
    ],
    ids=str,
)
def test_a_structure_that_cannot_work_is_refused(monkeypatch, choices, rule):
    edit_structure(monkeypatch, **choices)
    with pytest.raises(ScheduleError, match=rule):
        PipelinedCore(WIDE)


@pytest.mark.parametrize(
    ("stage", "cycles", "rule"),
    [
        ("count", -1, "before it is known"),
        ("best_of_group", -1, "before it is known"),
        ("store", -1, "to store"),
        ("latch", -1, "from a register"),
        ("fetch", 2, "before a command"),
        ("resolve", 1, "very next verdict"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*created but never used")
def test_a_schedule_that_cannot_work_is_refused(monkeypatch, stage, cycles, rule):
    edit_stage(monkeypatch, stage, cycles)
    with pytest.raises(ScheduleError, match=rule):
        run_in_lockstep(WIDE)
    gc.collect()  # the half-built core, which would warn in a later test
