"""Faults planted on purpose, to measure what the benches catch."""
