"""Loading a bitstream with the programmer that amaranth-boards names for the board."""

import subprocess
from pathlib import Path

from amaranth.build.run import LocalBuildProducts

from art1.boards.platforms import find_platform
from art1.golden.errors import ToolError

__all__ = ["program"]

_PACKAGES = {"iceprog": "IceStorm", "openocd": "OpenOCD"}


def program(board: str, bitstream: Path) -> None:
    kept = f"The bitstream is {bitstream}, and the same command will use it without building again."
    try:
        products = LocalBuildProducts(str(bitstream.parent))
        find_platform(board).toolchain_program(products, bitstream.stem)
    except FileNotFoundError as error:
        package = f" (part of {_PACKAGES[error.filename]})" if error.filename in _PACKAGES else ""
        raise ToolError(
            f"to program this board, install {error.filename}{package}.\n{kept}"
        ) from None
    except NotImplementedError:
        raise ToolError(f"the platform of {board} names no programmer.\n{kept}") from None
    except subprocess.CalledProcessError as error:
        raise ToolError(
            f"{Path(error.cmd[0]).name} failed with exit status {error.returncode}: is the board "
            f"plugged in, and may you use its USB device?\n{kept}"
        ) from None
