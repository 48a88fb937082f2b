"""A board on a network as a back end."""

from art1.boards.client.datagram_line import UdpLine
from art1.boards.client.link_backend import LinkBackend
from art1.golden.parameters import Rule

__all__ = ["UdpBackend"]


class UdpBackend(LinkBackend):
    """The board at `HOST` or `HOST:PORT`. Until it is closed, other hosts find the board busy."""

    def __init__(self, address: str, width: int | None = None, rule: Rule | None = None) -> None:
        super().__init__(UdpLine(address), width, rule)
