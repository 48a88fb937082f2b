"""Which proofs are run: their sizes, their methods and the bugs that each must catch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.r_layer import MOST_CATEGORIES
from art1.sim.checks.verdict import describe_size
from art1.sim.formal import block_specs, core_specs
from art1.sim.formal.bugs import Bug
from art1.sim.formal.provers import Method
from art1.sim.formal.spec import Builder
from art1.sim.formal.traffic import Gaps, Script

__all__ = ["Proof", "proofs"]

_TINY = CoreParameters(2, 2, lanes=2, tag_bits=1)
_FOLDED = CoreParameters(3, 3, Fraction(3, 2), lanes=2, word=2)
_EIGHT_SLOTS = CoreParameters(2, 6, lanes=5)
_RECENT_LANES = CoreParameters(2, 10, lanes=9)

_ANSWERS = "results are the rule's, in order"
_RESETS_ON_EQUALITY = Bug.or_equal("equality resets", _ANSWERS, "reset_comparator.py")
_READS_TOO_FAR = Bug.or_equal("a READ goes one too far", _ANSWERS, "registers.py")
_TOURNAMENT_TIES = Bug.or_equal("ties go to the highest index", _ANSWERS, "tournament.py")
_R_LAYER_TIES = Bug.swap("ties go to the highest index", _ANSWERS, "r_layer.py", "gt", "ge")
_SETS_BITS = Bug.swap("learning ORs", _ANSWERS, "c_layer.py", "and", "or")
_MISSES_CHANGES = Bug.swap("a recent change is overlooked", _ANSWERS, "recent.py", "eq", "ne")
_IGNORES_CLASSES = Bug("classes are ignored", _ANSWERS, stuck=("requests.payload.class_", 0))
_RESETS_OWN_CLASS = Bug.swap("the taught class is reset", _ANSWERS, "map_field.py", "ne", "eq")
_IGNORES_MARKS = Bug("written marks are ignored", _ANSWERS, stuck=("requests.payload.marked", 0))
_PREDICTING_LEARNS = Bug("predicting learns", _ANSWERS, stuck=("requests.payload.refine", 1))
_IGNORES_STALLS = Bug("stalls are ignored", "a result holds", stuck=("results.ready", 1))
_INVENTS_REQUESTS = Bug("valid is ignored", "one result a request", stuck=("requests.valid", 1))
_LOSES_REQUESTS = Bug("requests are lost", "an answer comes in time", stuck=("requests.valid", 0))
_STREAM_BUGS = _IGNORES_STALLS, _INVENTS_REQUESTS, _LOSES_REQUESTS
_DEFINITION_BUGS = [
    Bug.swap("the definition ORs", claim, "definition.py", "and", "or")
    for claim in ("learning only clears bits", "queries and refusals change nothing")
]


@dataclass(frozen=True)
class Proof:
    subject: str
    build: Builder
    method: Method
    bugs: Sequence[Bug]


def proofs(sizes: Sequence[CoreParameters], quick: bool) -> list[Proof]:
    """The slowest come first, so that workers finish together. `sizes` are for the arithmetic."""
    of_cores = _quickly_of_cores() if quick else _of_cores()
    return [*of_cores, *_of_blocks(), *_of_vigilance(sizes)]


def _of_cores() -> Iterator[Proof]:
    each_distance = Script(patterns=2, latencies=3, gaps=Gaps.EACH, stalls=False)
    any_timing = Script(patterns=2, latencies=2, gaps=Gaps.ANY, stalls=True)
    three = Script(patterns=3, latencies=4, gaps=Gaps.NONE, stalls=False)
    yield _learning(_RECENT_LANES, each_distance, _MISSES_CHANGES)
    yield _learning(_TINY, any_timing, _IGNORES_STALLS, _RESETS_ON_EQUALITY)
    yield _learning(_FOLDED, each_distance, _TOURNAMENT_TIES, _SETS_BITS, _PREDICTING_LEARNS)
    yield _learning(_EIGHT_SLOTS, each_distance, _TOURNAMENT_TIES)
    # One feature at a time: together they leave the prover too many timings.
    two = Script(patterns=2, latencies=4, gaps=Gaps.NONE, stalls=False)
    for size in _RECENT_LANES, _EIGHT_SLOTS, _TINY:
        yield _learning(replace(size, replacement=True), two, _IGNORES_MARKS)
        yield _learning(replace(size, classes=2), two, _IGNORES_CLASSES)
    yield _textbook(replace(_TINY, classes=2, replacement=True), _RESETS_OWN_CLASS, _IGNORES_MARKS)
    for size in _RECENT_LANES, _TINY:
        yield _learning(size, three, _RESETS_ON_EQUALITY)
    yield Proof(
        f"pipelined, {describe_size(_TINY)}: any requests, stalls and resets",
        partial(core_specs.pipelined_requests, parameters=_TINY, beyond=6),
        Method.BOUNDED,
        [_READS_TOO_FAR, *_STREAM_BUGS],
    )
    yield _textbook(CoreParameters(2, 3, Fraction(3, 2), lanes=2), _R_LAYER_TIES)
    ordinary = _RESETS_ON_EQUALITY, _SETS_BITS, _PREDICTING_LEARNS
    yield _textbook(_TINY, *ordinary, *_STREAM_BUGS, *_DEFINITION_BUGS)
    yield _control(CoreParameters(4, 7, lanes=2, word=2), *_STREAM_BUGS)
    for size in _TINY, _EIGHT_SLOTS:
        yield Proof(
            f"pipelined, {describe_size(size)}: a stalled result's fields hold",
            partial(core_specs.pipelined_queue, parameters=size),
            Method.PDR,
            [_IGNORES_STALLS],
        )


def _quickly_of_cores() -> Iterator[Proof]:
    back_to_back = Script(patterns=2, latencies=3, gaps=Gaps.NONE, stalls=False)
    yield _textbook(_TINY, _R_LAYER_TIES)
    yield _learning(_FOLDED, back_to_back, _TOURNAMENT_TIES)
    yield _control(CoreParameters(2, 3, lanes=2), _IGNORES_STALLS)


def _textbook(size: CoreParameters, *bugs: Bug) -> Proof:
    subject = f"textbook, {describe_size(size)}: any requests, stalls and resets"
    return Proof(subject, partial(core_specs.textbook, parameters=size), Method.INDUCTION, bugs)


def _learning(size: CoreParameters, script: Script, *bugs: Bug) -> Proof:
    build = partial(core_specs.pipelined_learning, parameters=size, script=script)
    return Proof(f"pipelined, {describe_size(size)}: {script}", build, Method.BOUNDED, bugs)


def _control(size: CoreParameters, *bugs: Bug) -> Proof:
    """m + 1 must be a power of two, as the count of categories is left free."""
    subject = f"pipelined, {describe_size(size)}: handshake, one result each, in time"
    build = partial(core_specs.pipelined_control, parameters=size)
    return Proof(subject, build, Method.CONTROL_STATES, bugs)


def _of_blocks() -> Iterator[Proof]:
    size, inputs = CoreParameters(3, 5, Fraction(3, 2), lanes=2), 128
    yield Proof(
        f"R layer, {describe_size(size)}",
        partial(block_specs.r_layer, parameters=size),
        Method.INDUCTION,
        [replace(_R_LAYER_TIES, claim="the best wins")],
    )
    yield Proof(
        f"C layer, {inputs} bits",
        partial(block_specs.c_layer, inputs=inputs),
        Method.Z3_INDUCTION,
        [replace(_SETS_BITS, claim="two votes of three")],
    )
    yield Proof(
        f"gain control, {inputs} × {MOST_CATEGORIES}",
        partial(block_specs.gain_control, inputs=inputs, categories=MOST_CATEGORIES),
        Method.Z3_INDUCTION,
        [Bug.swap("G1 stays on", "G1 is G2 and not R0", "gain_control.py", "and", "or")],
    )


def _of_vigilance(sizes: Sequence[CoreParameters]) -> Iterator[Proof]:
    for inputs in sorted({size.inputs for size in sizes}):
        yield Proof(
            f"reset comparator, {inputs} bits",
            partial(block_specs.reset_comparator, inputs=inputs),
            Method.Z3_INDUCTION,
            [replace(_RESETS_ON_EQUALITY, claim="reset is |c| < ρ·|x|")],
        )
    circuits = {(size.inputs, Geometry(size).structure.serial_multiplier): size for size in sizes}
    for (inputs, by_rows), size in sorted(circuits.items()):
        kind, file = (
            ("shift and add", "threshold.py") if by_rows else ("multiplier", "vigilance.py")
        )
        yield Proof(
            f"vigilance threshold by {kind}, {inputs} bits",
            partial(block_specs.pipelined_threshold, parameters=size),
            Method.SWEEPING,
            [Bug.swap("it subtracts", "the threshold is ceil(ρ·|x|)", file, "add", "sub")],
        )
