"""What stands between a core and a bus in someone's own design."""
