from contextlib import closing

import pytest

from art1.boards.client.frames import frame
from art1.rtl.link.protocol import Kind
from art1.rtl.verilog import to_verilog
from art1.sim.link_bench.scenarios import SCENARIOS, write_script
from art1.sim.link_bench.script import Script
from art1.sim.link_bench.scripted_link import BareLink, LinkBench
from art1.sim.lockstep.driver import PortFault
from art1.sim.runner import Design

TIMING = 2_270_467_175  # changes with the clock of any byte or request


@pytest.fixture(scope="module")
def bench():
    with closing(LinkBench(Design("link", to_verilog(BareLink(), "link")))) as bench:
        yield bench


def test_every_scenario_passes_in_the_same_clocks_as_before(bench):
    bench.play(bytes(Script(0)))
    timings = [bench.play(write_script(scenario, 0)) for scenario in SCENARIOS]
    assert sum(timings) % 2**32 == TIMING, (
        "all is right, but retimed: if that was meant, update TIMING"
    )


@pytest.mark.parametrize(
    ("misstep", "message"),
    [
        (lambda script: script.send(frame(bytes([Kind.HELLO]))), "wrong byte"),
        (lambda script: script.send(frame(script.draft(1)[0])), "wrong request"),
        (lambda script: script.expect(b"more"), "unanswered"),
        (lambda script: (script.hold_core(True), script.requests(1)), "unanswered"),
    ],
)
def test_the_bench_fails_when_the_link_and_the_script_disagree(bench, misstep, message):
    script = Script(0)
    script.query(Kind.HELLO)
    script.rest()
    misstep(script)
    with pytest.raises(PortFault, match=message):
        bench.play(bytes(script))
