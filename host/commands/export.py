"""`art1 export`: stand-alone Verilog with AXI4-Stream ports, a page about it and a bench."""

import argparse
from dataclasses import replace
from pathlib import Path

from art1.host.cli.circuit_options import add_circuit_options, circuit_from, describe
from art1.host.cli.option_types import whole_number
from art1.host.export.files import export_files
from art1.host.export.names import check_module_name
from art1.host.system.safe_writes import check_outputs, write_atomically
from art1.rtl.axi import AxiCore
from art1.rtl.cores import CORES

__all__ = ["add_arguments", "run"]

_MOST_TAG_BITS = 255  # TLAST takes one more


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, required=True, help="the folder for the three files")
    add("--name", default="art1", help="of the top module and the files (default art1)")
    tag_bits = whole_number(0, _MOST_TAG_BITS)
    add("--tag-bits", metavar="N", type=tag_bits, default=0, help="the width of TUSER (default 0)")
    add_circuit_options(parser)


def run(arguments: argparse.Namespace) -> None:
    check_module_name(arguments.name)
    parameters, model, preload = circuit_from(arguments)
    axi = AxiCore(CORES[arguments.core], replace(parameters, tag_bits=arguments.tag_bits), preload)
    summary = describe(parameters, arguments.core, preload)
    texts = export_files(axi, arguments.name, summary, model)

    arguments.out.mkdir(parents=True, exist_ok=True)
    paths = {name: arguments.out / name for name in texts}
    check_outputs(paths, {"--model": arguments.model})
    for name, text in texts.items():
        write_atomically(paths[name], text)
    print(f"A {summary}. Worst-case latency: {axi.core.worst_latency} clocks.")
    for role, path in zip(("Verilog", "Bench", "Ports and fields"), paths.values(), strict=True):
        print(f"{role}: {path}")
