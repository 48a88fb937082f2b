# amaranth: UnusedElaboratable=no
"""The pipelined core: its parts, joined by their interfaces."""

from amaranth.hdl import Module
from amaranth.lib.wiring import connect, flipped

from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.pipelined.arbiter import Arbiter
from art1.rtl.pipelined.array import CategoryArray
from art1.rtl.pipelined.category_table import CategoryTable
from art1.rtl.pipelined.dispatcher import Dispatcher
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.issue_queue import IssueQueue
from art1.rtl.pipelined.resolver import Resolver
from art1.rtl.pipelined.result_queue import ResultQueue
from art1.rtl.pipelined.scanner import Scanner
from art1.rtl.pipelined.schedule import COMMAND_CYCLES, QUEUE_CYCLES
from art1.rtl.pipelined.updater import Updater
from art1.rtl.pipelined.window import Window
from art1.rtl.ports import Core

__all__ = ["PipelinedCore"]


class PipelinedCore(Core):
    """ART1 in one pass over the prototypes, with several patterns in flight.

    The answers are exactly those of learning one pattern at a time. A pattern that changes nothing
    takes ceil(committed / lanes) * ceil(inputs / word) cycles of the core's time. Any other request
    waits for the results before it. Back-pressure only stops the intake: every pattern in flight
    has a place in the queue of results.
    """

    def __init__(self, parameters: CoreParameters, preload: Preload | None = None) -> None:
        super().__init__(parameters, preload)
        self.geometry = geometry = Geometry(parameters)
        self.dispatcher = Dispatcher(geometry, self.preload)
        self.window = Window(geometry)
        self.scanner = Scanner(geometry)
        self.updater = Updater(geometry, self.preload)
        self.array = CategoryArray(geometry, self.preload.as_integers())
        self.table = CategoryTable(geometry, self.preload.state)
        self.issue_queue = IssueQueue(geometry)
        self.arbiter = Arbiter(geometry)
        self.resolver = Resolver(geometry)
        self.result_queue = ResultQueue(geometry)

    def cycles_per_pattern(self, committed: int) -> float:
        """Of predicting back to back. A short scan is limited by how many slots there are."""
        geometry, schedule = self.geometry, self.geometry.schedule
        steps = max(1, -(-committed // geometry.lanes)) * geometry.folds
        to_answer = (
            schedule.load_to_scan + steps + schedule.scan_to_issue + schedule.decision.cycles
        )
        releasing = 1  # from the port to the window's count
        return max(
            steps, (geometry.folds + to_answer + QUEUE_CYCLES + releasing - 1) / geometry.slots
        )

    @property
    def worst_latency(self) -> int:
        geometry, schedule, parameters = self.geometry, self.geometry.schedule, self.parameters
        updating = self.updater.worst_cycles
        one_pass = (
            geometry.rows * geometry.folds + schedule.scan_to_issue + schedule.decision.cycles
        )
        # Each pass of match tracking rules out a category, and asks for a larger overlap.
        passes = 1 + (
            min(parameters.categories, parameters.inputs - 1) if parameters.classes else 0
        )
        deciding = schedule.load_to_scan - 1 + passes * one_pass + max(updating, QUEUE_CYCLES)
        writing = COMMAND_CYCLES + schedule.intake.multiply.start + updating + QUEUE_CYCLES
        left_by_a_reset = updating if self.preload.survives_reset else 0
        return left_by_a_reset + geometry.folds + max(deciding, writing)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.dispatcher = dispatcher = self.dispatcher
        m.submodules.window = window = self.window
        m.submodules.scanner = scanner = self.scanner
        m.submodules.updater = updater = self.updater
        m.submodules.array = array = self.array
        m.submodules.category_table = table = self.table
        m.submodules.issue_queue = issue_queue = self.issue_queue
        m.submodules.arbiter = arbiter = self.arbiter
        m.submodules.resolver = resolver = self.resolver
        m.submodules.result_queue = result_queue = self.result_queue

        # A pattern's way through the core.
        connect(m, flipped(self.requests), dispatcher.requests)
        connect(m, dispatcher.intake, window.intake)
        m.d.comb += scanner.scannable.eq(window.scannable)
        connect(m, scanner.steps, updater.scanner_steps)
        connect(m, scanner.scans, issue_queue.scans)
        connect(m, updater.steps, array.steps)
        connect(m, array.findings, issue_queue.findings)
        connect(m, issue_queue.candidates, arbiter.candidates)
        connect(m, arbiter.verdicts, resolver.verdicts)
        connect(m, resolver.learning, updater.learning)
        connect(m, resolver.answers, result_queue.answers)
        connect(m, result_queue.results, flipped(self.results))

        # What is looked up on that way.
        connect(m, updater.words, window.words)
        connect(m, array.thresholds, window.thresholds)
        connect(m, arbiter.details, window.details)
        connect(m, arbiter.patterns, window.patterns)
        connect(m, arbiter.entries, table.entries)

        # What one part tells several.
        readers = window, scanner, updater, array, arbiter, resolver
        connect(m, dispatcher.network, *(part.network for part in readers))
        earlier = dispatcher, window, scanner, issue_queue, arbiter
        connect(m, resolver.feedback, *(part.feedback for part in earlier))
        connect(m, updater.updates, *(p.updates for p in (dispatcher, table, issue_queue, arbiter)))

        # Commands.
        connect(m, dispatcher.access, updater.access, table.access, arbiter.access)
        connect(m, dispatcher.receipts, result_queue.receipts)
        m.d.comb += [
            dispatcher.class_read.eq(table.class_read),
            result_queue.readout.eq(updater.readout),
            dispatcher.delivered.eq(result_queue.delivered),
        ]
        return m
