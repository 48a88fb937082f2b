"""Finding the simulators, and installing those that are missing without root."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from art1.golden.errors import InputError, ToolError
from art1.sim.toolchain import SIMULATORS

__all__ = [
    "Simulator",
    "find_simulator",
    "install_simulators",
    "python_path",
    "tools_prefix",
]


@dataclass(frozen=True)
class _Requirement:
    program: str  # also the name of its conda-forge package
    oldest: str  # that cocotb 2.1 and the bench work with
    installed: str  # the version that `art1 setup` asks for, or a later one


_REQUIREMENTS = {
    "verilator": _Requirement("verilator", oldest="5.036", installed="5.052"),
    "icarus": _Requirement("iverilog", oldest="12.0", installed="13.0"),
}


@dataclass(frozen=True)
class Simulator:
    name: str
    program: Path
    version: str

    def environment(self) -> dict[str, str]:
        """An installed Verilator brings its own compiler, make and perl, in its own folder."""
        folders = [str(self.program.parent), *os.get_exec_path()]
        return os.environ | {"PATH": os.pathsep.join(folders)}


def tools_prefix() -> Path:
    return user_cache_path("art1") / "tools"


def python_path() -> str:
    """The PYTHONPATH with which a child process, in any folder, imports what this one does."""
    return os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)


def find_simulator(name: str) -> Simulator:
    """The one on PATH if it is new enough, or else the one that `art1 setup` installed."""
    if name not in _REQUIREMENTS:
        raise InputError(f"the simulator must be {' or '.join(SIMULATORS)}, not {name!r}")
    needed = _REQUIREMENTS[name]
    for path in None, tools_prefix() / "bin":
        if program := shutil.which(needed.program, path=path):
            banner = subprocess.run([program, "-V"], capture_output=True, text=True).stdout
            version = re.search(r"\d+\.\d+", banner)
            if version and _numbers(version[0]) >= _numbers(needed.oldest):
                return Simulator(name, Path(program).absolute(), version[0])
    raise ToolError(f"{name} {needed.oldest} or newer was not found: `art1 setup` installs it")


def install_simulators(names: Sequence[str]) -> None:
    """Add simulators from conda-forge to `tools_prefix()`."""
    import rattler  # slow to import, and seldom needed

    prefix = tools_prefix()

    async def install() -> None:
        # Installing removes whatever is not asked for.
        specs = [
            f"{needed.program}>={needed.installed}"
            for name, needed in _REQUIREMENTS.items()
            if name in names or (prefix / "bin" / needed.program).exists()
        ]
        records = await rattler.solve(
            ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=False)

    with FileLock(prefix.with_suffix(".lock")):
        try:
            asyncio.run(install())
        except Exception as error:  # rattler's errors share no other base
            reason = str(error).strip().partition("\n")[0]
            raise ToolError(
                f"could not install {' and '.join(names)} from conda-forge: {reason}\n"
                "A simulator on PATH that is new enough serves as well."
            ) from error


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
