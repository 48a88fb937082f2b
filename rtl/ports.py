"""The ports of a core: the one definition of how requests and results are laid out in bits."""

from abc import ABC, abstractmethod

from amaranth.hdl import Module, unsigned
from amaranth.lib import data, enum, stream, wiring
from amaranth.lib.wiring import In, Out

from art1.golden.parameters import Rule
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.vigilance import encode_vigilance, fraction_bits

__all__ = [
    "Core",
    "Divisor",
    "Opcode",
    "StatusCode",
    "request_layout",
    "result_layout",
    "settings_fields",
    "settings_layout",
]


class Opcode(enum.Enum, shape=unsigned(4)):
    """Codes 6 to 15 are spare, and are REFUSED."""

    PRESENT = 0
    CONFIGURE = 1
    CLEAR = 2
    READ = 3
    WRITE = 4
    NEAREST = 5


class StatusCode(enum.Enum, shape=unsigned(4)):
    """The golden model's `Status`, with codes 10 to 15 spare."""

    NEW = 0
    LEARNED = 1
    MATCHED = 2
    NO_MATCH = 3
    FULL = 4
    EMPTY = 5
    DONE = 6
    REFUSED = 7
    REPLACED = 8
    CONFLICT = 9


class Divisor(enum.Enum, shape=unsigned(2)):
    """What |x| is divided by in the uncommitted category's score."""

    HAGAN = 0  # L - 1 + width
    LIPPMANN = 1  # 1 + width
    LAST = 2  # so much that it scores below every other


def settings_layout(parameters: CoreParameters) -> data.StructLayout:
    """The run-time settings. A CONFIGURE with a field out of range is REFUSED."""
    return data.StructLayout(
        {
            "vigilance": unsigned(fraction_bits(parameters.inputs) + 1),  # above 0, at most 1.0
            "limit": parameters.category_shape,  # no new category once this many exist; at most m
            "width": parameters.size_shape,  # of the data, 1 to n; the bits above must be zero
            "divisor": Divisor,
            "replace": parameters.mark_shape,  # a full network replaces a category
        }
    )


def settings_fields(parameters: CoreParameters, width: int, rule: Rule) -> dict[str, int | Divisor]:
    """The settings that make a core follow `rule` on data of `width` bits."""
    return {
        "vigilance": encode_vigilance(rule.vigilance, parameters.inputs),
        "limit": rule.categories or parameters.categories,
        "width": width,
        "divisor": Divisor[rule.uncommitted.name],
        "replace": int(rule.replace),
    }


def request_layout(parameters: CoreParameters) -> data.StructLayout:
    """A field that the opcode does not use is ignored.

    Here and in results, a class is its index + 1, or 0 for none, and the fields of a feature that
    the core is built without are zero bits wide.
    """
    return data.StructLayout(
        {
            "data": data.UnionLayout(
                {
                    # PRESENT, NEAREST, WRITE. The first input is in bit 0.
                    "pattern": unsigned(parameters.inputs),
                    "settings": settings_layout(parameters),  # CONFIGURE
                }
            ),
            "opcode": Opcode,
            "commit": unsigned(1),  # PRESENT
            "refine": unsigned(1),  # PRESENT
            "category": parameters.category_shape,  # READ, WRITE
            "class_": parameters.class_shape,  # PRESENT: the taught class. WRITE: the category's.
            "marked": parameters.mark_shape,  # WRITE
            "at_hand": parameters.mark_shape,  # WRITE: 1 moves the hand to this category
            "tag": unsigned(parameters.tag_bits),
        }
    )


def result_layout(parameters: CoreParameters) -> data.StructLayout:
    """A field that the status does not use is zero."""
    return data.StructLayout(
        {
            "status": StatusCode,
            # NEW, LEARNED, MATCHED, REPLACED: the winner.
            # DONE, REFUSED: how many categories are now in use.
            "category": parameters.category_shape,
            "input_size": parameters.size_shape,  # any PRESENT or NEAREST
            "overlap": parameters.size_shape,  # LEARNED, MATCHED: before learning
            "prototype_size": parameters.size_shape,  # likewise
            "class_": parameters.class_shape,  # of the winner, or of the category that was read
            "tag": unsigned(parameters.tag_bits),
            "prototype": unsigned(parameters.inputs),  # a READ that is DONE
            "marked": parameters.mark_shape,  # likewise
            "at_hand": parameters.mark_shape,  # likewise
        }
    )


class Core(wiring.Component, ABC):
    """The signature that both cores share: one result for each request, in order.

    A reset drops the requests in flight and restores the settings of `preload`. A core without
    built-in prototypes is then empty. One with them keeps all that it holds: each dropped request
    has had either its whole effect or none.
    """

    requests: stream.Interface
    results: stream.Interface

    def __init__(self, parameters: CoreParameters, preload: Preload | None = None) -> None:
        self.parameters = parameters
        self.preload = preload or Preload.empty(parameters)
        self.preload.check_fits(parameters)
        super().__init__(
            {
                "requests": In(stream.Signature(request_layout(parameters))),
                "results": Out(stream.Signature(result_layout(parameters))),
            }
        )

    @abstractmethod
    def elaborate(self, platform: object) -> Module: ...

    @property
    @abstractmethod
    def worst_latency(self) -> int:
        """The most cycles from offering an idle core a request to its result, learning included."""

    def cycles_per_pattern(self, committed: int) -> float:
        """Predicting back to back, with that many categories in use. By default, the worst case."""
        return self.worst_latency + 1
