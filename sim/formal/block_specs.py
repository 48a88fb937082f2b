"""Each block against its definition in the rule."""

from amaranth.hdl import Cat, Const, Mux, Signal, Value
from amaranth.lib import data

from art1.rtl.c_layer import CLayer
from art1.rtl.gain_control import GainControl
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.threshold import threshold
from art1.rtl.ports import Divisor
from art1.rtl.r_layer import RLayer
from art1.rtl.reset_comparator import ResetComparator
from art1.rtl.vigilance import fraction_bits, least_overlap
from art1.sim.formal.definition import best_category, ones, rank_categories, wire
from art1.sim.formal.spec import Spec

__all__ = [
    "c_layer",
    "gain_control",
    "pipelined_threshold",
    "r_layer",
    "reset_comparator",
    "stored_entries",
]


def c_layer(spec: Spec, inputs: int) -> None:
    layer = spec.place(CLayer(inputs))
    spec.drive_freely(layer.x, layer.t, layer.G1)
    x, t, G1 = layer.x, layer.t, layer.G1.replicate(inputs)
    spec.claim("two votes of three", layer.c == spec.past(x & t | x & G1 | t & G1))
    spec.cover("c copies x", layer.c.any() & spec.past(t == 0))
    spec.cover("t masks x", layer.c.any() & spec.past((x & ~t).any() & ~layer.G1))


def gain_control(spec: Spec, inputs: int, categories: int) -> None:
    gain = spec.place(GainControl(inputs, categories))
    spec.drive_freely(gain.x, gain.y)
    spec.claim("G2 is the OR of x", spec.past(gain.x != 0) == gain.G2)
    spec.claim("G1 is G2 and not R0", (gain.G2 & spec.past(gain.y == 0)) == gain.G1)
    spec.cover("G1 is on", gain.G1)
    spec.cover("a winner turns G1 off", gain.G2 & ~gain.G1)


def reset_comparator(spec: Spec, inputs: int) -> None:
    """With the threshold circuit in front, for every fixed-point vigilance and every size."""
    comparator = spec.place(ResetComparator(inputs))
    bits = fraction_bits(inputs)
    vigilance, size = spec.free("vigilance", bits + 1), spec.free("size", inputs.bit_length())
    spec.drive_freely(comparator.overlap)
    spec.assume((vigilance <= 2**bits) & (size <= inputs))
    spec.m.d.comb += comparator.least_overlap.eq(least_overlap(vigilance, size, inputs))

    overlap, needed = comparator.overlap.shift_left(bits), vigilance * size
    spec.claim("reset is |c| < ρ·|x|", comparator.reset == spec.past(overlap < needed))
    spec.cover("a reset", comparator.reset)
    spec.cover("equality", ~comparator.reset & spec.past((overlap == needed) & (needed != 0)))


def pipelined_threshold(spec: Spec, parameters: CoreParameters) -> None:
    """For every fixed-point vigilance, and a new size every clock."""
    geometry, bits = Geometry(parameters), fraction_bits(parameters.inputs)
    clocks = geometry.schedule.intake.multiply.cycles
    spec.depth = 2 * clocks + 1  # by then the stages hold what any earlier sizes left there
    code = spec.constant("vigilance", bits + 1)
    vigilance = Mux(code[-1], 2**bits, code)
    size, filled = spec.free("size", parameters.size_shape.width), Const(1)
    found = threshold(spec.m, geometry, vigilance, size)
    for _ in range(clocks):
        size, filled = spec.past(size), spec.past(filled)

    # No SAT solver can equate two wide multipliers that add in different orders.
    total: Value = Const(2**bits - 1)
    if geometry.structure.serial_multiplier:
        for row, bit in enumerate(size):
            total = wire(spec.m, total + Mux(bit, vigilance.shift_left(row), 0), f"sum{row}")
    else:
        total += vigilance * size
    spec.claim("the threshold is ceil(ρ·|x|)", ~filled | (found == total >> bits))
    spec.cover("a whole pattern is asked for", (found == size) & (size == parameters.inputs))
    spec.cover("a part is asked for", (found != 0) & (found < size))


def stored_entries(spec: Spec, layer: RLayer) -> list[data.View]:
    """Each category's prototype and size, straight from the R layer's memories."""
    places = (divmod(category, layer.lanes) for category in range(len(layer.y)))
    return [spec.peek(layer.memories[lane], row) for row, lane in places]


def r_layer(spec: Spec, parameters: CoreParameters) -> None:
    m, layer, past = spec.m, spec.place(RLayer(parameters)), spec.past
    spec.depth = layer.rows + 4
    _drive_lawfully(spec, layer, parameters)
    entries = stored_entries(spec, layer)
    prototypes = [entry.prototype for entry in entries]
    G2, y, committed = layer.G2, layer.y, layer.committed

    competing, row = layer.compete & (y == 0) & ~layer.exhausted, Signal(range(layer.rows))
    decides = competing & ((row + 1) * layer.lanes >= committed)
    m.d.sync += row.eq(Mux(competing & ~decides, row + 1, 0))
    competes = [
        (j < committed) & ~inhibited | (j == committed) & layer.may_commit
        for j, inhibited in enumerate(layer.inhibit)
    ]
    ahead = rank_categories(
        m, parameters, layer.c, prototypes, committed, layer.divisor, layer.width
    )
    best = best_category(m, ahead, competes)
    spec.claim("the best wins", y == past(Mux(G2 & ~layer.reset, Mux(decides, best, y), 0)))
    spec.claim("the best wins", (y == 0) | (y == 1 << layer.winner))
    spec.claim("the best wins", layer.exhausted == past(decides & (best == 0)))
    inhibit = Mux(G2, layer.inhibit | Mux(layer.reset, y, 0), 0)
    spec.claim("reset inhibits the winner", layer.inhibit == past(inhibit))

    spec.claim("t is the winner's prototype", (layer.t == 0) | G2 & past(G2 & y.any()))
    for j, (entry, w) in enumerate(zip(entries, prototypes, strict=True)):
        expected = past(past(Mux(committed == j, 2 ** len(w) - 1, w)))
        recalled = G2 & past(G2 & past(decides & best[j]))
        spec.claim("t is the winner's prototype", ~recalled | (layer.t == expected))
        written = layer.store & Mux(G2, y[j], layer.address == j)
        learned = Mux(written, Mux(G2, layer.c, layer.replacement), w)
        spec.claim("only a store changes a prototype", w == past(learned))
        spec.claim("only a store changes a prototype", entry.size == ones(w))

    spec.cover("the last row wins after a reset", y[-1] & layer.inhibit.any())
    spec.cover("the uncommitted category wins", past(decides & (best == 1 << committed)))
    spec.cover("none is left", layer.exhausted & layer.inhibit.any())
    spec.cover("a prototype comes down", layer.t.any() & ~layer.t.all())


def _drive_lawfully(spec: Spec, layer: RLayer, parameters: CoreParameters) -> None:
    """Any inputs that keep to the contract in the R layer's docstring."""
    held = layer.c, layer.committed, layer.may_commit, layer.divisor, layer.width
    spec.drive_freely(*held, layer.G2, layer.reset, layer.compete)
    spec.drive_freely(layer.store, layer.address, layer.replacement)
    spec.assume(layer.committed + layer.may_commit <= parameters.categories)
    spec.assume((layer.width != 0) & (layer.width <= parameters.inputs))
    spec.assume(Cat(layer.divisor).matches(*Divisor))
    spec.assume(~layer.store | Mux(layer.G2, layer.y != 0, layer.address < parameters.categories))

    quiet = layer.G2 & ~layer.store
    starts = spec.past(quiet & ~layer.compete & (layer.y == 0))
    goes_on = spec.past(layer.compete & (layer.y == 0) & ~layer.exhausted)
    steady = Cat(held) == spec.past(Cat(held))
    spec.assume(~layer.compete | quiet & ~layer.reset & (starts | goes_on & steady))
