"""Formal proofs of the blocks and the cores, and exhaustive checks of their arithmetic."""
