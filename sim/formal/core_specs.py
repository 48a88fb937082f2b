"""The proofs of the two cores: what each may be asked, how far it is followed, and its covers."""

import numpy as np
from amaranth.hdl import Signal

from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.pipelined import PipelinedCore
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.ports import StatusCode, result_layout
from art1.rtl.textbook import Phase, TextbookCore
from art1.sim.formal.block_specs import stored_entries
from art1.sim.formal.definition import ones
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

    possible = {
        StatusCode.REPLACED: parameters.replacement,
        StatusCode.CONFLICT: parameters.classes,
    }
    for status in StatusCode:
        if possible.get(status, True):
            spec.cover(status.name, answers.give(status))
    spec.cover("an answer after a search", answers.due & core.r_layer.inhibit.any())
    spec.cover("a prototype is read", answers.due & core.results.payload.prototype.any())
    _cover_streams(spec, streams)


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
    spec.bound = f"{spec.depth} clocks from power-up"
    for status in StatusCode.NEW, StatusCode.EMPTY, StatusCode.DONE, StatusCode.REFUSED:
        spec.cover(status.name, answers.give(status))
    spec.cover("a prototype is read", answers.due & streams.core.results.payload.prototype.any())


def pipelined_learning(spec: Spec, parameters: CoreParameters, script: Script) -> None:
    """One category is left free. The script writes those just below it, and the rest hold zeros."""
    writes = min(_FREE_PROTOTYPES, parameters.categories - 1)
    zeros = np.zeros((parameters.categories - 1 - writes, parameters.inputs), np.bool_)
    core = PipelinedCore(parameters, Preload(zeros, Rule(L=parameters.L)))
    traffic = Traffic.scripted(spec, core, script, writes)
    streams = Streams(spec, core, traffic, min(script.patterns + 1, core.geometry.slots))
    # Behind a change, recent lanes may try to decide, give up, and only then scan again.
    answers = _claim_everything(spec, streams, latencies=2 if core.geometry.recent_lanes else 1)

    status, overtaken = core.results.payload.status, Signal()
    changes = (status == StatusCode.NEW) | (status == StatusCode.LEARNED)
    with spec.m.If(streams.delivered & changes & (answers.place > 1)):
        spec.m.d.sync += overtaken.eq(1)
    for outcome in StatusCode.LEARNED, StatusCode.FULL:
        spec.cover(f"{outcome.name} behind a change in flight", overtaken & answers.give(outcome))
    if not script.stalls:
        spec.claim("the script is followed to its end", ~traffic.ends | ~streams.pending)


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
