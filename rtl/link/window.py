"""The numbering of frames, which makes each count exactly once on any carrier."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from art1.rtl.link.protocol import LinkParameters

__all__ = [
    "Admission",
    "Delivery",
    "Execution",
    "Window",
    "admission_port",
    "delivery_port",
    "execution_port",
]


class Admission(wiring.PureInterface):
    """An inbox's view of the window."""

    number: Signal  # in the frame that is arriving
    admits: Signal  # a cycle later: requests with that number may be accepted
    accept: Signal  # pulse
    greet: Signal  # pulse: a HELLO has come
    rewind: Signal  # pulse: send the results from `number` on. A status must be sent first.
    expected: Signal


class Execution(wiring.PureInterface):
    """An executor's view of the window."""

    number: Signal  # of the next frame to finish
    pending: Signal  # that frame has been accepted
    done: Signal  # pulse: its results are stored


class Delivery(wiring.PureInterface):
    """An outbox's view of the window."""

    number: Signal  # of the next frame to answer
    pending: Signal  # its results are stored. It is out of date for a cycle after a rewind.
    done: Signal  # pulse: they have been sent
    may_rewind: Signal  # no results are being sent, so `number` may change
    expected: Signal
    greeted: Signal


def admission_port(parameters: LinkParameters) -> wiring.Signature:
    bits = _number_bits(parameters)
    pulses = {"accept": Out(1), "greet": Out(1), "rewind": Out(1)}
    return wiring.Signature({"number": Out(bits), "admits": In(1), "expected": In(bits)} | pulses)


def execution_port(parameters: LinkParameters) -> wiring.Signature:
    bits = _number_bits(parameters)
    return wiring.Signature({"number": In(bits), "pending": In(1), "done": Out(1)})


def delivery_port(parameters: LinkParameters) -> wiring.Signature:
    more = {"may_rewind": Out(1), "expected": In(_number_bits(parameters)), "greeted": In(1)}
    return wiring.Signature({**execution_port(parameters).members} | more)


class Window(wiring.Component):
    """Counts the frames that have been accepted, executed and answered.

    It admits only the number that it expects, so a repeated frame is never applied twice. Between
    a reset and a HELLO it admits none, so a host cannot go on unawares with an emptied network.
    """

    admission: Admission
    execution: Execution
    delivery: Delivery

    def __init__(self, parameters: LinkParameters) -> None:
        self._slots = parameters.slots
        super().__init__(
            {
                "admission": In(admission_port(parameters)),
                "execution": In(execution_port(parameters)),
                "delivery": In(delivery_port(parameters)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        admission, execution, delivery = self.admission, self.execution, self.delivery
        expected, executed, answered = admission.expected, execution.number, delivery.number

        # A client that keeps to the window is refused only behind frames that another left.
        waiting = Signal(exact_log2(self._slots), reset_less=True)
        in_order = Signal()
        m.d.sync += [
            waiting.eq(expected - executed),
            in_order.eq(admission.number == expected),
            delivery.greeted.eq(delivery.greeted | admission.greet),
            execution.pending.eq(executed != expected),
            # A difference with a sign: a new host may ask for results that are not yet there.
            delivery.pending.eq(~(executed + ~answered)[len(answered) - 1]),
        ]
        m.d.comb += admission.admits.eq(in_order & delivery.greeted & ~waiting.all())
        m.d.comb += delivery.expected.eq(expected)
        with m.If(admission.accept):
            m.d.sync += expected.eq(expected + 1)
        with m.If(execution.done):
            m.d.sync += executed.eq(executed + 1), execution.pending.eq(0)

        rewinding = Signal()
        rewind_to = Signal.like(answered, reset_less=True)
        with m.If(delivery.may_rewind & rewinding):
            m.d.sync += answered.eq(rewind_to), rewinding.eq(0)
        with m.If(delivery.done):
            m.d.sync += answered.eq(answered + 1), delivery.pending.eq(0)
        with m.If(admission.rewind):
            m.d.sync += rewinding.eq(1), rewind_to.eq(admission.number)
        return m


def _number_bits(parameters: LinkParameters) -> int:
    return 8 * parameters.records.format.number_bytes
