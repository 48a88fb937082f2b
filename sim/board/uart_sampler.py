"""The Verilog with which a harness listens to a UART."""

from fractions import Fraction
from pathlib import Path

__all__ = ["uart_package"]


def uart_package(clocks_per_bit: Fraction) -> str:
    return (
        f"`define ART1_CLOCKS_PER_BIT 64'd{round(clocks_per_bit * 65536)}\n"
        f"{Path(__file__).with_suffix('.sv').read_text()}"
    )
