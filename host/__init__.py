"""What a user touches: commands, data files, model files, reports and the estimator."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from art1.host.estimator import ART1

__all__ = ["ART1"]


def __getattr__(name: str) -> object:
    """scikit-learn takes a second to import, which no command should wait for."""
    if name != "ART1":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from art1.host.estimator import ART1

    return ART1
