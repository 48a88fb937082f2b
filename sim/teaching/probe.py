# amaranth: UnusedElaboratable=no
"""Watches the textbook core's signals in Amaranth's own simulator, and checks every step."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from amaranth.hdl import Signal
from amaranth.sim import Simulator, SimulatorContext  # pyright: ignore[reportAttributeAccessIssue]
from vcd.gtkw import GTKWSave

from art1.golden import search
from art1.golden.bits import Bits, from_strings, to_strings
from art1.golden.errors import CheckError
from art1.golden.network import Network
from art1.golden.operations import NO_CLASS, UNLABELLED, Classes, Status
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.state import State
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Opcode
from art1.rtl.textbook import Phase, TextbookCore

__all__ = ["Episode", "Sample", "Score", "network_holding", "watch"]

_CLOCK_PERIOD = 10e-9
_CLEARING_CYCLES = 2  # after the answer, to see G2 fall and clear the R layer
_GTKWAVE_ZOOM = -25.0  # about 60 pixels a cycle, on a time scale of femtoseconds


@dataclass(frozen=True)
class Sample:
    """The core's signals in one cycle, as bit strings with the first input or category first."""

    cycle: int
    phase: Phase
    x: str
    G2: str
    G1: str
    c: str
    y: str
    t: str
    reset: str
    inhibit: str
    bar: int  # the least overlap that resonates


@dataclass(frozen=True)
class Score:
    category: int
    overlap: int
    value: Fraction


@dataclass(frozen=True)
class Episode:
    """One pattern's way through the core."""

    pattern: Bits
    taught: int  # its class
    before: State  # as read from the core's memories
    after: State
    samples: list[Sample]  # one a cycle
    matches: list[list[Score]]  # for each match phase, the categories that competed
    status: Status
    category: int  # -1 if none resonated

    @property
    def steps(self) -> list[Sample]:
        """The last cycle of each phase, when its signals have settled."""
        return [[*run][-1] for _, run in groupby(self.samples, lambda sample: sample.phase)]

    @property
    def attempts(self) -> list[search.Attempt]:
        return [
            search.Attempt(
                category=step.y.index("1"),
                overlap=step.c.count("1"),
                match=Fraction(step.c.count("1"), step.x.count("1")),
                resonates=step.reset == "0",
                raises_bar=step.bar > match.bar,
            )
            for match, step in pairwise(self.steps)
            if step.phase is Phase.COMPARE
        ]


def watch(
    state: State,
    patterns: Bits,
    rule: Rule,
    *,
    classes: Classes | None = None,
    refine: bool = True,
    waves: Path | None = None,
) -> Iterator[Episode]:
    """Let a core that holds `state` learn `patterns`. A wrong step is a `CheckError`.

    `waves` names a VCD file. A GTKWave signal list is written beside it, ending in .gtkw.
    """
    taught = np.full(len(patterns), NO_CLASS) if classes is None else classes
    ahead = network_holding(state, rule)
    ahead.present(patterns, refine=refine, classes=taught)
    capacity = len(ahead.read_prototypes()) + 1  # the uncommitted category always has a place
    parameters = CoreParameters(
        patterns.shape[1],
        capacity,
        rule.L,
        classes=int(np.append(state.classes, taught).max(initial=NO_CLASS)) + 1,
        replacement=rule.replace,
    )
    limited = replace(rule, categories=min(rule.categories or capacity, capacity))
    core = TextbookCore(parameters, Preload(state, limited))
    probe, golden, episodes = _Probe(core), network_holding(state, rule), []

    async def bench(ctx: SimulatorContext) -> None:
        await probe.tick(ctx)  # so that a waveform starts at rest
        for pattern, class_ in zip(patterns, taught.tolist(), strict=True):
            episodes.append(await probe.present(ctx, pattern, class_, refine))

    # Amaranth compiles a memory's write enable into an expression nested once for each bit.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * patterns.shape[1]))
    simulator = Simulator(core)
    simulator.add_clock(_CLOCK_PERIOD)
    simulator.add_testbench(bench)
    with ExitStack() as stack:
        if waves:
            stack.enter_context(simulator.write_vcd(str(waves), traces=[*probe.mirrors.values()]))
            probe.write_signal_list(waves)
        while simulator.advance() or episodes:
            if episodes:
                _check(episodes[0], golden, refine)
                yield episodes.pop(0)


class _Probe:
    def __init__(self, core: TextbookCore) -> None:
        self._core, self._cycle = core, 0
        self._signals = {
            "x": core.x,
            "G2": core.gain_control.G2,
            "G1": core.gain_control.G1,
            "c": core.c_layer.c,
            "y": core.r_layer.y,
            "t": core.r_layer.t,
            "reset": core.reset_comparator.reset,
            "inhibit": core.r_layer.inhibit,
        }
        # A viewer puts a vector's highest bit first. Mirrored, it reads as the pattern was typed.
        self.mirrors = {name: Signal(len(bus), name=name) for name, bus in self._signals.items()}

    async def tick(self, ctx: SimulatorContext) -> Sample:
        await ctx.tick()
        self._cycle += 1
        bits = {name: f"{ctx.get(bus):0{len(bus)}b}"[::-1] for name, bus in self._signals.items()}
        for name, mirror in self.mirrors.items():
            ctx.set(mirror, int(bits[name], 2))
        bar = ctx.get(self._core.reset_comparator.least_overlap)
        return Sample(self._cycle, ctx.get(self._core.phase), bar=bar, **bits)

    async def present(
        self, ctx: SimulatorContext, pattern: Bits, taught: int, refine: bool
    ) -> Episode:
        core, before = self._core, self._state(ctx)
        number = int(to_strings(pattern[None, ::-1])[0], 2)
        request = {"opcode": Opcode.PRESENT, "data": {"pattern": number}, "class_": taught + 1}
        ctx.set(core.requests.payload, {**request, "commit": 1, "refine": refine})
        ctx.set(core.requests.valid, 1)
        ctx.set(core.results.ready, 1)

        samples, matches, phase = [], [], Phase.IDLE
        while not ctx.get(core.results.valid):
            if len(samples) == core.worst_latency:
                raise CheckError(f"the circuit gave no answer in {core.worst_latency} cycles")
            samples.append(await self.tick(ctx))
            ctx.set(core.requests.valid, 0)
            previous, phase = phase, samples[-1].phase
            if phase is Phase.MATCH:
                if previous is not Phase.MATCH:
                    matches.append([])
                matches[-1] += self._scores(ctx, committed=len(before.prototypes))

        result = ctx.get(core.results.payload)
        status = Status(result.status.value)
        for _ in range(_CLEARING_CYCLES):
            samples.append(await self.tick(ctx))
        while core.second_chance and ctx.get(core.second_chance.busy):
            samples.append(await self.tick(ctx))
        category = -1 if status in UNLABELLED else result.category
        after = self._state(ctx)
        return Episode(pattern, taught, before, after, samples, matches, status, category)

    def write_signal_list(self, waves: Path) -> None:
        with waves.with_suffix(".gtkw").open("w") as file:
            save = GTKWSave(file)
            save.dumpfile(waves.name, abspath=False)
            save.zoom_markers(_GTKWAVE_ZOOM)
            save.trace("bench.top.clk")
            save.trace("bench.top.phase")
            for name, signal in self.mirrors.items():
                bits = f"[{len(signal) - 1}:0]" if len(signal) > 1 else ""
                save.trace(f"bench.{name}{bits}", datafmt="bin")
            if field := self._core.map_field:
                save.trace(f"bench.top.map_field.bar[{len(field.bar) - 1}:0]", datafmt="dec")

    def _scores(self, ctx: SimulatorContext, committed: int) -> Iterator[Score]:
        layer, rule = self._core.r_layer, self._core.preload.rule
        for contender in map(ctx.get, layer.contenders):
            if contender.competes:
                divisor = Fraction(contender.divisor, layer.L.denominator)
                if contender.category < committed or rule.uncommitted is not Uncommitted.LIPPMANN:
                    divisor += rule.L - layer.L  # the circuit has a simpler L that ranks alike
                yield Score(contender.category, contender.overlap, contender.overlap / divisor)

    def _state(self, ctx: SimulatorContext) -> State:
        core, n = self._core, self._core.parameters.inputs
        used = range(ctx.get(core.r_layer.committed))
        held = [ctx.get(core.r_layer.entry(j)).prototype for j in used]
        state = State(from_strings(["".join(f"{w:0{n}b}"[::-1] for w in held)]).reshape(-1, n))
        if field := core.map_field:
            state = replace(state, classes=[ctx.get(field.classes.data[j]) - 1 for j in used])
        if chance := core.second_chance:
            marks = [ctx.get(chance.marks.data[j]) for j in used]
            state = replace(state, marks=marks, hand=ctx.get(chance.hand))
        return state


def network_holding(state: State, rule: Rule) -> Network:
    network = Network(state.prototypes.shape[1], rule)
    network.write_state(state)
    return network


def _check(episode: Episode, golden: Network, refine: bool) -> None:
    """Present the episode's pattern to `golden` too, and compare all that the two did."""
    held, pattern = golden.read_state(), episode.pattern
    before = held.prototypes

    def compare(what: str, circuit: object, model: object) -> None:
        if circuit != model:
            raise CheckError(
                f"on {to_strings(pattern[None])[0]} the circuit's {what} was {circuit}\n"
                f"and the golden model's {model}"
            )

    attempts = search.trace(
        before, pattern, golden.rule, classes=held.classes, taught=episode.taught
    )
    compare("search", episode.attempts, attempts)
    # Under `last` the circuit scores the uncommitted category 0, and the golden model below that.
    scores = {
        j: max(score, 0) for j, score in enumerate(search.scores(before, pattern, golden.rule))
    }
    for resets, match in enumerate(episode.matches):
        inhibited = {attempt.category for attempt in attempts[:resets]}
        contenders = {j: score for j, score in scores.items() if j not in inhibited}
        compare("scoring", {score.category: score.value for score in match}, contenders)
    [result] = golden.present(pattern[None], refine=refine, classes=[episode.taught])
    compare("status", episode.status.name, Status(result["status"]).name)
    compare("label", episode.category, result["category"])
    after, expected = episode.after, golden.read_state()
    compare("memory", to_strings(after.prototypes), to_strings(expected.prototypes))
    compare("map field", after.classes.tolist(), expected.classes.tolist())
    compare("marking", after.marks.tolist(), expected.marks.tolist())
    compare("hand", after.hand, expected.hand)
