import pytest

from art1.golden.errors import CheckError
from art1.rtl.verilog import to_verilog
from art1.sim.benches.blocks import Blocks
from art1.sim.runner import Design, run_bench


@pytest.fixture(scope="module")
def verilog():
    return to_verilog(Blocks(), "top")


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
@pytest.mark.parametrize(
    "block", ["c_layer", "gain_control", "map_field", "r_layer", "reset_comparator"]
)
def test_block(verilog, block, simulator):
    run_bench(Design("top", verilog), f"art1.sim.benches.{block}", simulator=simulator)


def test_a_comparator_that_resets_on_equality_fails_its_bench(verilog):
    broken = verilog.replace("overlap - least_overlap", "overlap - least_overlap - 1")
    with pytest.raises(CheckError, match=r"fires_below_vigilance.*\|c\| = 0"):
        run_bench(Design("top", broken), "art1.sim.benches.reset_comparator")
