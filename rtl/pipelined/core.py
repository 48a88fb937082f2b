# amaranth: UnusedElaboratable=no
"""The pipelined core: its parts, wired together."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.fifo import SyncFIFO

from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.pipelined.arbiter import Arbiter
from art1.rtl.pipelined.array import CategoryArray
from art1.rtl.pipelined.commands import Commands
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.resolver import Resolver, summary_layout
from art1.rtl.pipelined.scanner import Scanner
from art1.rtl.pipelined.stages import delayed, delayed_pulse
from art1.rtl.pipelined.updater import Updater
from art1.rtl.pipelined.window import Window
from art1.rtl.ports import Core, Opcode
from art1.rtl.registers import Registers

__all__ = ["PipelinedCore"]

_QUEUE_CLOCKS = 2  # a register, and the queue itself


class PipelinedCore(Core):
    """ART1 in one pass over the prototypes, with several patterns in flight.

    The answers are exactly those of learning one pattern at a time. A pattern that changes nothing
    takes ceil(committed / lanes) * ceil(inputs / word) clocks of the core's time. Any other request
    waits for the results before it. Back-pressure only stops the intake: every pattern in flight
    has a place in the queue of results, so nothing inside ever stalls.
    """

    def __init__(self, parameters: CoreParameters, preload: Preload | None = None) -> None:
        super().__init__(parameters, preload)
        self.geometry = geometry = Geometry(parameters)
        prototypes = self.preload.as_integers()
        self._registers = Registers(parameters, self.preload)
        self._commands = Commands(geometry)
        self._window = Window(geometry)
        self._scanner = Scanner(geometry)
        self._array = CategoryArray(geometry, prototypes)
        self._arbiter = Arbiter(geometry, prototypes)
        self._updater = Updater(geometry, prototypes)
        self._resolver = Resolver(
            geometry,
            array_clocks=self._array.latency,
            finding_due=self._arbiter.finding_due,
            arbiter_clocks=self._arbiter.latency,
        )

    @property
    def worst_latency(self) -> int:
        geometry, updating = self.geometry, self._updater.latency
        deciding = self._window.latency + geometry.rows * geometry.folds + self._resolver.latency
        writing = Commands.STATES + geometry.folds + geometry.tally_clocks + updating
        return max(deciding + max(updating, _QUEUE_CLOCKS), writing + _QUEUE_CLOCKS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.registers = self._registers
        m.submodules.commands = self._commands
        m.submodules.window = self._window
        m.submodules.scanner = self._scanner
        m.submodules.array = self._array
        m.submodules.arbiter = self._arbiter
        m.submodules.resolver = self._resolver
        m.submodules.updater = self._updater
        self._take_requests(m)
        self._scan(m)
        self._decide(m)
        self._learn(m)
        self._give_results(m)
        return m

    def _take_requests(self, m: Module) -> None:
        registers, commands, window = self._registers, self._commands, self._window
        valid, request = self.requests.valid, self.requests.payload
        presents = valid & (request.opcode == Opcode.PRESENT) & commands.idle
        m.d.comb += [
            self.requests.ready.eq(window.loaded & commands.idle | commands.replies),
            window.request.eq(request),
            window.vigilance.eq(registers.settings.vigilance),
            window.load.eq(presents | commands.load),
            window.enqueue.eq(commands.idle),
            window.freeze.eq(self._updater.busy),
            registers.request.eq(request),
            registers.apply.eq(commands.apply),
            commands.valid.eq(valid),
            commands.request.eq(request),
            commands.drained.eq(window.empty & ~self._updater.busy),
            commands.allowed.eq(registers.allowed),
            commands.loaded.eq(window.loaded),
            commands.measured.eq(window.measured),
            commands.size.eq(window.size),
            commands.tail.eq(window.tail),
        ]

    def _scan(self, m: Module) -> None:
        window, scanner, array, updater = self._window, self._scanner, self._array, self._updater
        step = Signal(self.geometry.step)
        # Delayed, this covers the updater's steps and the one that is lost after its write.
        pauses = updater.start | updater.busy | ~self._commands.idle | self._resolver.crowded
        paused = delayed_pulse(m, pauses, 1, "paused")
        m.d.comb += [
            scanner.scannable.eq(window.scannable),
            scanner.committed.eq(self._registers.committed),
            scanner.pause.eq(paused),
            scanner.restart.eq(self._resolver.rescan),
            scanner.head.eq(self._resolver.head),
            step.eq(Mux(paused, updater.step, scanner.step)),
            window.step.eq(step),
            updater.pattern_word.eq(window.word),
            array.step.eq(step),
            array.word.eq(updater.word),
            array.committed.eq(self._registers.committed),
            window.slot_to_judge.eq(array.slot_to_judge),
            array.least_overlap.eq(window.least_overlap),
        ]

    def _decide(self, m: Module) -> None:
        registers, window, array = self._registers, self._window, self._array
        arbiter, resolver = self._arbiter, self._resolver
        m.d.comb += [
            resolver.scan.eq(self._scanner.step),
            resolver.scan_finishes.eq(self._scanner.finishes),
            resolver.found.eq(array.found),
            resolver.found_slot.eq(array.found_slot),
            resolver.found_finding.eq(array.finding),
            resolver.pause.eq(self._updater.busy),
            window.slot_to_resolve.eq(resolver.slot),
            resolver.details.eq(window.details),
            arbiter.details.eq(window.details),
            arbiter.pattern.eq(window.pattern),
            arbiter.missed.eq(resolver.missed),
            arbiter.finding.eq(resolver.finding),
            arbiter.committed.eq(registers.committed),
            arbiter.has_room.eq(registers.has_room),
            arbiter.divisor.eq(registers.settings.divisor),
            arbiter.uncommitted_weight.eq(self._updater.uncommitted_weight),
            resolver.winner.eq(arbiter.winner),
        ]

    def _learn(self, m: Module) -> None:
        registers, commands, array = self._registers, self._commands, self._array
        arbiter, resolver, updater = self._arbiter, self._resolver, self._updater
        m.d.comb += [
            registers.commit.eq(resolver.changes & resolver.change.replace),
            registers.learn.eq(resolver.changes & ~resolver.change.replace),
            updater.start.eq(resolver.changes | commands.start),
            updater.change.eq(Mux(commands.idle, resolver.change, commands.change)),
            updater.settings.eq(registers.settings),
            updater.fetched.eq(array.fetched),
            array.weight.eq(updater.update.weight),
            arbiter.update.eq(updater.update),
            arbiter.word.eq(updater.word),
            arbiter.clear.eq(commands.apply),  # the array is up to date by then
        ]

    def _give_results(self, m: Module) -> None:
        commands, resolver = self._commands, self._resolver
        layout = summary_layout(self.geometry)
        m.submodules.queue = queue = SyncFIFO(width=layout.size, depth=self.geometry.slots)
        receipt = Signal(layout)
        delivered = delayed_pulse(m, self.results.valid & self.results.ready, 1, "delivered")
        m.d.comb += [
            receipt.status.eq(commands.status),
            receipt.category.eq(self._registers.committed),
            receipt.tag.eq(self.requests.payload.tag),
            queue.w_data.eq(delayed(m, Mux(commands.idle, resolver.summary, receipt), 1, "answer")),
            queue.w_en.eq(delayed_pulse(m, resolver.decided | commands.replies, 1, "answered")),
            queue.r_en.eq(self.results.ready),
            self.results.valid.eq(queue.r_rdy),
            self.results.payload.eq(queue.r_data),
            self.results.payload.prototype.eq(self._updater.prototype),
            self._window.release.eq(delivered & commands.idle),
            commands.delivered.eq(delivered),
        ]
