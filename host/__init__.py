"""What a user touches: commands, data files, model files, reports and the estimators."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from art1.host.estimators.classifier import ARTMAP
    from art1.host.estimators.clusterer import ART1
    from art1.host.estimators.detector import NoveltyDetector

__all__ = ["ART1", "ARTMAP", "NoveltyDetector"]

_MODULES = {"ART1": "clusterer", "ARTMAP": "classifier", "NoveltyDetector": "detector"}


def __getattr__(name: str) -> object:
    """scikit-learn takes a second to import, which no command should wait for."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"art1.host.estimators.{_MODULES[name]}"), name)
