"""The `art1` command. Only the chosen command's module is imported, so that help is quick."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from art1.golden.errors import Art1Error, InputError
from art1.host.system.signals import Terminated, unwinding_on_signals

__all__ = ["main"]

_COMMANDS = {
    "cosim": "learn data in the RTL and in the golden model, and compare every result",
    "fit": "learn data on one back end",
    "predict": "label data with a saved model",
    "stream": "label each line as it arrives, and perhaps learn it",
    "show": "print a model's settings, encoding and prototypes",
    "setup": "get the simulators, and say which tools were found",
    "explain": "follow the search step by step, in the textbook core's own signals",
    "dynamics": "plot the continuous model beside the circuit's outputs",
    "build": "make a bitstream, with area and timing",
    "export": "write stand-alone Verilog, for AXI4-Stream, AXI4-Lite or Wishbone",
    "virtual-board": "simulate a whole board behind a pseudo-terminal",
    "verify": "run the long checks: proofs, exhaustive search, mutation and a soak",
    "sweep": "run many configurations or vigilances at once",
    "bench": "measure speed beside the peers",
}
_SIGNALLED, _INTERRUPTED, _PIPE_CLOSED = 128, 130, 141  # as a shell reports signals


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


def _prepare_streams() -> None:
    """Python gives None for a stream that was closed, as by `>&-`."""
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    if not sys.stdout:
        raise InputError(f"standard output is closed: to discard it, send it to {os.devnull}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output is UTF-8 like every other file, where Windows would pick a code page.
        is_chosen = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        sys.stdout.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def _abandon_unwritable_output() -> None:
    """Or else Python would try again at exit, and report that failure too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: object, status: int) -> int:
    print(f"art1: {message}", file=sys.stderr)
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    # A refused size leaves a half-built circuit behind, which Amaranth would report at exit.
    warnings.filterwarnings("ignore", message=".*created but never used")
    try:
        _prepare_streams()
        with unwinding_on_signals():
            _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except Art1Error as error:
        return _fail(error, error.exit_status)
    except OSError as error:
        _abandon_unwritable_output()
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}", InputError.exit_status)
    except MemoryError:
        return _fail("out of memory: try less data, or fewer categories", InputError.exit_status)
    except Terminated as error:
        return _fail("terminated", _SIGNALLED + error.args[0])
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    return 0
