# amaranth: UnusedElaboratable=no
"""The literal ART1 circuit: four blocks, and a sequencer with one state for each phase."""

from amaranth.hdl import Module, Mux, Signal, Value, unsigned
from amaranth.lib import enum

from art1.rtl.c_layer import CLayer
from art1.rtl.gain_control import GainControl
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.popcount import Popcount
from art1.rtl.ports import Core, Opcode, StatusCode, request_layout, result_layout
from art1.rtl.r_layer import RLayer
from art1.rtl.registers import Registers
from art1.rtl.reset_comparator import ResetComparator
from art1.rtl.vigilance import least_overlap

__all__ = ["Phase", "TextbookCore"]


class Phase(enum.Enum, shape=unsigned(3)):
    """ART1's four phases, between three states that serve the ports."""

    IDLE = 0
    ACCEPT = 1  # a pattern spreads to the C layer; any other request is carried out
    MATCH = 2  # the R layer picks a winner
    COMPARE = 3  # its prototype comes down, and the reset comparator judges it
    SEARCH = 4  # after a reset: the winner is inhibited, and c returns to x
    LEARN = 5  # resonance
    ANSWER = 6


# Each block answers one clock after its inputs, so these count the blocks on a path.
_ACCEPT_CLOCKS = 2  # x → G1 → c
_COMPARE_CLOCKS = 3  # y → t and G1 → c → reset
_SEARCH_CLOCKS = 4  # reset → y → t and G1 → c → no reset


class TextbookCore(Core):
    """Serves one request at a time, and searches by trial and reset, as the textbooks do.

    The blocks drive each other through G1, G2 and `reset`. The sequencer only starts each
    competition, waits for the signals to settle, and says when to learn. `parameters.word` is not
    used: patterns are never folded. Holds up to 1024 categories.
    """

    def __init__(self, parameters: CoreParameters, preload: Preload | None = None) -> None:
        n, capacity = parameters.inputs, parameters.categories
        super().__init__(parameters, preload)
        self.r_layer = RLayer(parameters, preload)
        self.c_layer = CLayer(n)
        self.gain_control = GainControl(n, capacity)
        self.reset_comparator = ResetComparator(n)
        self.registers = Registers(parameters, self.preload)

        self.phase = Signal(Phase)
        self.x = Signal(n)  # the pattern, and zero between patterns

    @property
    def worst_latency(self) -> int:
        """Every category is tried and reset, and one more match finds none left."""
        match = self.r_layer.rows + 1
        rejection = match + _COMPARE_CLOCKS + _SEARCH_CLOCKS
        return 1 + _ACCEPT_CLOCKS + self.parameters.categories * rejection + match

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.registers = self.registers
        m.submodules.input_size = input_size = Popcount(self.parameters.inputs)
        m.d.comb += input_size.bits.eq(self.x)
        self._wire_blocks(m, input_size.count)
        self._sequence(m, input_size.count)
        return m

    def _wire_blocks(self, m: Module, input_size: Value) -> None:
        n, registers, settings = self.parameters.inputs, self.registers, self.registers.settings
        m.submodules.gain_control = gain = self.gain_control
        m.submodules.c_layer = c_layer = self.c_layer
        m.submodules.r_layer = r_layer = self.r_layer
        m.submodules.reset_comparator = comparator = self.reset_comparator
        m.submodules.overlap = overlap = Popcount(n)

        inhibit = Signal.like(r_layer.inhibit, name="inhibit")  # beside the others in a waveform
        m.d.comb += [
            gain.x.eq(self.x),
            gain.y.eq(r_layer.y),
            c_layer.x.eq(self.x),
            c_layer.t.eq(r_layer.t),
            c_layer.G1.eq(gain.G1),
            overlap.bits.eq(c_layer.c),
            comparator.overlap.eq(overlap.count),
            r_layer.c.eq(c_layer.c),
            r_layer.G2.eq(gain.G2),
            r_layer.reset.eq(comparator.reset),
            r_layer.committed.eq(registers.committed),
            r_layer.may_commit.eq(registers.request.commit & registers.has_room),
            r_layer.divisor.eq(settings.divisor),
            r_layer.width.eq(settings.width),
            inhibit.eq(r_layer.inhibit),
        ]
        # Rises and falls with c, so that only a mismatch ever fires the comparator.
        m.d.sync += comparator.least_overlap.eq(
            Mux(gain.G2, least_overlap(settings.vigilance, input_size, n), 0)
        )

    def _sequence(self, m: Module, input_size: Value) -> None:
        r_layer, comparator, registers = self.r_layer, self.reset_comparator, self.registers
        request = Signal(request_layout(self.parameters))
        result = Signal(result_layout(self.parameters))
        clock = Signal(range(_COMPARE_CLOCKS))  # within the phase, where that is timed
        m.d.sync += clock.eq(clock + 1)
        m.d.comb += [
            registers.request.eq(request),
            r_layer.address.eq(request.category),
            r_layer.replacement.eq(request.data.pattern),
            self.results.payload.eq(result),
            self.results.payload.tag.eq(request.tag),
        ]
        with m.If(request.opcode != Opcode.PRESENT):
            m.d.comb += self.results.payload.category.eq(registers.committed)

        def enter(phase: Phase) -> None:
            m.d.sync += self.phase.eq(phase), clock.eq(0)

        def answer(status: StatusCode) -> None:
            m.d.sync += result.status.eq(status), result.input_size.eq(input_size)
            m.d.sync += self.x.eq(0)  # G2 falls, and that clears the R layer
            enter(Phase.ANSWER)

        with m.Switch(self.phase):
            with m.Case(Phase.IDLE):
                m.d.comb += self.requests.ready.eq(1)
                with m.If(self.requests.valid):
                    offered = self.requests.payload
                    m.d.sync += request.eq(offered), result.eq(0)
                    with m.If(offered.opcode == Opcode.PRESENT):
                        m.d.sync += self.x.eq(offered.data.pattern)
                    enter(Phase.ACCEPT)

            with m.Case(Phase.ACCEPT):
                with m.If(clock == _ACCEPT_CLOCKS - 1):
                    with m.If(self.gain_control.G2):
                        enter(Phase.MATCH)
                    with m.Elif(request.opcode == Opcode.PRESENT):
                        answer(StatusCode.EMPTY)
                    with m.Elif(registers.allowed):
                        m.d.comb += registers.apply.eq(1)
                        m.d.comb += r_layer.store.eq(request.opcode == Opcode.WRITE)
                        with m.If(request.opcode == Opcode.READ):
                            m.d.sync += result.prototype.eq(r_layer.stored.prototype)
                        answer(StatusCode.DONE)
                    with m.Else():
                        answer(StatusCode.REFUSED)

            with m.Case(Phase.MATCH):
                m.d.comb += r_layer.compete.eq(1)
                with m.If(r_layer.y.any()):
                    enter(Phase.COMPARE)
                with m.Elif(r_layer.exhausted & request.commit):
                    answer(StatusCode.FULL)
                with m.Elif(r_layer.exhausted):
                    answer(StatusCode.NO_MATCH)

            with m.Case(Phase.COMPARE):
                with m.If(comparator.reset):
                    enter(Phase.SEARCH)
                with m.Elif(clock == _COMPARE_CLOCKS - 1):
                    enter(Phase.LEARN)

            with m.Case(Phase.SEARCH):
                with m.If(~comparator.reset):
                    enter(Phase.MATCH)

            with m.Case(Phase.LEARN):
                m.d.sync += result.category.eq(r_layer.winner)
                with m.If(r_layer.winner == registers.committed):
                    m.d.comb += r_layer.store.eq(1), registers.commit.eq(1)
                    answer(StatusCode.NEW)
                with m.Else():
                    m.d.sync += result.overlap.eq(comparator.overlap)
                    m.d.sync += result.prototype_size.eq(r_layer.stored.size)
                    with m.If(request.refine & (self.c_layer.c != r_layer.t)):
                        m.d.comb += r_layer.store.eq(1), registers.learn.eq(1)
                        answer(StatusCode.LEARNED)
                    with m.Else():
                        answer(StatusCode.MATCHED)

            with m.Case(Phase.ANSWER):
                m.d.comb += self.results.valid.eq(1)
                with m.If(self.results.ready):
                    enter(Phase.IDLE)
