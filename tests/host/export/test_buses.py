from pathlib import Path

import pytest

from art1.golden.errors import CheckError
from art1.sim.runner import Design, run_bench
from support.c_driver import compile_c, compile_driver
from support.command import output
from support.datasets import FRUIT, write
from support.exports import check_lint, export, options_for, page_block, printed, shell
from support.mapped_bench import MAPPED

both_buses = pytest.mark.parametrize("bus", ["axi-lite", "wishbone"])


def run_mapped_bench(verilog, tests=""):
    environment = {"DRIVER": str(compile_driver(Path()))}
    run_bench(Design("art1", verilog), "support.mapped_bench", tests=tests, environment=environment)


@both_buses
def test_the_c_driver_and_the_rtl_on_an_independent_master(bus):
    export("--bus", bus, *options_for(MAPPED))
    check_lint("art1.v")
    run_mapped_bench(Path("art1.v").read_text())


def test_that_bench_fails_when_the_driver_misplaces_a_field():
    export("--bus", "wishbone", *options_for(MAPPED))
    header = Path("art1.h")
    header.write_text(header.read_text().replace("REQUEST_COMMIT 87", "REQUEST_COMMIT 88"))
    with pytest.raises(CheckError):
        run_mapped_bench(Path("art1.v").read_text(), "golden_model")


@both_buses
def test_the_plain_bench_passes_and_can_fail(bus):
    export("--bus", bus, "--inputs", 3, "--categories", 2, "--core", "textbook")
    assert "PASS" in printed(page_block("sh"))
    bench = Path("art1_tb.v").read_text()
    export("--bus", bus, "--inputs", 3, "--categories", 3, "--core", "textbook")
    Path("art1_tb.v").write_text(bench)
    finished = shell(page_block("sh"))
    assert (finished.returncode != 0, "the result is wrong" in finished.stdout) == (True, True)


@pytest.mark.parametrize(
    ("job", "answer"), [("--epochs=1", "label"), ("--classify", "answer"), ("--detect", "alarm")]
)
def test_the_pages_program_builds_with_plain_pointers(job, answer):
    output("fit", write("fruit.csv", FRUIT), "--label", "kind", job, "--save", "m.json")
    export("--bus", "axi-lite", "--model", "m.json", "--core", "textbook")
    body = f"{page_block('c')} return outside + (long){answer};"
    function = f"long run(uintptr_t BASE, const art1_word *row) {{ {body} }}"
    Path("main.c").write_text(f'#include "art1.h"\n{function}\n')
    compile_c(Path(), "-ffreestanding", "-c", "main.c", "art1.c")
