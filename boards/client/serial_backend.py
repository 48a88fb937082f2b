"""A board on a serial port as a back end."""

from art1.boards.client.line import RefusedBaud, SerialLine
from art1.boards.client.link_backend import LinkBackend
from art1.boards.client.session import SilentBoard
from art1.boards.presets import PRESET_BAUD, STANDARD_BAUD
from art1.golden.errors import InputError
from art1.golden.parameters import Rule

__all__ = ["SerialBackend"]


class SerialBackend(LinkBackend):
    """The board on a serial port. With no `baud`, the presets' rate is tried, and then 115200."""

    def __init__(
        self, port: str, width: int | None = None, rule: Rule | None = None, baud: int | None = None
    ) -> None:
        if baud is not None and baud < 1:
            raise InputError(f"the baud rate must be at least 1, not {baud}")
        rates = [baud] if baud else [PRESET_BAUD, STANDARD_BAUD]
        silent, refused = [], []
        for rate in rates:
            try:
                super().__init__(SerialLine(port, rate), width, rule)
                self.baud = rate
                return
            except SilentBoard:
                silent.append(str(rate))
            except RefusedBaud:
                refused.append(str(rate))
        refusal = f"{port} cannot run at {' or '.join(refused)} baud"
        if not silent:
            raise RefusedBaud(refusal)
        advice = "Load a bitstream from `art1 build`, and give --baud if it was built with one."
        if refused:
            advice = f"{refusal}, the presets' rate: build with --baud {STANDARD_BAUD}."
        raise SilentBoard(
            f"no answer from a board on {port} at {' or '.join(silent)} baud.\n{advice}"
        )
