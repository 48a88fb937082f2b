"""The textbook core's signals, for `art1 explain` and `art1 dynamics`."""
