"""Between classes as the data spells them and the indices that a network holds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from art1.golden.operations import NO_CLASS, Classes
from art1.host.data.cells import MISSING, class_key
from art1.host.model import Model

__all__ = ["index_classes"]


def index_classes(model: Model, labels: Sequence[str]) -> tuple[Model, Classes]:
    """`model` with any new classes added, and each label's index. A missing one has NO_CLASS."""
    names = list(model.class_names)
    by_key = {class_key(name): index for index, name in enumerate(names)}
    indices = {"": NO_CLASS, MISSING: NO_CLASS} | {name: index for index, name in enumerate(names)}
    for label in dict.fromkeys(labels):
        if label not in indices:
            indices[label] = by_key.setdefault(class_key(label), len(names))
            names += [label] * (indices[label] == len(names))
    classes = np.fromiter(map(indices.__getitem__, labels), np.int32, len(labels))
    if len(names) > len(model.class_names):  # which need not be of the earlier ones' type
        model = replace(model, class_names=tuple(names), class_type=None)
    return model, classes
