"""The three ways to fail. Each message is one or two plain lines, fit to show to a user."""

__all__ = ["Art1Error", "CheckError", "InputError", "ToolError"]


class Art1Error(Exception):
    exit_status: int


class CheckError(Art1Error):
    """A check ran and failed: a mismatch, missed timing, a design that does not fit."""

    exit_status = 1


class InputError(Art1Error, ValueError):
    """Bad data, options or parameters."""

    exit_status = 2


class ToolError(Art1Error):
    """A simulator, a synthesis tool or a board failed, so nothing was checked."""

    exit_status = 3
