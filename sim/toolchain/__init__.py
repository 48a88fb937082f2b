"""Finding, installing and running the simulators, and caching what they build."""

__all__ = ["SIMULATORS"]

SIMULATORS = ("verilator", "icarus")
