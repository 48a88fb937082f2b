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
    "check_platform",
    "failure_reason",
    "find_simulator",
    "install_simulators",
    "python_path",
    "tools_prefix",
]


@dataclass(frozen=True)
class _Requirement:
    program: str  # also the name of its conda-forge package
    our_program: str  # Verilator's Perl wrapper cannot run from a path with a space
    oldest: str  # that cocotb 2.1 and the bench work with
    installed: str  # the version that `art1 setup` asks for, or a later one


_REQUIREMENTS = {
    "verilator": _Requirement("verilator", "verilator_bin", oldest="5.036", installed="5.052"),
    "icarus": _Requirement("iverilog", "iverilog", oldest="12.0", installed="13.0"),
}
# Left over from another project, these would choose another Verilator, or other tests.
_FOREIGN_SETTING = re.compile(r"(VERILATOR|COCOTB|GPI|PYGPI)_.*|COVERAGE|GUI|RANDOM_SEED")


@dataclass(frozen=True)
class Simulator:
    name: str
    program: Path
    version: str

    @property
    def is_ours(self) -> bool:
        """Whether `art1 setup` installed it."""
        return self.program.is_relative_to(tools_prefix())

    def environment(self) -> dict[str, str]:
        return _environment(self.program)


def tools_prefix() -> Path:
    return user_cache_path("art1") / "tools"


def python_path() -> str:
    """The PYTHONPATH with which a child process, in any folder, imports what this one does."""
    return os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)


def check_platform() -> None:
    """The benches inherit file descriptors and pseudo-terminals, which Windows lacks."""
    if sys.platform == "win32":
        raise ToolError("simulation does not run on Windows itself: use art1 under WSL for it")


def failure_reason(printed: str, status: int) -> str:
    """The line of a tool's output that best says why it failed."""
    lines = printed.strip().splitlines() or [f"exit status {status}"]
    return next((line for line in lines if "error" in line.lower()), lines[0]).strip()


def find_simulator(name: str) -> Simulator:
    """The one on PATH if it is new enough, or else the one that `art1 setup` installed."""
    if name not in _REQUIREMENTS:
        raise InputError(f"the simulator must be {' or '.join(SIMULATORS)}, not {name!r}")
    check_platform()
    needed, ours, rejections = _REQUIREMENTS[name], tools_prefix() / "bin", []
    candidates = shutil.which(needed.program), shutil.which(needed.our_program, path=ours)
    for program in (Path(found).absolute() for found in candidates if found):
        if program.parent == ours:  # it may be on PATH too
            program = ours / needed.our_program
        try:
            version = _version(program)
        except ToolError as error:
            rejections.append(str(error))
            continue
        if _numbers(version) >= _numbers(needed.oldest):
            return Simulator(name, program, version)
        rejections.append(f"{program} is version {version}")
    remedy = f"no working {name} {needed.oldest} or newer was found: `art1 setup` installs one"
    raise ToolError("\n".join([remedy, *rejections]))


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
        # conda writes its prefix into GCC's link command, where a bare space ends an argument.
        for specs in prefix.glob("lib/gcc/*/*/specs"):
            escaped = str(prefix).replace(" ", r"\ ")
            specs.write_text(specs.read_text().replace(str(prefix), escaped))


def _environment(program: Path) -> dict[str, str]:
    """An installed Verilator brings its own compiler, make and perl, in its own folder."""
    kept = {key: value for key, value in os.environ.items() if not _FOREIGN_SETTING.fullmatch(key)}
    return kept | {"PATH": os.pathsep.join([str(program.parent), *os.get_exec_path()])}


def _version(program: Path) -> str:
    try:
        finished = subprocess.run(
            [program, "-V"],
            env=_environment(program),
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise ToolError(f"{program} does not start: {error.strerror}") from error
    if found := re.search(r"\d+\.\d+", finished.stdout):
        return found[0]
    raise ToolError(f"{program} failed: {failure_reason(finished.stderr, finished.returncode)}")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
