"""What a prover may do to a core's ports: anything at all, or anything that fits a script."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from amaranth.hdl import Cat, Const, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.ports import Core, Opcode
from art1.sim.formal.spec import Spec

__all__ = ["Gaps", "Script", "Traffic"]


class Gaps(StrEnum):
    NONE = "back to back"
    EACH = "at each distance"  # of the second from the first, up to the worst latency
    ANY = "with any gaps"


@dataclass(frozen=True)
class Script:
    """Any settings, then any categories, any `patterns` requests with patterns and any READ.

    What costs a prover is free timing, not free data. So all up to the first pattern comes without
    a gap or a stall, and a search pays next to nothing for getting to an arbitrary model.
    """

    patterns: int
    latencies: int  # it is followed for so many, from the first pattern
    gaps: Gaps
    stalls: bool

    def __str__(self) -> str:
        return f"{self.patterns} patterns {self.gaps}" + ", any stalls" * self.stalls


@dataclass(frozen=True)
class Traffic:
    offers: Value  # the source offers `request`, unless it is still offering another
    request: data.View
    accepts: Value  # the sink is ready
    reset: Value
    ends: Value  # in the last clock of a script

    @classmethod
    def unrestricted(cls, spec: Spec, core: Core) -> Self:
        """Any bits as requests, any gaps, any stalls, and a reset at any time."""
        request = _any_request(spec, core)
        offers, accepts, reset = map(spec.free, ["offers", "accepts", "reset"])
        return cls(offers, request, accepts, reset, ends=Const(0))

    @classmethod
    def scripted(cls, spec: Spec, core: Core, script: Script, writes: int, latency: int) -> Self:
        m, request = spec.m, _any_request(spec, core)
        clocks = script.latencies * latency
        opcodes = [Opcode.CONFIGURE, *[Opcode.WRITE] * writes]
        opcodes += [*[Opcode.PRESENT] * script.patterns, Opcode.READ]
        # Both counts are unary, which a prover's constant propagation sees through.
        sent, elapsed = Signal(len(opcodes)), Signal(clocks)
        begun = sent[1 + writes]
        m.d.sync += elapsed.eq(Cat(begun, elapsed))
        with m.If(core.requests.valid & core.requests.ready):
            m.d.sync += sent.eq(Cat(1, sent))
        presents = Mux(spec.free("nearest"), Opcode.NEAREST, Opcode.PRESENT)
        for step, opcode in enumerate(opcodes):
            with m.If(Cat(1, sent)[step]):
                m.d.comb += Cat(request.opcode).eq(presents if opcode is Opcode.PRESENT else opcode)
                if opcode is Opcode.WRITE:
                    m.d.comb += request.category.eq(len(core.preload.prototypes) + step - 1)
        spec.assume(~elapsed[-1])
        spec.depth = (1 + writes) * latency + clocks
        spec.bound = f"{clocks} cycles from the first pattern"

        match script.gaps:
            case Gaps.NONE:
                offers = Const(1)
            case Gaps.EACH:
                offers = Cat(begun, elapsed).bit_select(spec.split(latency), 1)
                spec.bound += f", {spec.cases} distances"
            case Gaps.ANY:
                offers = spec.free("offers")
        accepts = ~begun | spec.free("accepts") if script.stalls else Const(1)
        return cls((~begun | offers) & ~sent[-1], request, accepts, Const(0), elapsed[-2])


def _any_request(spec: Spec, core: Core) -> data.View:
    request = Signal.like(core.requests.payload)
    spec.m.d.comb += request.eq(spec.free("request", len(request.as_value())))
    return request
