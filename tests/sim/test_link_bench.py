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


@pytest.fixture(scope="module")
def bench():
    with closing(LinkBench(Design("link", to_verilog(BareLink(), "link")))) as bench:
        yield bench


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_link_follows_the_script(bench, scenario):
    assert bench.play(write_script(scenario, 0))  # a digest of what came, and a fault raises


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
