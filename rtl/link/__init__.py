"""The board's end of the serial link: a core behind a UART. docs/link.md has the protocol."""

from art1.rtl.link.link import Link

__all__ = ["Link"]
