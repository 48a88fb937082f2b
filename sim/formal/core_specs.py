# amaranth: UnusedElaboratable=no
"""The proofs of the two cores: what each may be asked, how far it is followed, and its covers."""

from dataclasses import replace

import numpy as np
from amaranth.hdl import Array, Signal, Value

from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.pipelined import PipelinedCore
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.ports import StatusCode, result_layout
from art1.rtl.textbook import Phase, TextbookCore
from art1.sim.formal.block_specs import stored_entries
from art1.sim.formal.definition import Definition, is_pattern, ones
from art1.sim.formal.port_claims import Answers, Streams
from art1.sim.formal.spec import Spec
from art1.sim.formal.traffic import Script, Traffic

__all__ = [
    "pipelined_control",
    "pipelined_learning",
    "pipelined_queue",
    "pipelined_requests",
    "textbook",
]

_LEMMA = "between requests the core's state is the rule's"
_FREE_PROTOTYPES = 2


def textbook(spec: Spec, parameters: CoreParameters) -> None:
    """Inductive: so many clocks always hold one between two requests, where the lemma applies."""
    core = TextbookCore(parameters)
    streams = Streams(spec, core, Traffic.unrestricted(spec, core), most_in_flight=1)
    answers = _claim_everything(spec, streams)
    rule, entries = answers.rule, stored_entries(spec, core.r_layer)
    spec.depth = core.worst_latency + 4

    spec.claim(_LEMMA, streams.in_flight == (core.phase != Phase.IDLE))
    spec.claim(_LEMMA, answers.place <= streams.in_flight)
    spec.claim(_LEMMA, (rule.committed <= parameters.categories) & rule.in_range(rule.settings))
    with spec.m.If((core.phase == Phase.IDLE) | (core.phase == Phase.ANSWER)):
        spec.claim(_LEMMA, (core.x == 0) & (core.registers.settings == rule.settings))
        spec.claim(_LEMMA, core.registers.committed == rule.committed)
        for j, (entry, w) in enumerate(zip(entries, rule.prototypes, strict=True)):
            same = (entry.prototype == w) & (entry.size == ones(w))
            spec.claim(_LEMMA, same | (j >= rule.committed))
        _claim_features(spec, core, rule)

    possible = {
        StatusCode.REPLACED: parameters.replacement,
        StatusCode.CONFLICT: parameters.classes,
    }
    for status in StatusCode:
        if possible.get(status, True):
            spec.cover(status.name, answers.give(status))
    if parameters.classes:  # on two bits, no committed category passes a raised bar
        end = StatusCode.LEARNED if parameters.inputs > 2 else StatusCode.NEW
        spec.cover(f"match tracking ends in {end.name}", answers.tracked & answers.give(end))
    spec.cover("an answer after a search", answers.due & core.r_layer.inhibit.any())
    spec.cover("a prototype is read", answers.due & core.results.payload.prototype.any())
    _cover_streams(spec, streams)


def _claim_features(spec: Spec, core: TextbookCore, rule: Definition) -> None:
    categories = range(core.parameters.categories)
    if field := core.map_field:
        for j in categories:
            stored = spec.peek(field.classes, j)
            spec.claim(_LEMMA, (stored == rule.classes[j]) | (j >= rule.committed))
    if marks := core.second_chance:
        spec.claim(_LEMMA, (rule.hand < rule.committed) | (rule.hand == 0))
        spec.claim(_LEMMA, marks.busy | (marks.hand == rule.hand))
        for j in categories:
            stored = spec.peek(marks.marks, j)
            spec.claim(_LEMMA, marks.busy | (stored == rule.marks[j]) | (j >= rule.committed))


def pipelined_control(spec: Spec, parameters: CoreParameters) -> None:
    """What holds whatever the data path decides, so that the data path can be left out."""
    streams = _unrestricted(spec, parameters)
    streams.claim_one_result_a_request()
    streams.claim_results_hold()
    streams.claim_answers_in_time(streams.core.worst_latency)
    spec.cover("every slot is taken", streams.in_flight == Geometry(parameters).slots)


def pipelined_queue(spec: Spec, parameters: CoreParameters) -> None:
    """The fields of a result that wait in a queue: all but the prototype."""
    streams = _unrestricted(spec, parameters)
    streams.claim_results_hold(*(field for field in _fields(streams) if field != "prototype"))


def pipelined_requests(spec: Spec, parameters: CoreParameters, beyond: int) -> None:
    """From power-up, for `beyond` clocks more than the worst latency."""
    streams = _unrestricted(spec, parameters)
    answers = _claim_everything(spec, streams)
    spec.depth = streams.core.worst_latency + beyond
    spec.bound = f"{spec.depth} cycles from power-up"
    for status in StatusCode.NEW, StatusCode.EMPTY, StatusCode.DONE, StatusCode.REFUSED:
        spec.cover(status.name, answers.give(status))
    spec.cover("a prototype is read", answers.due & streams.core.results.payload.prototype.any())


def pipelined_learning(spec: Spec, parameters: CoreParameters, script: Script) -> None:
    """One category is left free. The script writes those just below it, and the rest hold zeros."""
    writes = min(_FREE_PROTOTYPES, parameters.categories - 1)
    zeros = np.zeros((parameters.categories - 1 - writes, parameters.inputs), np.bool_)
    core = PipelinedCore(parameters, Preload(zeros, Rule(L=parameters.L)))
    # The features' worst case, a sweep of every mark for one, is beyond any short script.
    plain = PipelinedCore(replace(parameters, classes=0, replacement=False))
    traffic = Traffic.scripted(spec, core, script, writes, plain.worst_latency)
    streams = Streams(spec, core, traffic, min(script.patterns + 1, core.geometry.slots))
    # Behind a change, recent lanes may try to decide, give up, and only then scan again.
    answers = _claim_everything(spec, streams, latencies=2 if core.geometry.recent_lanes else 1)

    status = core.results.payload.status.as_value()
    changes = status.matches(StatusCode.NEW, StatusCode.LEARNED, StatusCode.REPLACED)
    overtaken = spec.once(streams.delivered & changes & (answers.place > 1))
    for outcome in StatusCode.LEARNED, StatusCode.FULL:
        spec.cover(f"{outcome.name} behind a change in flight", overtaken & answers.give(outcome))
    feedback = core.resolver.feedback
    if core.geometry.recent_lanes:  # a script has too few changes to overrun them
        unknown = spec.once(feedback.rescan & ~feedback.tracking.any())
        spec.cover("a rescan for an unknown runner-up", unknown & overtaken & answers.due)
    if parameters.classes:
        tracked = spec.once(feedback.rescan & feedback.tracking) & answers.tracked & answers.due
        spec.cover("a rescan for match tracking behind a change in flight", tracked & overtaken)
    if parameters.replacement:
        _cover_replacement(spec, streams, answers)
    if not script.stalls:
        spec.claim("the script is followed to its end", ~traffic.ends | ~streams.pending)


def _cover_replacement(spec: Spec, streams: Streams, answers: Answers) -> None:
    """Each is seen when the second request is taken, and counts once that has been answered."""
    rule, result = answers.rule, answers.rule.result
    takes, x = streams.taken & is_pattern(rule.request), rule.request.data.pattern
    replaces, behind = takes & (result.status == StatusCode.REPLACED), streams.in_flight != 0

    def cover(name: str, happens: Value) -> None:
        spec.cover(name, spec.once(happens & behind & (answers.place == 0)) & answers.due)

    lost = Signal.like(x)
    with spec.m.If(replaces):
        spec.m.d.sync += lost.eq(Array(rule.prototypes)[result.category])
    cover("a waiting pattern equals the victim", takes & x.any() & (x == lost))
    at_hand = rule.marks.bit_select(rule.hand, 1)
    just_marked = spec.once(spec.past(takes & ~at_hand & ~replaces) & at_hand)
    cover("the hand passes a mark that is in flight", replaces & just_marked)


def _unrestricted(spec: Spec, parameters: CoreParameters) -> Streams:
    core = PipelinedCore(parameters)
    streams = Streams(spec, core, Traffic.unrestricted(spec, core), core.geometry.slots)
    spec.depth = core.worst_latency + 4
    _cover_streams(spec, streams)
    return streams


def _claim_everything(spec: Spec, streams: Streams, latencies: int = 1) -> Answers:
    streams.claim_one_result_a_request()
    streams.claim_results_hold(*_fields(streams))
    streams.claim_answers_in_time(latencies * streams.core.worst_latency)
    return Answers(spec, streams)


def _fields(streams: Streams) -> list[str]:
    return list(result_layout(streams.core.parameters).members)


def _cover_streams(spec: Spec, streams: Streams) -> None:
    spec.cover("a stalled result is taken", streams.stalled & streams.delivered)
    spec.cover("a reset drops a request", streams.reset & (streams.in_flight != 0))
