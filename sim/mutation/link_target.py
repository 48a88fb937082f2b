"""The link under mutation, with the scenarios of its own bench."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from art1.sim.link_bench.scenarios import SCENARIOS, write_script
from art1.sim.link_bench.script import Script
from art1.sim.link_bench.scripted_link import BareLink, LinkBench, link_macros
from art1.sim.lockstep.driver import PortFault
from art1.sim.mutation.netlist import TOP
from art1.sim.mutation.target import Fate, Player, Target
from art1.sim.runner import Design

__all__ = ["LinkTarget"]


class LinkTarget(Target[bytes]):
    @property
    def name(self) -> str:
        return "link"

    def component(self) -> BareLink:
        return BareLink()

    def record(self, verilog: str, seed: int) -> list[bytes]:
        return [bytes(Script(seed)), *(write_script(each, seed) for each in SCENARIOS)]

    @contextmanager
    def player(self, verilog: str) -> Iterator[Player[bytes]]:
        with closing(LinkBench(Design(TOP, verilog))) as bench:
            yield partial(_play, bench)

    def miter(self) -> str:
        return link_macros() + Path(__file__).with_name("link_miter.sv").read_text()


def _play(bench: LinkBench, mutant: int, script: bytes) -> int | Fate:
    try:
        return bench.play(script, **{"link.mutant": mutant})
    except PortFault:
        return Fate.WRONG
