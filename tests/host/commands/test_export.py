"""The exported files, used as an FPGA engineer would use them."""

import operator
import re
import sys
from ast import literal_eval
from csv import DictReader
from pathlib import Path

import pytest

from art1.golden.bits import to_strings
from art1.golden.errors import CheckError
from art1.host.data.reader import read_data
from art1.host.data.settings import ReadSettings
from art1.host.export.raw_inputs import raw_inputs
from art1.host.model import load_model
from art1.sim.runner import Design, run_bench
from support.axi_bench import EXPORTED
from support.command import output, refusal, result
from support.datasets import BITS, FRUIT, write
from support.exports import check_lint, export, options_for, page_block, printed, shell
from support.link import clustered
from support.netlist import simulatable

SMALL = options_for(EXPORTED)
VERILOG, PAGE = Path("art1.v"), Path("art1.md")


def run_plain_bench(page=PAGE):
    """By the command that the page gives."""
    return shell(page_block("sh", page))


def break_verilog(port, replacement):
    """Put `replacement`, an expression of `inner`, between the core and one of its outputs."""
    text = VERILOG.read_text()
    bits = re.search(rf"output wire (\[\d+:0\] )?{port}", text)[1] or ""
    wiring = f"wire {bits}inner; assign {port} = {replacement}; assign inner ="
    VERILOG.write_text(text.replace(f"assign {port} =", wiring))


def bit_ranges(heading):
    """The first table under a heading of the page, as (lowest bit, width) by name."""
    section = PAGE.read_text().partition(f"## {heading}\n\n")[2].partition("\n\n")[0]
    rows = re.findall(r"(?m)^\| (\d+)(?::(\d+))? \| ([a-z ]+) \|", section)
    return {name: (int(low or high), int(high) - int(low or high) + 1) for high, low, name in rows}


@pytest.mark.parametrize(
    "options",
    [
        ("--preset", "icebreaker"),
        ("--inputs", 1, "--categories", 1),
        ("--inputs", 9, "--categories", 20, "--lanes", 9, "--tag-bits", 255),
        ("--inputs", 70, "--categories", 5, "--word", 16, "--L", "3/2"),
        ("--inputs", 12, "--categories", 7, "--lanes", 2, "--classes", 5, "--replacement"),
        ("--core", "textbook", *SMALL, "--classes", 1, "--replacement"),
    ],
    ids=lambda options: " ".join(map(str, options)),
)
def test_the_plain_bench_passes_and_the_verilog_is_clean(options):
    export(*options)
    finished = run_plain_bench()
    assert (finished.returncode, finished.stderr) == (0, "")
    assert int(re.match(r"PASS: (\d+) vectors", finished.stdout)[1]) > 250
    check_lint(VERILOG)
    assert not re.search(r"\\|\$(?!signed)", VERILOG.read_text())


@pytest.mark.parametrize("core", ["pipelined", "textbook"])
def test_a_model_is_built_in_with_its_rule_and_its_own_width(core):
    output("fit", write("data", BITS), "--vigilance", 0.9, "--uncommitted=last", "--save", "m.json")
    export("--model", "m.json", "--core", core, *SMALL)
    assert "PASS" in run_plain_bench().stdout
    bench = Path("art1_tb.v").read_text()
    export("--core", core, *SMALL)
    write("art1_tb.v", bench)
    assert "FAIL at vector 0" in run_plain_bench().stdout


@pytest.mark.parametrize(
    ("port", "replacement", "reason"),
    [
        ("m_axis_tdata", "inner ^ (inner[3:0] == 1) << 4", "the result is wrong"),
        ("m_axis_tuser", "inner & 31", "TLAST or TUSER is wrong"),
        ("m_axis_tlast", "s_axis_tlast ? 'bx : inner", "an output is X"),
        ("m_axis_tvalid", "0", "no result came"),
        ("m_axis_tvalid", "1", "a result has no request"),
        ("m_axis_tvalid", "inner & (m_axis_tready | s_axis_tlast)", "a result was withdrawn"),
    ],
)
def test_the_plain_bench_fails_on_a_broken_core(port, replacement, reason):
    export(*SMALL)
    break_verilog(port, replacement)
    finished = run_plain_bench()
    assert finished.returncode != 0
    assert reason in finished.stdout
    assert "PASS" not in finished.stdout


@pytest.mark.parametrize(
    ("core", "standard"), [("pipelined", 2005), ("pipelined", 2012), ("textbook", 2012)]
)
def test_no_port_is_unknown_after_a_reset_and_no_signal_stays_so(core, standard):
    """The bench watches the ports. A RAM's output has no value until its first read."""
    export("--core", core, *SMALL)
    dump = 'wait (art1_tb.received == 100) $dumpfile("waves.vcd"); $dumpvars(0, art1_tb.core);'
    write("dump.v", f"module dump; initial begin {dump} end endmodule")
    assert "PASS" in shell(f"iverilog -g{standard} art1_tb.v art1.v dump.v && vvp a.out").stdout
    waves = Path("waves.vcd").read_text()
    names = dict(re.findall(r"\$var \w+ \d+ (\S+) (\S+)", waves))
    unknown = re.findall(r"(?m)^(?:[xz]|b\S*[xz]\S* )(\S+)$", waves)
    assert len(names) > 100
    assert {names[code] for code in unknown} == set()


@pytest.mark.parametrize("core", ["pipelined", "textbook"])
def test_against_an_independent_model_of_the_streams(core):
    export("--core", core, *SMALL)
    run_bench(Design("art1", VERILOG.read_text()), "support.axi_bench")


@pytest.mark.parametrize("core", ["pipelined", "textbook"])
def test_a_reset_keeps_a_built_in_model_and_what_it_has_learned(core):
    rows = write("data", "\n".join(to_strings(clustered(0, 3, EXPORTED.inputs))))
    output("fit", rows, "--vigilance", 0.9, "--save", "m.json")
    export("--model", "m.json", "--core", core, *SMALL)
    environment = {"MODEL": str(Path("m.json").absolute())}
    design = Design("art1", VERILOG.read_text())
    run_bench(design, "support.axi_bench", tests="block_ram|built_in", environment=environment)


def test_that_bench_fails_when_a_result_does_not_wait_to_be_taken():
    export(*SMALL)
    broken = re.sub(r"m_axis_tready(?=\s+&)", "1'b1", VERILOG.read_text())
    with pytest.raises(CheckError):
        run_bench(Design("art1", broken), "support.axi_bench", tests="idle=0/back_pressure=0.7")


def test_the_pages_script_keeps_the_contents_of_ice40_block_ram():
    output("fit", write("data", "\n".join(to_strings(clustered(0, 30, 9)))), "--save", "m.json")
    export("--model", "m.json", "--categories", 64, "--lanes", 1)
    script = page_block("yosys").replace("\n", "; ")
    VERILOG.write_text(simulatable("ice40", script, Path()))
    assert "  SB_RAM40_4K #(" in VERILOG.read_text().partition("module art1(")[2]
    assert "PASS" in run_plain_bench().stdout


def test_the_pages_fields_decode_the_benchs_vectors():
    output("fit", write("data", BITS), "--save", "m.json")
    export("--model", "m.json", *SMALL)
    vectors = re.findall(r"vector\(\d+, \d+'h(\w+), \d+'h(\w+)", Path("art1_tb.v").read_text())

    def fields(word, heading):
        ranges = bit_ranges(heading).items()
        return {name: (int(word, 16) >> low) % 2**width for name, (low, width) in ranges}

    prototypes = result("show", "m.json")["prototypes"]
    for category, bits in enumerate(prototypes):
        request, reply = map(fields, vectors[category], ["Requests", "Results"], strict=True)
        assert request == {"data": 0, "opcode": 3, "commit": 0, "refine": 0, "category": category}
        assert (reply["status"], reply["category"]) == (6, len(prototypes))
        assert reply["prototype"] == int(bits[::-1], 2)
    configure = re.search(r"`\d+'h(\w+)`", PAGE.read_text())[1]
    assert fields(configure, "Requests")["opcode"] == 1
    assert fields(configure, "Settings") == {
        "vigilance": 153,
        "limit": 10,
        "width": 6,
        "divisor": 0,
    }


def test_the_pages_encoding_gives_the_models_bits():
    output("fit", write("fruit.csv", FRUIT), "--label", "kind", "--levels", 7, "--save", "m.json")
    export("--model", "m.json", "--categories", 16, "--lanes", 1)
    rules = re.findall(r"(?m)^    bit \d+: (\w+) (\S+) (.*)$", PAGE.read_text())
    tests = {">=": operator.ge, "<": operator.lt, "is": operator.eq}

    def holds(cell, test, value):
        return tests[test](type(value)(cell), value)

    encoded = [
        [holds(row[column], test, literal_eval(value)) for column, test, value in rules]
        for row in DictReader(FRUIT.splitlines())
    ]
    assert encoded == read_data("fruit.csv", ReadSettings(label="kind", levels=7)).patterns.tolist()


def test_two_exports_with_their_own_names_share_a_design():
    export("--name", "a", *SMALL)
    export("--name", "a_core", "--inputs", 3, "--categories", 2)
    assert printed("iverilog a.vh a_core.vh a.v a_core.v") == ""
    assert "PASS" in run_plain_bench(Path("a_core.md")).stdout


@pytest.mark.parametrize("job", ["--classify", "--detect", "--epochs=1", None])
def test_the_pages_wiring_passes_lint(job):
    if job:
        output("fit", write("fruit.csv", FRUIT), "--label", "kind", job, "--save", "m.json")
    export("--core", "textbook", *(("--model", "m.json") if job else SMALL))
    sources = raw_inputs(load_model("m.json").encoding) if job else []
    ports = [f", input [{s.wiring.shape.width - 1}:0] {s.wiring.port}" for s in sources]
    wiring = page_block("verilog")
    write("top.v", f"module top(input clock, reset, valid{''.join(ports)});\n{wiring}\nendmodule\n")
    printed("verilator --lint-only top.v", "verilator")
    assert ("ART1_NEAREST" in wiring, "alarm" in wiring) == (job == "--classify", job == "--detect")


def test_a_models_classes_marks_and_hand_are_built_in():
    options = "--label", "kind", "--classify", "--replace", "--categories", 3, "--vigilance", 0.9
    output("fit", write("fruit.csv", FRUIT), *options, "--save", "m.json")
    state = load_model("m.json").state
    assert "replacement" in export("--model", "m.json")
    first_read = re.search(r"vector\(0, \w+'h\w+, \w+'h(\w+)", Path("art1_tb.v").read_text())[1]
    low, width = bit_ranges("Results")["class"]
    assert (int(first_read, 16) >> low) % 2**width == state.classes[0] + 1 > 0
    assert "PASS" in run_plain_bench().stdout


def test_an_estimate_counts_the_cells_of_both_families():
    estimate = export("--core", "textbook", "--inputs", 1, "--categories", 1, "--estimate")
    assert re.search(r"iCE40, art1: .*\d SB_LUT4.*\nECP5, art1: .*\d LUT4", estimate)


def test_the_users_own_lint_warnings_still_show():
    export("--inputs", 1, "--categories", 1)
    mine = "module mine(input [3:0] a, output [1:0] y); assign y = a; endmodule\n"
    write("both.v", VERILOG.read_text() + mine)
    assert "WIDTH" in shell("verilator --lint-only --top-module mine both.v", "verilator").stderr


def test_fusesoc_runs_every_target_and_sees_a_failure():
    output("fit", write("fruit.csv", FRUIT), "--label", "kind", "--save", "m.json")
    export("--model", "m.json", "--name", "on")
    fusesoc = f"XDG_CACHE_HOME=. {sys.executable} -m fusesoc.main --cores-root . run --target"
    for target in "lint", "lint_encoder":
        assert shell(f"{fusesoc} {target} on", "verilator").returncode == 0
    assert "PASS" in shell(f"{fusesoc} sim on").stdout
    write("on_tb.v", Path("on_tb.v").read_text().replace("result !== ", "result === "))
    assert shell(f"{fusesoc} sim on").returncode != 0


def test_a_model_gets_a_small_core_unless_more_is_asked_for():
    output("fit", write("data", BITS), "--save", "m.json")
    count = len(result("show", "m.json")["prototypes"])
    summary = export("--model", "m.json")
    assert f"6 inputs × {count} categories, L = 2, 1 × 6 bits" in summary
    assert "The model fills the core" in summary
    assert "6 inputs × 9 categories, L = 2, 3 × 6" in export(
        "--model", "m.json", "--categories", 9, "--lanes", 3
    )
    output("fit", "data", "--categories", 11, "--save", "m.json")
    assert "6 inputs × 11 categories" in export("--model", "m.json")
    assert not Path("art1_encoder.v").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--name", "2fast"), "a letter first"),
        (("--name", "../up"), "letters, digits and _"),
        (("--name", "logic", *SMALL), "is a keyword"),
        (("--name", "a_encoder"), "part of another export"),
        (("--name", "aclk", *SMALL), "the name of a port"),
        (("--tag-bits", 256), "--tag-bits"),
        (("--tag-bits", 1, "--bus", "wishbone"), "only --bus axi-stream"),
        (("--model", "m.json", "--column", "u8"), "whose data has numbers"),
        (("--model", "m.json", "--inputs", 5), "6 bits a pattern, and the core 5"),
        (("--model", "m.json", "--categories", 1), "the core holds 1"),
        (("--model", "m.json", "--L", 3), "trained with L = 2, not 3"),
    ],
)
def test_a_refused_export_writes_nothing(options, message):
    output("fit", write("data", BITS), "--save", "m.json")
    assert message in refusal("export", "--out", "core", *options)
    assert not Path("core").exists()
