"""The pipelined core. docs/architecture.md shows how its parts fit together."""

from art1.rtl.pipelined.core import PipelinedCore

__all__ = ["PipelinedCore"]
