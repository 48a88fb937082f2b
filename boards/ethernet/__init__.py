"""Gigabit Ethernet on an ECP5, by way of LiteEth."""
