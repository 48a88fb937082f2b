"""The cores by name."""

from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined import PipelinedCore
from art1.rtl.ports import Core
from art1.rtl.r_layer import textbook_lanes
from art1.rtl.textbook import TextbookCore

__all__ = ["CORES", "lanes_of"]

CORES: dict[str, type[Core]] = {"pipelined": PipelinedCore, "textbook": TextbookCore}


def lanes_of(core: str, parameters: CoreParameters) -> int:
    """How many lanes that core really has."""
    return textbook_lanes(parameters) if core == "textbook" else parameters.built_lanes
