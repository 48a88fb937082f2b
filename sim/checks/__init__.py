"""The checks of `art1 verify` that simulate a core."""
