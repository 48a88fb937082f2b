"""Presets, board tops, the synthesis flow and the serial driver."""
