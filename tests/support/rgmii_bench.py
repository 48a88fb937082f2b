"""cocotbext-eth's model of a PHY, obeying the commands of ethernet_harness.sv in its place."""

import cocotb
from cocotb.simtime import convert, get_sim_time
from cocotb.triggers import Timer
from cocotbext.eth import GmiiFrame, RgmiiSink, RgmiiSource

from art1.sim.board.ethernet_board import COMMAND, CYCLE_SECONDS, Command

CYCLE_NS = round(CYCLE_SECONDS * 1e9)


@cocotb.test()
async def serve(dut):
    source = RgmiiSource(dut.rx_data, dut.rx_ctl, dut.rx_clk)
    sink = RgmiiSink(dut.tx_data, dut.tx_ctl, dut.late_tx_clk)
    source.log.setLevel("WARNING")
    sink.log.setLevel("WARNING")
    with (
        open(cocotb.plusargs["commands"], "rb") as commands,  # noqa: PTH123
        open(cocotb.plusargs["reports"], "w") as reports,  # noqa: PTH123
    ):
        while head := commands.read(COMMAND.size):
            command, operand = COMMAND.unpack(head)
            dut.rst.value = command == Command.RESET
            if command == Command.SEND:
                source.send_nowait(GmiiFrame(commands.read(operand)))
                operand += source.ifg
            if operand:
                await Timer(operand * CYCLE_NS, "ns")
            if command == Command.REPORT:
                while not sink.empty():
                    frame = sink.recv_nowait()
                    assert frame.check_fcs()
                    assert not frame.error
                    ended = round(convert(frame.sim_time_end, "step", to="ns") / CYCLE_NS)
                    print(ended, frame.data.hex(), end=" ", file=reports)
                now, busy = round(get_sim_time("ns") / CYCLE_NS), dut.busy.value | dut.tx_ctl.value
                print(now, int(busy), int(dut.lights.value), file=reports, flush=True)
