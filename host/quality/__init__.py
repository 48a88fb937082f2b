"""How well the three jobs do on public data, beside other methods."""
