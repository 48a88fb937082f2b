"""Measuring speed and area: the benchmark, and sweeps over many configurations."""
