"""The stages of the pipelined core. Every delay in the circuit is derived from these.

To add a pipeline register, lengthen a stage or add one. Whatever travels beside it follows, and
`Schedule` refuses a change that breaks a rule of timing.
"""

from amaranth.utils import ceil_log2

from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.stages import Stages, require
from art1.rtl.pipelined.structure import Structure
from art1.rtl.popcount import popcount_latency

__all__ = ["COMMAND_CYCLES", "QUEUE_CYCLES", "RAM_CYCLES", "Schedule"]

RAM_CYCLES = 1  # from an address to its data, and from a write until it can be read
QUEUE_CYCLES = 1 + RAM_CYCLES  # from an answer to the port: a register, and the queue itself
COMMAND_CYCLES = 6  # the dispatcher's states, beside its waits for the window and the updater
_STATES_BEFORE_AN_ORDER = 3


class Schedule:
    """The pipelines of one core, and the delays that join them."""

    def __init__(self, parameters: CoreParameters, structure: Structure) -> None:
        lanes, word = parameters.built_lanes, parameters.built_word
        groups = -(-lanes // structure.group_lanes)
        counting = popcount_latency(word, structure.popcount) + (word < parameters.inputs)

        self.intake = Stages(  # from a pattern's last word
            count=counting,
            multiply=parameters.size_shape.width + 1 if structure.serial_multiplier else 2,
            store=RAM_CYCLES,
        )
        self.lane = Stages(  # from a pattern and a prototype
            count=counting,
            look_up=RAM_CYCLES + 1,  # a block RAM is slow to answer, so a register follows it
            add=1,
        )
        self.final = Stages(  # an all-against-all comparison
            compare=1,
            select=1,
        )
        splits = structure.splits_comparisons
        rounds = ceil_log2(min(lanes, structure.group_lanes))
        self.scan = Stages(  # from a step of the scanner or the updater
            fetch=RAM_CYCLES,
            c_layer=1,
            fan_out=structure.fan_out_cycles,
            score=self.lane.cycles,
            best_of_group=self.final.cycles if splits and rounds else rounds,
            best_of_row=groups if groups > 1 else 0,
            best_of_scan=2 if splits else 1,
        )
        replays = structure.recent_lanes > 0
        self.decision = Stages(  # from the issue of a scanned pattern
            fetch=RAM_CYCLES,
            fan_out=structure.fan_out_cycles,
            score=self.lane.cycles - (0 if replays else self.lane.look_up.start),
            final=self.final.cycles,
            resolve=1,
        )
        self.update = Stages(  # from an order to the step that writes its first word
            latch=1,
            find_row=int(lanes.bit_count() > 1),
            find_lane=int(lanes.bit_count() > 1),
            fetch=0 if structure.mirrors_prototypes else self._fetch_cycles(groups),
        )

        self.vigilance_test = self.scan.score.start + self.lane.look_up.start
        """The cycle of `scan` in which the first group needs the least overlap."""
        self.threshold_read = self.vigilance_test - 1 - RAM_CYCLES
        """The cycle of `scan` that asks the window for it."""
        self.size_read = self.decision.final.start - 1 - structure.size_read_cycles
        """The cycle of `decision` that needs the array's finding, to look up its size."""
        waiting = 2 * RAM_CYCLES if replays else 0  # a finding is stored, and read again
        self.scan_to_issue = self.scan.cycles + waiting - self.size_read
        """From a scan's last step. A pattern is issued early, to meet its finding as it comes."""
        self.load_to_scan = max(
            self.intake.cycles - min(self.threshold_read, self.scan_to_issue), 2
        )
        """From a pattern's last word. Its scan starts before its threshold is known."""
        self._check(parameters, structure)

    def _fetch_cycles(self, groups: int) -> int:
        """A step is held until its prototype has come back along the array, to the C layer."""
        lost_to_a_write = 1
        return lost_to_a_write + self.scan.score.start + groups - self.scan.c_layer.start

    def _check(self, parameters: CoreParameters, structure: Structure) -> None:
        scan = self.scan
        require(structure.slots.bit_count() == 1, "slot pointers wrap only at a power of two")
        require(
            structure.slots >= max(2, 2 * structure.recent_lanes),
            "a count of slots must be able to exceed the recent lanes",
        )
        require(self.scan_to_issue >= 2, "a rescan must be able to stop a pattern's issue")
        require(
            self.vigilance_test - scan.c_layer.end <= self.intake.count.end + COMMAND_CYCLES,
            "a weight must reach the array before the next WRITE replaces it",
        )
        require(
            scan.c_layer.end <= _STATES_BEFORE_AN_ORDER,
            "a change must be through the C layer before a command can follow it",
        )
        require(self.intake.store.cycles >= RAM_CYCLES, "a threshold takes a cycle to store")
        require(self.update.latch.cycles >= 1, "the updater's steps come from a register")
        require(self.decision.resolve.cycles == 1, "a flush must stop the very next verdict")
        if structure.recent_lanes or structure.mirrors_prototypes:
            require(parameters.word >= parameters.inputs, "copies hold whole prototypes only")
        if structure.recent_lanes:
            require(not structure.splits_comparisons, "a replay needs the runner-up's score")
            require(
                scan.c_layer.end <= min(self.decision.score.start, self.size_read),
                "a change must reach the recent lanes before the first pattern that is replayed",
            )
