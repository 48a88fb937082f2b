"""The interfaces that join the parts of the pipelined core, each seen from the side that leads.

Each class gives the members' types and meanings, and its `of` makes the signature.
"""

from amaranth.hdl import ShapeLike, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out, PureInterface, Signature

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.ports import settings_layout

__all__ = [
    "Access",
    "Candidates",
    "Feedback",
    "Flow",
    "Intake",
    "Learning",
    "Lookup",
    "Network",
    "Scans",
    "Steps",
    "Updates",
]


class Flow(PureInterface):
    """A stream without back-pressure."""

    valid: Signal
    payload: data.View

    @staticmethod
    def of(payload: data.Layout) -> Signature:
        return Signature({"valid": Out(1), "payload": Out(payload)})


class Lookup(PureInterface):
    """The read port of a memory in another part. `data` follows `address` by a cycle."""

    address: Signal
    data: Signal

    @staticmethod
    def of(address: ShapeLike, data: ShapeLike) -> Signature:
        return Signature({"address": Out(address), "data": In(data)})


class Network(PureInterface):
    """The settings and the count of categories, for every part."""

    settings: data.View
    committed: Signal
    has_room: Signal  # these two are a cycle behind the others
    may_evict: Signal

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        parameters = geometry.parameters
        return Signature(
            {
                "settings": Out(settings_layout(parameters)),
                "committed": Out(parameters.category_shape),
                "has_room": Out(1),
                "may_evict": Out(1),
            }
        )


class Intake(PureInterface):
    """From the dispatcher to the window. A pattern holds from `valid` until `ready`."""

    valid: Signal
    pattern: Signal
    wishes: data.View
    nearest: Signal  # any overlap resonates
    enqueue: Signal  # it is to be decided; otherwise it lies in `slot` only until the next
    freeze: Signal  # write to no slot, as the updater may be reading a free one
    release: Signal  # pulse: the oldest slot is free again
    ready: Signal
    slot: Signal
    measured: Signal  # pulse: `size` is that of a pattern that was taken
    size: Signal
    empty: Signal

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "valid": Out(1),
                "pattern": Out(geometry.parameters.inputs),
                "wishes": Out(payloads.wishes(geometry)),
                "nearest": Out(1),
                "enqueue": Out(1),
                "freeze": Out(1),
                "release": Out(1),
                "ready": In(1),
                "slot": In(geometry.slot_shape),
                "measured": In(1),
                "size": In(geometry.parameters.size_shape),
                "empty": In(1),
            }
        )


class Scans(PureInterface):
    """The scanner's progress, for the issue queue."""

    slot: Signal
    starts: Signal  # pulse: a step of this slot's first row
    finishes: Signal  # pulse: its last step
    throttle: Signal  # take no step in the next cycle

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "slot": Out(geometry.slot_shape),
                "starts": Out(1),
                "finishes": Out(1),
                "throttle": In(1),
            }
        )


class Steps(PureInterface):
    """From the updater to the array, in the cycles of the schedule's `scan` stages."""

    step: data.View  # in cycle 0
    word: Signal  # at the end of `c_layer`: the pattern to score, or the prototype to write
    weight: Signal  # of the latest write, from its `word` on
    fetched: Signal  # the prototype that a steady `step` points at

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "step": Out(payloads.step(geometry)),
                "word": Out(geometry.word),
                "weight": Out(geometry.tables.bits),
                "fetched": In(geometry.word),
            }
        )


class Candidates(PureInterface):
    """From the issue queue to the arbiter, in the cycles of the schedule's `decision` stages."""

    valid: Signal  # these two in cycle 0
    slot: Signal
    missed: Signal  # a cycle later: how many changes have come since its scan began
    finding: data.View  # in cycle `size_read`

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "valid": Out(1),
                "slot": Out(geometry.slot_shape),
                "missed": Out(geometry.slot_shape),
                "finding": Out(payloads.finding(geometry)),
            }
        )


class Feedback(PureInterface):
    """What the resolver made of the oldest pattern, for the parts before it."""

    head: Signal  # the oldest pattern that is not decided
    decided: Signal  # pulse
    changed: Signal  # pulse: the decision changes a prototype,
    committed: Signal  # pulse: and it is the next category's
    flush: Signal  # pulse: whatever is in the arbiter is out of date
    rescan: Signal  # pulse: and so is whatever the array has found, from `head` on
    tracking: Signal  # match tracking has raised the least overlap of `head`
    least_overlap: Signal  # to this

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        bits = "decided", "changed", "committed", "flush", "rescan", "tracking"
        return Signature(
            {
                "head": Out(geometry.pointer_shape),
                **dict.fromkeys(bits, Out(1)),
                "least_overlap": Out(geometry.parameters.size_shape),
            }
        )


class Learning(PureInterface):
    """From the resolver to the updater."""

    valid: Signal  # pulse: carry out `change`
    mark: Signal  # pulse: give its category a second chance
    change: data.View
    evicts: Signal  # pulse: `victim` has been chosen for a change with `evict`
    victim: Signal

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "valid": Out(1),
                "mark": Out(1),
                "change": Out(payloads.change(geometry)),
                "evicts": In(1),
                "victim": In(geometry.parameters.category_shape),
            }
        )


class Access(PureInterface):
    """From the dispatcher, while no pattern is in flight, to the parts that hold categories."""

    valid: Signal  # pulse: carry out `change`
    change: data.View
    clear: Signal  # pulse
    reading: Signal  # from before a READ's `change` until its result is taken

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "valid": Out(1),
                "change": Out(payloads.change(geometry)),
                "clear": Out(1),
                "reading": Out(1),
            }
        )


class Updates(PureInterface):
    """What the updater is doing, for the parts that wait for it or keep copies."""

    busy: Signal  # from the cycle after an order to its last step
    coming: Signal  # `valid`, a cycle early
    valid: Signal  # pulse: these three are being written
    entry: data.View
    word: Signal
    weight: Signal
    uncommitted_weight: Signal

    @staticmethod
    def of(geometry: Geometry) -> Signature:
        return Signature(
            {
                "busy": Out(1),
                "coming": Out(1),
                "valid": Out(1),
                "entry": Out(payloads.entry(geometry)),
                "word": Out(geometry.word),
                "weight": Out(geometry.tables.bits),
                "uncommitted_weight": Out(geometry.tables.bits),
            }
        )
