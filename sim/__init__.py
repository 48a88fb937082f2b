"""Simulators, benches and the checks that hardware equals software."""
