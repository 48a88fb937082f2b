"""The `art1` command. Only the chosen command's module is imported, so that help is quick."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from art1.golden.errors import Art1Error, InputError

__all__ = ["main"]

_COMMANDS = {
    "cosim": "learn data in the RTL and in the golden model, and compare every result",
    "fit": "learn data on one back end",
    "predict": "label data with a saved model",
    "show": "print a model's settings, encoding and prototypes",
    "setup": "get the simulators, and say which tools were found",
    "explain": "follow the search step by step, in the textbook core's own signals",
    "dynamics": "plot the continuous model beside the circuit's outputs",
    "build": "make a bitstream, with area and timing",
    "export": "write stand-alone Verilog with AXI4-Stream ports",
    "virtual-board": "simulate a whole board behind a pseudo-terminal",
    "verify": "run the long checks: proofs, exhaustive search, mutation and a soak",
    "sweep": "run many configurations or vigilances at once",
    "bench": "measure speed beside the peers",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports those signals


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def _run(argv: Sequence[str]) -> None:
    parser = _Parser(prog="art1", description="ART1 clustering as verified FPGA circuits.")
    parser.add_argument("--version", action="version", version=f"art1 {version('art1')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:
            module = import_module(f"art1.host.commands.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv or ["--help"])
    arguments.run(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    # A refused size leaves a half-built circuit behind, which Amaranth would report at exit.
    warnings.filterwarnings("ignore", message=".*created but never used")
    try:
        _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except Art1Error as error:
        print(f"art1: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return _PIPE_CLOSED
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"art1: {place}{error.strerror or error}", file=sys.stderr)
        return InputError.exit_status
    except KeyboardInterrupt:
        print("art1: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return 0
