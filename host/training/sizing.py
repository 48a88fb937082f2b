"""What a core is built with: from a preset, from single options, or from what a run needs."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from art1.golden.errors import InputError
from art1.golden.parameters import MAX_CATEGORIES, Rule

if TYPE_CHECKING:
    from art1.rtl.parameters import CoreParameters

__all__ = ["DEFAULT_ROOM", "CoreSize", "round_capacity", "round_classes"]

DEFAULT_ROOM = 256
"""The categories of most presets: the room that a run aims at, or replaces in, unless told."""

_LEAST_CAPACITY = 16


@dataclass(frozen=True)
class CoreSize:
    """What the user asked for. None leaves a size or a feature open."""

    preset: str | None = None
    inputs: int | None = None
    categories: int | None = None
    lanes: int | None = None
    word: int | None = None
    classes: int | None = None
    replacement: bool | None = None

    def parameters(
        self, rule: Rule, *, inputs: int, categories: int, classes: int = 0
    ) -> CoreParameters:
        """Each size as asked for, or else from the preset, or else as given here.

        Unless asked otherwise, the core has room for `classes`, and replacement if `rule` uses it.
        """
        from art1.rtl.parameters import CoreParameters  # the golden model does without Amaranth

        base = self._preset() or CoreParameters(inputs, categories)
        classes, replacement = max(base.classes, classes), base.replacement or rule.replace
        return self.override(replace(base, L=rule.L, classes=classes, replacement=replacement))

    def override(self, base: CoreParameters) -> CoreParameters:
        given = {name: value for name, value in vars(self).items() if value is not None}
        given.pop("preset", None)
        return replace(base, **given)

    def room(self, rule: Rule) -> int:
        """The categories that a recipe may fill."""
        preset = self._preset()
        return rule.categories or (preset.categories if preset else DEFAULT_ROOM)

    def _preset(self) -> CoreParameters | None:
        if self.preset is None:
            return None
        from art1.boards.presets import PRESETS

        if self.preset not in PRESETS:
            raise InputError(
                f"there is no preset {self.preset!r}: choose from {', '.join(PRESETS)}"
            )
        return PRESETS[self.preset].parameters


def round_capacity(categories: int) -> int:
    """The next power of four, so that similar runs share one build."""
    capacity = _LEAST_CAPACITY
    while capacity < categories:
        capacity *= 4
    return min(capacity, MAX_CATEGORIES)


def round_classes(classes: int) -> int:
    """All that whole bytes hold, for the same reason."""
    return 256 ** -(-classes.bit_length() // 8) - 1
