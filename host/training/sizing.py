"""How large a core is, from a preset, from single sizes, or from what the data needs."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from art1.golden.errors import InputError
from art1.golden.parameters import MAX_CATEGORIES, Rule

if TYPE_CHECKING:
    from art1.rtl.parameters import CoreParameters

__all__ = ["CoreSize", "round_capacity"]

_LEAST_CAPACITY = 16


@dataclass(frozen=True)
class CoreSize:
    """What the user asked for. None leaves a size open."""

    preset: str | None = None
    inputs: int | None = None
    categories: int | None = None
    lanes: int | None = None
    word: int | None = None

    def parameters(self, rule: Rule, *, inputs: int, categories: int) -> "CoreParameters":
        """Each size as asked for, or else from the preset, or else as given here."""
        # These bring Amaranth in, which a run of the golden model does without.
        from art1.boards.presets import PRESETS
        from art1.rtl.parameters import CoreParameters

        if self.preset is None:
            return self.override(CoreParameters(inputs, categories, rule.L))
        if self.preset not in PRESETS:
            raise InputError(
                f"there is no preset {self.preset!r}: choose from {', '.join(PRESETS)}"
            )
        return self.override(replace(PRESETS[self.preset].parameters, L=rule.L))

    def override(self, base: "CoreParameters") -> "CoreParameters":
        sizes = {name: getattr(self, name) for name in ("inputs", "categories", "lanes", "word")}
        return replace(base, **{name: size for name, size in sizes.items() if size is not None})


def round_capacity(categories: int) -> int:
    """The next power of four, so that similar runs share one build."""
    capacity = _LEAST_CAPACITY
    while capacity < categories:
        capacity *= 4
    return min(capacity, MAX_CATEGORIES)
