"""What travels between the parts of the pipelined core."""

from itertools import dropwhile, takewhile

from amaranth.lib import data

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.ports import result_layout

__all__ = [
    "answer",
    "change",
    "contender",
    "details",
    "entry",
    "finding",
    "readout",
    "slot_finding",
    "step",
    "verdict",
    "wishes",
]


def wishes(geometry: Geometry) -> data.StructLayout:
    """What a request asks for its pattern."""
    parameters = geometry.parameters
    return data.StructLayout(
        {"commit": 1, "refine": 1, "class_": parameters.class_shape, "tag": parameters.tag_bits}
    )


def details(geometry: Geometry) -> data.StructLayout:
    """What is known of a pattern in flight, beside its bits."""
    size = geometry.parameters.size_shape
    return data.StructLayout({"wishes": wishes(geometry), "size": size, "least_overlap": size})


def step(geometry: Geometry) -> data.StructLayout:
    """One cycle's work for the array."""
    return data.StructLayout(
        {
            "slot": geometry.slot_shape,
            "fold": range(geometry.folds),
            "row": range(geometry.rows),
            "lane": range(geometry.lanes),  # the one to fetch from or write to
            "scan": 1,
            "write": 1,
        }
    )


def finding(geometry: Geometry) -> data.StructLayout:
    """The best of some categories for a pattern, and the best score among the others."""
    return data.StructLayout(
        {
            "score": geometry.score_bits,
            "runner_up": geometry.score_bits if geometry.recent_lanes else 0,
            "overlap": geometry.parameters.size_shape,
            "category": geometry.parameters.category_shape,
        }
    )


def slot_finding(geometry: Geometry) -> data.StructLayout:
    return data.StructLayout({"slot": geometry.slot_shape, "finding": finding(geometry)})


def entry(geometry: Geometry) -> data.StructLayout:
    """A category, with what is kept of it beside its prototype."""
    parameters = geometry.parameters
    return data.StructLayout(
        {
            "category": parameters.category_shape,
            "size": parameters.size_shape,
            "class_": parameters.class_shape,
        }
    )


def contender(geometry: Geometry) -> data.StructLayout:
    """A category in the final round."""
    return data.StructLayout(
        {
            "score": geometry.score_bits,
            "entry": entry(geometry),
            "overlap": geometry.parameters.size_shape,
            "shrinks": 1,  # the prototype has a bit that the pattern lacks
            "covers": 1,  # the prototype has every bit of the pattern
            "wrong_class": 1,  # the pattern has a class, and this is not it
            "uncommitted": 1,
            "unknown": 1,  # no category, but a score that one may have
        }
    )


def verdict(geometry: Geometry) -> data.StructLayout:
    """A pattern, and the contender that won it."""
    return data.StructLayout(
        {"details": details(geometry), "empty": 1, "winner": contender(geometry)}
    )


def change(geometry: Geometry) -> data.StructLayout:
    """An order to the updater."""
    marks = geometry.parameters.mark_shape
    return data.StructLayout(
        {
            "entry": entry(geometry),  # as it is to be afterwards
            "slot": geometry.slot_shape,
            "overwrite": 1,  # with the slot's pattern, rather than AND with it
            "evict": marks,  # the category is still to be chosen, by second chance
            "marked": marks,  # this and `at_hand` go with `overwrite`
            "at_hand": marks,
            "read": 1,  # change nothing, and only fetch the prototype
        }
    )


def answer(geometry: Geometry) -> data.StructLayout:
    """A result up to the prototype, which is too wide to queue."""
    members = result_layout(geometry.parameters).members
    return data.StructLayout(dict(takewhile(_precedes_prototype, members.items())))


def readout(geometry: Geometry) -> data.StructLayout:
    """The rest of a result, which only a READ has."""
    members = result_layout(geometry.parameters).members
    return data.StructLayout(dict(dropwhile(_precedes_prototype, members.items())))


def _precedes_prototype(member: tuple[str, object]) -> bool:
    return member[0] != "prototype"
