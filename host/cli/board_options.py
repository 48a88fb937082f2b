"""The options that say which board to build for, or to simulate."""

import argparse
from contextlib import suppress
from dataclasses import replace
from ipaddress import IPv4Address
from math import isfinite

from art1.boards.presets import DEFAULT_IP, PRESETS, STANDARD_BAUD, Preset
from art1.golden.errors import InputError
from art1.host.cli.circuit_options import add_circuit_options, circuit_from
from art1.host.cli.option_types import whole_number
from art1.rtl.parameters import Preload

__all__ = ["add_board_choice", "add_board_options", "board_from", "frequency"]

_BOARD_LANES, _BOARD_WORD = 1, 32  # small, and still faster than a UART at 115200 baud


def add_board_choice(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--board",
        metavar="NAME",
        help="in place of a preset: a board of amaranth-boards, or the .py file of a platform",
    )
    add("--uart", metavar="RX,TX", type=_two_pins, help="the pins that the FPGA's UART is to use")


def add_board_options(parser: argparse.ArgumentParser, default_baud: str) -> None:
    add_board_choice(parser)
    add = parser.add_argument
    add("--baud", metavar="RATE", type=whole_number(300), help=f"default: {default_baud}")
    add("--ip", metavar="ADDRESS", type=_address, help=f"for Ethernet (default {DEFAULT_IP})")
    add("--clock", metavar="MHZ", type=frequency, help="the most that the core may run at")
    add_circuit_options(parser)


def board_from(arguments: argparse.Namespace) -> tuple[Preset, Preload | None]:
    if (arguments.preset is None) == (arguments.board is None):
        raise InputError(f"give either --preset ({', '.join(PRESETS)}) or --board NAME")
    parameters, _, preload = circuit_from(arguments)
    if arguments.preset:
        base = replace(PRESETS[arguments.preset], parameters=parameters)
    else:
        lanes, word = arguments.lanes or _BOARD_LANES, arguments.word or _BOARD_WORD
        small = replace(parameters, lanes=lanes, word=word)
        base = Preset(arguments.board, small, baud=STANDARD_BAUD)
    if base.ethernet and (arguments.baud or arguments.uart):
        raise InputError(f"--baud and --uart are for a UART, and {arguments.preset} has Ethernet")
    if arguments.ip and not base.ethernet:
        names = ", ".join(name for name, preset in PRESETS.items() if preset.ethernet)
        raise InputError(f"--ip needs a preset with Ethernet: {names}")
    preset = replace(
        base,
        ethernet=base.ethernet and replace(base.ethernet, ip=arguments.ip or DEFAULT_IP),
        core=arguments.core,
        clock_mhz=arguments.clock,
        baud=arguments.baud or base.baud,
        baud_is_fixed=arguments.baud is not None,
        uart_pins=arguments.uart,
    )
    return preset, preload


def frequency(text: str) -> float:
    try:
        if isfinite(mhz := float(text)) and mhz > 0:
            return mhz
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number of MHz, not {text!r}")


def _address(text: str) -> IPv4Address:
    with suppress(ValueError):
        ip = IPv4Address(text)
        if not (ip.is_multicast or ip.is_loopback or ip.is_reserved or ip.packed[0] == 0):
            return ip
    raise argparse.ArgumentTypeError(
        f"must be an IPv4 address for one host, such as {DEFAULT_IP}, not {text!r}"
    )


def _two_pins(text: str) -> tuple[str, str]:
    match text.split(","):
        case [rx, tx]:
            return rx.strip(), tx.strip()
    raise argparse.ArgumentTypeError(f"must be two pins with a comma between, not {text!r}")
