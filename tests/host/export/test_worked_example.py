"""The alarm in docs/export.md, built from that page's own commands and Verilog."""

import csv
import json
import os
import sys
from pathlib import Path

import pytest

from art1.boards.yowasp import run_tool
from art1.host.model import load_model
from support.command import result
from support.exports import page_block, printed

PAGE = Path(__file__).parents[3] / "docs/export.md"
MODES = "idle", "run", "unseen", "unseen"
BENCH = """
module bench;
  reg clock = 0, reset = 1, valid = 0;
  reg [29:0] rows[0:%d];
  integer sent = 0, received = 0;
  wire ready, done, alarm;
  wire [29:0] row = rows[sent];
  top top (clock, reset, valid, row[29:18], row[17:2], row[1:0], ready, done, alarm);
  initial $readmemh("rows", rows);
  always #1 clock = !clock;
  always @(posedge clock) begin
    {reset, valid} <= {1'b0, !reset};
    if (valid && ready) sent <= sent + 1;
    if (done) $display(alarm);
    received = received + done;
    if (received == %d) $finish(0);
  end
endmodule
"""


@pytest.fixture(autouse=True)
def _example(_scratch_folder, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("example.sh").write_text(page_block("sh", PAGE))
    printed("sh -e example.sh 2>&1")
    monkeypatch.chdir("pump")
    Path("top.v").write_text(page_block("verilog", PAGE))


def edges(feature, counts_per_unit, bits):
    """The words around each threshold and limit, and the ends of the word."""
    nearest = [round(x * counts_per_unit) for x in (*feature.thresholds, *feature.limits)]
    half = 2 ** (bits - 1)
    return [-half, half - 1, *(word + step for word in nearest for step in (-1, 0, 1))]


def test_the_alarm_equals_predicts_on_every_row():
    temperature, vibration, _ = load_model("../pump.json").encoding.features
    with Path("../pump.csv").open() as log:
        _, *logged = csv.reader(log)
    rows = [(round(16 * float(t)), round(100 * float(v)), MODES.index(m)) for t, v, m in logged]
    for t, v, mode in (25 * 16, 0, 0), (60 * 16, 0, 1):
        rows += [(word, v, mode) for word in edges(temperature, 16, 12)]
        rows += [(t, word, mode) for word in edges(vibration, 100, 16)]
        rows += [(t, v, other) for other in range(4)]

    lines = [f"{t / 16},{v / 100},{MODES[mode]}" for t, v, mode in rows]
    Path("new.csv").write_text("\n".join(["temperature,vibration,mode", *lines]))
    predicted = result("predict", "../pump.json", "new.csv")
    words = [t % 2**12 << 18 | v % 2**16 << 2 | mode for t, v, mode in rows]
    Path("rows").write_text("\n".join(f"{word:x}" for word in words + [0] * 40))
    Path("bench.v").write_text(BENCH % (len(rows) + 39, len(rows)))
    alarms = printed("iverilog bench.v top.v art1.v art1_encoder.v && vvp a.out").split()
    assert alarms == [f"{novel:d}" for novel in predicted["novel"]]
    causes = set(zip(predicted["novel"], map(bool, predicted["outside"]), strict=True))
    assert causes == {(False, False), (True, False), (True, True)}


@pytest.mark.bitstream
def test_it_fits_an_ice40up5k():
    script = page_block("yosys").replace("-top art1", "-top top").replace("\n", "; ")
    script = f"read_verilog top.v art1_encoder.v; {script}; write_json top.json"
    run_tool("yosys", "-q", "-p", script, directory=Path())
    options = "--up5k", "--package", "sg48", "--json", "top.json", "--report", "report.json"
    run_tool("nextpnr-ice40", *options, "--freq", "24", directory=Path())
    [clock] = json.loads(Path("report.json").read_text())["fmax"].values()
    assert clock["achieved"] > 24
