"""The entry point of `art1`, and the options that its commands share."""
