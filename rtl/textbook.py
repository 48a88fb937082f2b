# amaranth: UnusedElaboratable=no
"""The literal ART1 circuit: four blocks, and a sequencer with one state for each phase.

Classes add the map field, and replacement adds the marks and the hand.
"""

from amaranth.hdl import Module, Mux, Signal, Value, unsigned
from amaranth.lib import data, enum

from art1.rtl.c_layer import CLayer
from art1.rtl.compare import below
from art1.rtl.gain_control import GainControl
from art1.rtl.map_field import MapField
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.popcount import Popcount
from art1.rtl.ports import Core, Opcode, StatusCode, request_layout, result_layout
from art1.rtl.r_layer import RLayer
from art1.rtl.registers import Registers
from art1.rtl.reset_comparator import ResetComparator
from art1.rtl.second_chance import SecondChance
from art1.rtl.vigilance import least_overlap

__all__ = ["Phase", "TextbookCore"]


class Phase(enum.Enum, shape=unsigned(3)):
    """ART1's four phases, three states that serve the ports, and replacement."""

    IDLE = 0
    ACCEPT = 1  # a pattern spreads to the C layer; any other request is carried out
    MATCH = 2  # the R layer picks a winner
    COMPARE = 3  # its prototype comes down, and the reset comparator judges it
    SEARCH = 4  # after a reset: the winner is inhibited, and c returns to x
    LEARN = 5  # resonance
    ANSWER = 6
    REPLACE = 7  # nothing resonated in a full network: the hand looks for a victim


# Each block answers one cycle after its inputs, so these count the blocks on a path.
_ACCEPT_CYCLES = 2  # x → G1 → c
_COMPARE_CYCLES = 3  # y → t and G1 → c → reset
_TRACKING_CYCLES = 2  # no reset → bar → reset
_SEARCH_CYCLES = 4  # reset → y → t and G1 → c → no reset


class TextbookCore(Core):
    """Serves one request at a time, and searches by trial and reset, as the textbooks do.

    The blocks drive each other through G1, G2 and `reset`. The sequencer only starts each
    competition, waits for the signals to settle, and says when to learn. All that a request
    changes is written in one cycle, so a reset cannot split it. `parameters.word` is not used:
    patterns are never folded. Holds up to 1024 categories.
    """

    def __init__(self, parameters: CoreParameters, preload: Preload | None = None) -> None:
        n, capacity = parameters.inputs, parameters.categories
        super().__init__(parameters, preload)
        self.r_layer = RLayer(parameters, preload)
        self.c_layer = CLayer(n)
        self.gain_control = GainControl(n, capacity)
        # Match tracking can raise the bar to n + 1.
        self.reset_comparator = ResetComparator(n + 1 if parameters.classes else n)
        self.registers = Registers(parameters, self.preload)
        self.map_field = MapField(parameters, self.preload) if parameters.classes else None
        self.second_chance = (
            SecondChance(parameters, self.preload) if parameters.replacement else None
        )

        self.phase = Signal(Phase)
        self.x = Signal(n)  # the pattern, and zero between patterns
        self._cycle = Signal(range(_COMPARE_CYCLES + 1), name="cycle")  # within a timed phase
        self._least_overlap = Signal(parameters.size_shape, name="least_overlap")
        self._request = Signal(request_layout(parameters), name="request")
        self._result = Signal(result_layout(parameters), name="result")

    @property
    def worst_latency(self) -> int:
        """Every category is tried and reset, one more match finds none left, and all are marked."""
        n, capacity = self.parameters.inputs, self.parameters.categories
        match = self.r_layer.rows + 1
        rejection = match + _COMPARE_CYCLES + _SEARCH_CYCLES
        cycles = 1 + _ACCEPT_CYCLES + capacity * rejection + match
        if self.map_field:
            cycles += min(capacity, n) * _TRACKING_CYCLES  # the bar rises by 1 or more each time
        if self.second_chance:  # the hand may still be moving from the request before
            cycles += self.second_chance.take_latency + self.second_chance.find_latency
        return cycles

    def cycles_per_pattern(self, committed: int) -> int:
        """If the first winner resonates. Each reset adds a match, a comparison and a search."""
        match = max(1, -(-committed // self.r_layer.lanes)) + 1
        return 1 + _ACCEPT_CYCLES + match + _COMPARE_CYCLES + 2  # IDLE first; LEARN and ANSWER last

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.registers = self.registers
        m.submodules.input_size = input_size = Popcount(self.parameters.inputs)
        m.d.comb += input_size.bits.eq(self.x)
        self._wire_blocks(m, input_size.count)
        self._sequence(m, input_size.count)
        # The features come last, since they override some of the plain circuit's assignments.
        if self.map_field:
            self._add_classes(m, self.map_field, input_size.count)
        if self.second_chance:
            self._add_replacement(m, self.second_chance)
        return m

    def _wire_blocks(self, m: Module, input_size: Value) -> None:
        n, registers, settings = self.parameters.inputs, self.registers, self.registers.settings
        m.submodules.gain_control = gain = self.gain_control
        m.submodules.c_layer = c_layer = self.c_layer
        m.submodules.r_layer = r_layer = self.r_layer
        m.submodules.reset_comparator = comparator = self.reset_comparator
        m.submodules.overlap = overlap = Popcount(n)

        # Rises and falls with c, so that only a mismatch ever fires the comparator.
        least = self._least_overlap
        m.d.sync += least.eq(least_overlap(settings.vigilance, input_size, n))
        with m.If(~gain.G2):
            m.d.sync += least.eq(0)
        with m.Elif(self._request.opcode == Opcode.NEAREST):
            m.d.sync += least.eq(1)

        inhibit = Signal.like(r_layer.inhibit, name="inhibit")  # beside the others in a waveform
        m.d.comb += [
            gain.x.eq(self.x),
            gain.y.eq(r_layer.y),
            c_layer.x.eq(self.x),
            c_layer.t.eq(r_layer.t),
            c_layer.G1.eq(gain.G1),
            overlap.bits.eq(c_layer.c),
            comparator.overlap.eq(overlap.count),
            comparator.least_overlap.eq(least),
            r_layer.c.eq(c_layer.c),
            r_layer.G2.eq(gain.G2),
            r_layer.reset.eq(comparator.reset),
            r_layer.committed.eq(registers.committed),
            r_layer.may_commit.eq(self._request.commit & registers.has_room),
            r_layer.divisor.eq(settings.divisor),
            r_layer.width.eq(settings.width),
            r_layer.address.eq(self._request.category),
            r_layer.replacement.eq(self._request.data.pattern),
            registers.request.eq(self._request),
            inhibit.eq(r_layer.inhibit),
        ]

    def _sequence(self, m: Module, input_size: Value) -> None:
        r_layer, comparator, registers = self.r_layer, self.reset_comparator, self.registers
        request, result = self._request, self._result
        m.d.sync += self._cycle.eq(self._cycle + 1)
        m.d.comb += self.results.payload.eq(result), self.results.payload.tag.eq(request.tag)
        with m.If(~_searches(request)):
            m.d.comb += self.results.payload.category.eq(registers.committed)

        with m.Switch(self.phase):
            with m.Case(Phase.IDLE):
                m.d.comb += self.requests.ready.eq(1)
                with m.If(self.requests.valid & self.requests.ready):
                    offered = self.requests.payload
                    m.d.sync += request.eq(offered), result.eq(0)
                    with m.If(_searches(offered)):
                        m.d.sync += self.x.eq(offered.data.pattern)
                    with m.If(offered.opcode == Opcode.NEAREST):
                        m.d.sync += request.commit.eq(0), request.refine.eq(0), request.class_.eq(0)
                    self._enter(m, Phase.ACCEPT)

            with m.Case(Phase.ACCEPT):
                m.d.sync += result.input_size.eq(input_size)
                with m.If(self._cycle == _ACCEPT_CYCLES - 1):
                    with m.If(self.gain_control.G2):
                        self._enter(m, Phase.MATCH)
                    with m.Elif(_searches(request)):
                        self._answer(m, StatusCode.EMPTY)
                    with m.Elif(registers.allowed):
                        m.d.comb += registers.apply.eq(1)
                        m.d.comb += r_layer.store.eq(request.opcode == Opcode.WRITE)
                        with m.If(request.opcode == Opcode.READ):
                            m.d.sync += result.prototype.eq(r_layer.stored.prototype)
                        self._answer(m, StatusCode.DONE)
                    with m.Else():
                        self._answer(m, StatusCode.REFUSED)

            with m.Case(Phase.MATCH):
                m.d.comb += r_layer.compete.eq(1)
                with m.If(r_layer.y.any()):
                    self._enter(m, Phase.COMPARE)
                with m.Elif(r_layer.exhausted & request.commit):
                    self._answer(m, StatusCode.FULL)
                with m.Elif(r_layer.exhausted):
                    self._answer(m, StatusCode.NO_MATCH)

            with m.Case(Phase.COMPARE):
                with m.If(comparator.reset):
                    self._enter(m, Phase.SEARCH)
                with m.Elif(self._cycle == _COMPARE_CYCLES - 1):
                    self._enter(m, Phase.LEARN)

            with m.Case(Phase.SEARCH):
                with m.If(~comparator.reset):
                    self._enter(m, Phase.MATCH)

            with m.Case(Phase.LEARN):
                m.d.sync += result.category.eq(r_layer.winner)
                with m.If(r_layer.winner == registers.committed):
                    m.d.comb += r_layer.store.eq(1), registers.commit.eq(1)
                    self._answer(m, StatusCode.NEW)
                with m.Else():
                    m.d.sync += result.overlap.eq(comparator.overlap)
                    m.d.sync += result.prototype_size.eq(r_layer.stored.size)
                    with m.If(request.refine & (self.c_layer.c != r_layer.t)):
                        m.d.comb += r_layer.store.eq(1)
                        self._answer(m, StatusCode.LEARNED)
                    with m.Else():
                        self._answer(m, StatusCode.MATCHED)

            with m.Case(Phase.ANSWER):
                m.d.comb += self.results.valid.eq(1)
                with m.If(self.results.ready):
                    self._enter(m, Phase.IDLE)

    def _add_classes(self, m: Module, field: MapField, input_size: Value) -> None:
        r_layer, comparator, registers = self.r_layer, self.reset_comparator, self.registers
        request, result = self._request, self._result
        m.submodules.map_field = field
        comparing, learning = self.phase == Phase.COMPARE, self.phase == Phase.LEARN
        judged = comparing & (self._cycle == _COMPARE_CYCLES - 1)
        m.d.comb += [
            field.G2.eq(self.gain_control.G2),
            field.category.eq(self._category),
            field.taught.eq(request.class_),
            field.store.eq(r_layer.store & (registers.commit | ~learning)),
            field.passes.eq(judged & ~comparator.reset & (r_layer.winner != registers.committed)),
            field.overlap.eq(comparator.overlap),
            field.least_overlap.eq(self._least_overlap),
            comparator.least_overlap.eq(field.bar),
        ]
        with m.If(field.passes & field.mismatch):
            m.d.sync += self.phase.eq(Phase.COMPARE)  # until the raised bar resets the winner
            m.d.sync += self._cycle.eq(_COMPARE_CYCLES)
        with m.If(comparing & comparator.reset & below(input_size, field.bar)):
            self._answer(m, StatusCode.CONFLICT)
        with m.If(field.store & (request.opcode == Opcode.PRESENT)):
            m.d.sync += result.class_.eq(request.class_)
        with m.Elif(learning | self._applies(Opcode.READ)):
            m.d.sync += result.class_.eq(field.stored)

    def _add_replacement(self, m: Module, marks: SecondChance) -> None:
        r_layer, registers, request = self.r_layer, self.registers, self._request
        m.submodules.second_chance = marks
        replaces, writes = request.commit & registers.settings.replace, self._applies(Opcode.WRITE)
        full = (self.phase == Phase.MATCH) & r_layer.exhausted & registers.committed.any()
        m.d.comb += [
            marks.committed.eq(registers.committed),
            marks.category.eq(self._category),
            marks.store.eq(writes | registers.commit | (self.phase == Phase.LEARN) & replaces),
            marks.mark.eq(Mux(writes, request.marked, ~registers.commit)),
            marks.point.eq(writes & request.at_hand),
            marks.clear.eq(self._applies(Opcode.CLEAR)),
            marks.find.eq(full & replaces),
            marks.take.eq(marks.found),
        ]
        with m.If(marks.find):  # in place of the answer FULL; G2 falls, and opens the R layer
            self._enter(m, Phase.REPLACE)
        with m.If(marks.found):
            m.d.comb += r_layer.address.eq(marks.victim), r_layer.store.eq(1)
            m.d.sync += self._result.category.eq(marks.victim)
            self._answer(m, StatusCode.REPLACED)
        with m.If(marks.busy):
            m.d.comb += self.requests.ready.eq(0)
        with m.If((request.opcode == Opcode.READ) & (self._result.status == StatusCode.DONE)):
            answer = self.results.payload
            m.d.comb += answer.marked.eq(marks.stored), answer.at_hand.eq(marks.at_hand)

    @property
    def _category(self) -> Value:
        """The one that the R layer reads and writes."""
        return Mux(self.gain_control.G2, self.r_layer.winner, self.r_layer.address)

    def _applies(self, opcode: Opcode) -> Value:
        return self.registers.apply & (self._request.opcode == opcode)

    def _enter(self, m: Module, phase: Phase) -> None:
        m.d.sync += self.phase.eq(phase), self._cycle.eq(0)

    def _answer(self, m: Module, status: StatusCode) -> None:
        m.d.sync += self._result.status.eq(status)
        m.d.sync += self.x.eq(0)  # G2 falls, and that clears the R layer
        self._enter(m, Phase.ANSWER)


def _searches(request: data.View) -> Value:
    return (request.opcode == Opcode.PRESENT) | (request.opcode == Opcode.NEAREST)
