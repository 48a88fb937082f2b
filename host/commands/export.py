"""`art1 export`: a core as stand-alone Verilog, with what it takes to use it in a design."""

import argparse
from dataclasses import replace
from pathlib import Path

from art1.golden.errors import InputError
from art1.host.cli.circuit_options import add_circuit_options, circuit_from, describe
from art1.host.cli.option_types import whole_number
from art1.host.export.estimate import FAMILIES, count_cells
from art1.host.export.files import BUSES, STREAM, Export, File
from art1.host.export.names import check_module_name
from art1.host.export.raw_inputs import raw_inputs
from art1.host.system.progress import notice_if_slow
from art1.host.system.safe_writes import check_outputs, write_atomically
from art1.rtl.cores import CORES

__all__ = ["add_arguments", "run"]

_MOST_TAG_BITS = 255  # TLAST takes one more


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --model and no preset, the core is just large enough, and has one lane."
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, required=True, help="the folder for the files")
    add("--name", default="art1", help="of the top module and the files (default art1)")
    add("--bus", choices=BUSES, default=STREAM, help=f"the kind of ports (default {STREAM})")
    tag_bits = whole_number(0, _MOST_TAG_BITS)
    add("--tag-bits", metavar="N", type=tag_bits, default=0, help="the width of TUSER (default 0)")
    add(
        "--column",
        metavar="[NAME=]FORMAT",
        action="append",
        default=[],
        help="the raw word for one numeric input of the encoder, or for all: u or s, the width, "
        "and any scale and offset, as in s16, u12:0.1 or u8:1/2:-40 (default: from the model)",
    )
    add("--estimate", action="store_true", help="synthesise for iCE40 and ECP5, and count cells")
    add_circuit_options(parser)


def run(arguments: argparse.Namespace) -> None:
    check_module_name(arguments.name)
    if arguments.tag_bits and arguments.bus != STREAM:
        raise InputError(f"--tag-bits is the width of TUSER, which only --bus {STREAM} has")
    parameters, model, preload = circuit_from(arguments, small=True)
    inputs = raw_inputs(model and model.encoding, arguments.column)
    summary = describe(parameters, arguments.core, preload)
    parameters = replace(parameters, tag_bits=arguments.tag_bits)
    export = Export(
        CORES[arguments.core], parameters, preload, name=arguments.name, bus=arguments.bus
    )
    files = export.files(summary, model, inputs)

    arguments.out.mkdir(parents=True, exist_ok=True)
    paths = {file.name: arguments.out / file.name for file in files}
    check_outputs(paths, {"--model": arguments.model})
    for file in files:
        write_atomically(paths[file.name], file.text)
    print(f"A {summary}. Worst-case latency: {export.core.worst_latency} clocks.")
    print(export.speed())
    if preload and len(preload.prototypes) == parameters.categories and not preload.rule.replace:
        print("The model fills the core. To learn new categories, give it more with --categories.")
    for file in files:
        print(f"{file.role}: {paths[file.name]}")
    if inputs:
        print(f"The encoder's inputs: {', '.join(f'{s.wiring.port} {s.kind}' for s in inputs)}")
    if arguments.estimate:
        _estimate(files)


def _estimate(files: list[File]) -> None:
    for family, title in FAMILIES.items():
        for file in files:
            if file.module:
                with notice_if_slow(f"synthesising {file.name} for {title}"):
                    cells = count_cells(family, file.module, file.text)
                counts = ", ".join(f"{count:,} {kind}" for kind, count in cells.items())
                print(f"{title}, {file.module}: {counts or 'no cells'}", flush=True)
