"""Port words in, port words out: a core in `stream_harness.sv`, in a running simulator."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from art1.golden.errors import CheckError
from art1.rtl.codec import Words, byte_count
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import request_layout, result_layout
from art1.sim.core_design import CoreDesign
from art1.sim.runner import Design
from art1.sim.toolchain.harness import Harness

__all__ = ["Batch", "Handover", "PortFault", "StreamDriver", "port_macros"]

_FAULTS = {  # by their codes in stream_harness.sv
    1: "drove an unknown value onto a port",
    2: "changed or withdrew a result before it was taken",
    3: "gave a result that no request asked for",
    4: "stopped answering",
}


class PortFault(CheckError):
    """The core broke the rules of its ports, whatever its answers were."""


@dataclass(frozen=True, eq=False)
class Batch:
    """What came out while a batch of requests went in."""

    results: Words
    in_flight: NDArray[np.uint16]  # requests in the core as each result appeared, its own included
    clocks: int
    dropped: int  # requests in the core at the latest reset


@dataclass(frozen=True, eq=False)
class Handover:
    """The arguments of one `hand_over`, and what it gave."""

    requests: Words
    registers: Mapping[str, int]
    batch: Batch


def port_macros(parameters: CoreParameters) -> str:
    """Tells a Verilog harness the widths of a core's payloads."""
    return (
        f"`define ART1_REQUEST_BITS {request_layout(parameters).size}\n"
        f"`define ART1_RESULT_BITS {result_layout(parameters).size}\n"
    )


class StreamDriver:
    """`stalls` seeds random idles and back-pressure. The other options are `BenchRun`'s."""

    tape: list[Handover] | None = None
    """Set this to a list, to have every `hand_over` kept in it."""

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
        macros = f"`define ART1_CORE {core.top}\n{port_macros(parameters)}"
        harness = Path(__file__).with_name("stream_harness.sv").read_text()
        design = Design("art1_harness", f"{core.verilog}\n{macros}{harness}")
        self.harness = Harness(design, simulator=simulator, waves=waves, plusargs=plusargs)
        self._record = np.dtype(
            [("result", np.uint8, (byte_count(result_layout(parameters)),)), ("in_flight", ">u2")]
        )
        self._patience = min(4 * core.worst_latency + 64, 2**32 - 2)
        self.restart(stalls)

    def restart(self, stalls: int | None) -> None:
        """Reset the core, forget any fault and begin the stalls again."""
        noise = 0 if stalls is None else random.Random(stalls).randrange(1, 2**32)
        registers = {"restart": 1, "patience": self._patience, "noise": noise}
        self.hand_over(np.zeros((0, 0), np.uint8), registers | {"reset_after": 1})

    def exchange(self, requests: Words, *, drain: bool = True) -> Batch:
        """Without `drain`, results in flight come with the next batch, and no clock is lost."""
        return self.hand_over(requests, {"drain": int(drain), "reset_after": 0})

    def reset(self, requests: Words, after: int) -> int:
        """Stream `requests` for `after` clocks and reset for one. Gives the count dropped."""
        return self.hand_over(requests, {"reset_after": after + 1}).dropped

    def close(self) -> None:
        self.harness.close()

    def hand_over(self, requests: Words, registers: Mapping[str, int]) -> Batch:
        """One batch, with these values in the registers of `stream_harness.sv`."""
        harness = self.harness
        (harness.folder / "requests").write_bytes(requests[:, ::-1].tobytes())
        fault, clocks, dropped = harness.run(
            {"unsent": len(requests), **registers}, ["fault", "clocks", "dropped"]
        )
        if fault:
            raise PortFault(f"the core {_FAULTS[fault]}")
        text = (harness.folder / "results").read_text()
        records = np.frombuffer(bytes.fromhex(text), self._record)
        in_flight = records["in_flight"].astype(np.uint16)
        batch = Batch(records["result"][:, ::-1], in_flight, clocks, dropped)
        if self.tape is not None:
            self.tape.append(Handover(requests, registers, batch))
        return batch
