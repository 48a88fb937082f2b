"""The shape of a pipelined core, and the layouts inside it, derived once from its parameters."""

from amaranth.hdl import Value
from amaranth.lib import data
from amaranth.utils import ceil_log2

from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.score import score_tables
from art1.rtl.popcount import Staging, popcount_latency

__all__ = ["GROUP_LANES", "Geometry"]

GROUP_LANES = 8  # as many lanes as one register can feed across an FPGA in a clock
_UNHURRIED_LANES = 4
_RECENT_LANES = 8


class Geometry:
    """Category `row * lanes + lane` lives in `folds` words of that lane's memory."""

    def __init__(self, parameters: CoreParameters) -> None:
        self.parameters = parameters
        self.lanes = parameters.built_lanes
        self.word = parameters.built_word
        self.rows = -(-parameters.categories // self.lanes)
        self.folds = -(-parameters.inputs // self.word)
        self.groups = -(-self.lanes // GROUP_LANES)
        # Where a scan is short beside the pipeline, starting again at each change is too slow.
        self.recent_lanes = _RECENT_LANES if self.groups > 1 and self.folds == 1 else 0
        # Where a scan is long beside the pipeline, more stages cost little and give a faster clock.
        self.unhurried = self.lanes <= _UNHURRIED_LANES
        # Enough patterns in flight to fill the pipeline.
        self.slots = 32 if self.recent_lanes else 2 if self.unhurried else 8
        # Few lanes are deep and lie in block RAMs, far apart. Many place best as one clump each.
        self.popcount_staging = Staging(3, 2, span=32) if self.unhurried else Staging(4, 3)
        self.tally_clocks = popcount_latency(self.word, self.popcount_staging) + (self.folds > 1)
        self.tables = score_tables(parameters.inputs, parameters.L)

        size, category = parameters.size_shape, parameters.category_shape
        self.slot_shape = range(self.slots)
        self.pointer_shape = range(2 * self.slots)  # the spare bit tells full from empty
        self.score_bits = self.tables.bits + 1  # the top bit: it passes vigilance

        self.step = data.StructLayout(
            {
                "slot": self.slot_shape,
                "fold": range(self.folds),
                "row": range(self.rows),
                "lane": range(self.lanes),  # the one to fetch from or write to
                "scan": 1,
                "write": 1,
            }
        )
        """One clock's work for the array."""

        self.details = data.StructLayout(
            {
                "size": size,
                "least_overlap": size,
                "commit": 1,
                "refine": 1,
                "tag": parameters.tag_bits,
            }
        )
        """What is known of a pattern in flight, beside its bits."""

        self.finding = data.StructLayout(
            {
                "score": self.score_bits,
                "runner_up": self.score_bits if self.recent_lanes else 0,
                "overlap": size,
                "category": category,
            }
        )
        """The array's best category for a pattern, and the best score among all the others."""

        self.contender = data.StructLayout(
            {
                "score": self.score_bits,
                "category": category,
                "overlap": size,
                "size": size,
                "wears": 1,  # the overlap is less than the size
                "uncommitted": 1,
                "unknown": 1,  # no category, but a score that one may have
            }
        )
        """A category in the final round."""

        self.change = data.StructLayout(
            {
                "category": category,
                "slot": self.slot_shape,
                "size": size,  # of the prototype afterwards
                "replace": 1,  # by the slot's pattern, rather than AND with it
                "read": 1,  # change nothing: fetch the prototype
            }
        )
        """An order to the updater."""

        self.update = data.StructLayout(
            {
                "coming": 1,  # `valid`, one clock early
                "valid": 1,
                "category": category,
                "size": size,
                "weight": self.tables.bits,
            }
        )
        """A prototype being written, for those who keep a copy of part of it."""

    def row_of(self, category: Value) -> Value:
        """`category // lanes`, as a multiplication by a constant."""
        shift = len(category) + ceil_log2(self.lanes)
        return (category * -(-(2**shift) // self.lanes)) >> shift

    def words_of(self, prototype: int) -> list[int]:
        return [(prototype >> fold * self.word) % 2**self.word for fold in range(self.folds)]
