"""Flip-flops that move into a block RAM, proved to change nothing whatever the RAM holds."""

import json

import pytest
from amaranth.back import rtlil
from amaranth.hdl import ClockDomain, Module, Signal
from amaranth.lib.memory import Memory

from art1.boards.output_registers import absorb_output_registers
from art1.boards.yowasp import run_tool

MOVES = {"two ports": True, "36 bits": True, "read enable": True} | dict.fromkeys(
    ["held word", "reset", "starts at one", "other clock", "second reader", "one port only"], False
)
OUTPUTS = [(port, bit) for port in "AB" for bit in range(18)]


def ram_and_registers(m, kind):
    """Gives the signals that are to be ports."""
    width, name = 36 if kind == "36 bits" else 3, kind.replace(" ", "_")
    address, word, enable = Signal(18), Signal(width), Signal()
    m.submodules[name] = ram = Memory(
        shape=width, depth=512, init=range(8), attrs={"ram_style": "block"}
    )
    ports = [address, word, enable]
    reads = [ram.read_port() for _ in range(2 if "port" in kind else 1)]
    if len(reads) == 1:
        write = ram.write_port(domain="other")
        m.d.comb += write.addr.eq(address[9:]), write.data.eq(word), write.en.eq(1)
    for number, read in enumerate(reads):
        held = Signal(width, init=kind == "starts at one", reset_less=kind != "reset")
        m.d.comb += (
            read.addr.eq(address[9 * number :]),
            read.en.eq(enable | (kind != "read enable")),
        )
        with m.If(enable | (kind != "held word")):
            m.d["other" if kind == "other clock" else "sync"] += held.eq(read.data)
        ports.append(read.data if (kind, number) == ("one port only", 1) else held)
    return ports + [reads[0].data] * (kind == "second reader")


@pytest.fixture(scope="module")
def netlist(tmp_path_factory):
    folder, m = tmp_path_factory.mktemp("rams"), Module()
    m.domains.other = other = ClockDomain()
    ports = [port for kind in MOVES for port in ram_and_registers(m, kind)] + [other.clk, other.rst]
    named = {f"port{number}": (port, None) for number, port in enumerate(ports)}
    (folder / "rams.il").write_text(rtlil.convert(m, ports=named))
    run_tool("yosys", "-qp", "read_rtlil rams.il; synth_ecp5 -json rams.json", directory=folder)
    return (folder / "rams.json").read_text()


def absorbed(netlist):
    design = json.loads(netlist)
    absorb_output_registers(design["modules"]["top"])
    return design


def rams(design):
    cells = design["modules"]["top"]["cells"]
    return {name: cell for name, cell in cells.items() if cell["type"] == "DP16KD"}


def with_free_contents(design, name):
    """The top module, with a port for each pin of a RAM's array, and its register spelled out."""
    top = design["modules"]["top"]
    top["netnames"], top["attributes"] = {}, {}
    for number, (cell, ram) in enumerate(rams(design).items()):
        pins, settings = top["cells"].pop(cell)["connections"], ram["parameters"]
        for pin, nets in pins.items():
            if not pin.startswith(("DO", "OCE")):
                top["ports"][f"{cell}.{pin}"] = {"direction": "output", "bits": nets}
        for index, (port, bit) in enumerate(OUTPUTS):
            word = output = pins[f"DO{port}{bit}"]
            if settings[f"REGMODE_{port}"] == "OUTREG":
                word = [1_000_000 + number * len(OUTPUTS) + index]
                side = "B" if int(settings["DATA_WIDTH_B"], 2) == 36 else port
                controls = {"CLK": f"CLK{side}", "CE": f"OCE{side}", "LSR": f"RST{side}"}
                wires = {pin: pins[source] for pin, source in controls.items()}
                top["cells"][f"{cell}.{index}"] = {
                    "type": "TRELLIS_FF",
                    "parameters": {"CEMUX": "CE"},
                    "connections": wires | {"DI": word, "Q": output},
                }
            top["ports"][f"{cell}.DO{port}{bit}"] = {"direction": "input", "bits": word}
    return {name: top}


def proved_equal(before, after, folder):
    modules = with_free_contents(before, "before") | with_free_contents(after, "after")
    (folder / "both.json").write_text(json.dumps({"modules": modules}))
    script = (
        "read_verilog -D NO_INCLUDES +/lattice/common_sim.vh; read_json both.json;"
        " miter -equiv -make_assert before after miter; hierarchy -top miter; proc; flatten;"
        " setundef -zero -undriven; opt_clean; clk2fflogic; opt -keepdc;"
        " sat -prove-asserts -tempinduct -maxsteps 6 miter"
    )
    printed = run_tool("yosys", "-p", script, directory=folder).stdout
    proved, refuted = "step proven: SUCCESS" in printed, "base case: FAIL" in printed
    assert proved != refuted
    return proved


def test_only_plain_flip_flops_move(netlist):
    modes = {
        name.split(".")[0].replace("_", " "): ram["parameters"]["REGMODE_B"] == "OUTREG"
        for name, ram in rams(absorbed(netlist)).items()
    }
    assert modes == MOVES


def test_the_netlist_is_proved_equal(netlist, tmp_path):
    assert proved_equal(json.loads(netlist), absorbed(netlist), tmp_path)


def test_the_proof_fails_if_any_flip_flop_may_move(netlist, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "art1.boards.output_registers._can_stand_for",
        lambda ram, pin, cell: cell["type"] == "TRELLIS_FF",
    )
    assert not proved_equal(json.loads(netlist), absorbed(netlist), tmp_path)
