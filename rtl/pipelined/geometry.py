"""The shape of a pipelined core, derived once from its parameters."""

from amaranth.hdl import Value
from amaranth.utils import ceil_log2

from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.schedule import Schedule
from art1.rtl.pipelined.score import score_tables
from art1.rtl.pipelined.structure import structure_for

__all__ = ["Geometry"]


class Geometry:
    """Category `row * lanes + lane` lives in `folds` words of that lane's memory."""

    def __init__(self, parameters: CoreParameters) -> None:
        self.parameters = parameters
        self.structure = structure = structure_for(parameters)
        self.schedule = Schedule(parameters, structure)
        self.tables = score_tables(parameters.inputs, parameters.L)

        self.lanes, self.word = parameters.built_lanes, parameters.built_word
        self.slots, self.recent_lanes = structure.slots, structure.recent_lanes
        self.rows = -(-parameters.categories // self.lanes)
        self.folds = -(-parameters.inputs // self.word)
        self.groups = -(-self.lanes // structure.group_lanes)

        self.slot_shape = range(self.slots)
        self.word_address_shape = range(self.slots << ceil_log2(self.folds))  # in the window
        self.pointer_shape = range(2 * self.slots)  # the spare bit tells full from empty
        self.score_bits = self.tables.bits + 1  # the top bit says that it passes vigilance

    def row_of(self, category: Value) -> Value:
        """`category // lanes`, as a multiplication by a constant."""
        shift = len(category) + ceil_log2(self.lanes)
        return (category * -(-(2**shift) // self.lanes)) >> shift

    def words_of(self, prototype: int) -> list[int]:
        return [(prototype >> fold * self.word) % 2**self.word for fold in range(self.folds)]
