"""`art1 setup`: get the simulators, and say which were found."""

import argparse

from art1.golden.errors import ToolError
from art1.sim.toolchain import SIMULATORS
from art1.sim.toolchain.tools import (
    check_platform,
    find_simulator,
    install_simulators,
    tools_prefix,
)

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Those on PATH come first. The rest are installed in {tools_prefix()}."


def run(arguments: argparse.Namespace) -> None:
    check_platform()
    if missing := [name for name in SIMULATORS if not _is_present(name)]:
        print(
            f"Installing {' and '.join(missing)} from conda-forge into {tools_prefix()} "
            "(up to 1.3 GB, about a minute)",
            flush=True,
        )
        install_simulators(missing)
    for simulator in map(find_simulator, SIMULATORS):
        print(f"{simulator.name} {simulator.version}: {simulator.program}")


def _is_present(name: str) -> bool:
    try:
        find_simulator(name)
    except ToolError:
        return False
    return True
