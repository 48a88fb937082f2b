"""Port words in, port words out: a core in `harness.sv`, in a simulator that stays running."""

import random
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path
from subprocess import TimeoutExpired
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from art1.golden.errors import CheckError, ToolError
from art1.rtl.codec import Words, byte_count
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import request_layout, result_layout
from art1.sim.core_design import CoreDesign
from art1.sim.runner import BenchRun, Design

__all__ = ["Batch", "PortFault", "StreamDriver"]

_FAULTS = {  # by their codes in harness.sv
    1: "drove an unknown value onto a port",
    2: "changed or withdrew a result before it was taken",
    3: "gave a result that no request asked for",
    4: "stopped answering",
}
_HANG_SECONDS = 300  # with no simulated time passing


class PortFault(CheckError):
    """The core broke the rules of its ports, whatever its answers were."""


@dataclass(frozen=True, eq=False)
class Batch:
    """What came out while a batch of requests went in."""

    results: Words
    in_flight: NDArray[np.uint16]  # requests in the core as each result appeared, its own included
    clocks: int
    dropped: int  # requests in the core at the latest reset


class StreamDriver:
    """`stalls` seeds random idles and back-pressure. The other options are `BenchRun`'s."""

    def __init__(
        self,
        core: CoreDesign,
        parameters: CoreParameters,
        *,
        simulator: str = "verilator",
        stalls: int | None = None,
        waves: Path | None = None,
        plusargs: Sequence[str] = (),
    ) -> None:
        macros = (
            f"`define ART1_CORE {core.top}\n"
            f"`define ART1_REQUEST_BITS {request_layout(parameters).size}\n"
            f"`define ART1_RESULT_BITS {result_layout(parameters).size}\n"
        )
        harness = Path(__file__).with_name("harness.sv").read_text()
        self._bench, far_end = Pipe()
        with far_end:
            self._run = BenchRun(
                Design("art1_harness", f"{core.verilog}\n{macros}{harness}"),
                "art1.sim.harness_bench",
                simulator=simulator,
                environment={"ART1_DRIVER_FD": str(far_end.fileno())},
                plusargs=plusargs,
                pass_fds=[far_end.fileno()],
                waves=waves,
                all_signals=False,
            )
        self._stop = weakref.finalize(self, self._run.close)
        self._simulator, self._busy = simulator, False
        self._record = np.dtype(
            [("result", np.uint8, (byte_count(result_layout(parameters)),)), ("in_flight", ">u2")]
        )
        self._patience = min(4 * core.worst_latency + 64, 2**32 - 2)
        self._noise = 0 if stalls is None else random.Random(stalls).randrange(1, 2**32)
        self.restart()

    def restart(self) -> None:
        """Reset the core, forget any fault and begin the stalls again."""
        nothing = np.zeros((0, 0), np.uint8)
        self._hand_over(
            nothing, restart=1, reset_after=1, patience=self._patience, noise=self._noise
        )

    def exchange(self, requests: Words, *, drain: bool = True) -> Batch:
        """Without `drain`, results in flight come with the next batch, and no clock is lost."""
        return self._hand_over(requests, drain=int(drain), reset_after=0)

    def reset(self, requests: Words, after: int) -> int:
        """Stream `requests` for `after` clocks and reset for one. Gives the count dropped."""
        return self._hand_over(requests, reset_after=after + 1).dropped

    def close(self) -> None:
        """Let an idle bench end by itself, which completes the waveform."""
        try:
            if self._stop.alive and not self._busy:
                # Every batch has been judged, and an error here would hide an interrupt.
                with suppress(ConnectionError, TimeoutExpired):
                    self._bench.send(None)
                    self._run.process.wait(_HANG_SECONDS)
        finally:
            self._stop()
            self._bench.close()

    def _hand_over(self, requests: Words, **registers: int) -> Batch:
        if self._busy or not self._stop.alive:
            raise ToolError(f"the {self._simulator} simulation has ended")
        self._busy = True
        (self._run.folder / "requests").write_bytes(requests[:, ::-1].tobytes())
        try:
            self._bench.send({"unsent": len(requests), **registers})
            reply = None
            while reply is None:
                if not self._bench.poll(_HANG_SECONDS):
                    self._give_up(seconds=0)
                reply = self._bench.recv()
        except (EOFError, ConnectionError):
            self._give_up(seconds=_HANG_SECONDS)
        self._busy = False
        fault, clocks, dropped = reply
        if fault:
            raise PortFault(f"the core {_FAULTS[fault]}")
        text = (self._run.folder / "results").read_text()
        records = np.frombuffer(bytes.fromhex(text), self._record)
        in_flight = records["in_flight"].astype(np.uint16)
        return Batch(records["result"][:, ::-1], in_flight, clocks, dropped)

    def _give_up(self, seconds: float) -> NoReturn:
        """The bench checks nothing itself, so even a failure of its test is the tool's."""
        try:
            with suppress(CheckError):
                self._run.wait(seconds)
            raise ToolError(f"{self._simulator} ended in the middle of a batch")
        finally:
            self._stop()
