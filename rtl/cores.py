"""The cores by name."""

from art1.rtl.pipelined import PipelinedCore
from art1.rtl.ports import Core
from art1.rtl.textbook import TextbookCore

__all__ = ["CORES"]

CORES: dict[str, type[Core]] = {"pipelined": PipelinedCore, "textbook": TextbookCore}
