"""The board's end of the link, over a UART or UDP. docs/link.md has the protocol."""

from art1.rtl.link.link import Link

__all__ = ["Link"]
