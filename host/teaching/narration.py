"""What the textbook core did with a pattern, as plain tables."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil

import numpy as np

from art1.golden.bits import to_strings
from art1.golden.operations import NO_CLASS, Status
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.search import bottom_up_weights
from art1.golden.state import State
from art1.host.data.cells import printable
from art1.host.output.text_table import table_lines
from art1.rtl.textbook import Phase
from art1.sim.teaching.probe import Episode, Sample, Score

__all__ = ["Narrator"]

_OUTCOMES = {
    Status.NEW: "category {} is committed",
    Status.LEARNED: "category {} loses the bits that x lacks",
    Status.MATCHED: "category {} stays as it is",
    Status.FULL: "every category was reset and the limit allows no more, so raise --categories",
    Status.EMPTY: "x has no ones, so nothing changes",
    Status.REPLACED: "category {} is forgotten, and becomes x",
    Status.CONFLICT: "the bar is above |x|, so no category can resonate and nothing changes",
}


class Narrator:
    """For a run under `rule`. Classes are shown if there are `class_names`."""

    def __init__(self, rule: Rule, class_names: Sequence[str] = ()) -> None:
        self._rule, self._classified = rule, bool(class_names)
        self._names = {NO_CLASS: "none"} | dict(enumerate(map(printable, class_names)))

    def narrate(self, title: str, episode: Episode) -> Iterator[str]:
        [x] = to_strings(episode.pattern[None])
        taught = "" if episode.taught == NO_CLASS else f", class {self._names[episode.taught]}"
        yield f"{title}: x = {x}, |x| = {x.count('1')}{taught}"
        if episode.matches:
            yield from ["", *self._scores_table(episode)]
        yield from ["", *self._phases_table(episode), ""]
        yield f"  {episode.status.name}: {_OUTCOMES[episode.status].format(episode.category)}"
        if episode.category >= 0:
            yield from self.weights_table(episode.after, [episode.category])

    def weights_table(self, state: State, categories: Sequence[int]) -> list[str]:
        chosen = state.prototypes[list(categories)]
        bottom_up = (f"{max(row)} on each one" for row in bottom_up_weights(chosen, self._rule.L))
        rows = zip(categories, to_strings(chosen), bottom_up, strict=True)
        return table_lines(
            ("category", "top-down", "bottom-up", *self._extra_headings),
            [(*row, *self._extras(state, row[0])) for row in rows],
        )

    @property
    def _extra_headings(self) -> list[str]:
        return ["class"] * self._classified + ["marked", "hand"] * self._rule.replace

    def _extras(self, state: State, j: int) -> list[str]:
        marks = ["yes" if state.marks[j] else "no", "here" * (j == state.hand)]
        return [self._names[state.classes[j]]] * self._classified + marks * self._rule.replace

    def _scores_table(self, episode: Episode) -> list[str]:
        """The first match's scores. Later ones are the same, without the inhibited categories."""
        prototypes, x = to_strings(episode.before.prototypes), episode.pattern

        def row(score: Score) -> tuple[object, ...]:
            j, value = score.category, _number(score.value)
            if j < len(prototypes):
                return j, prototypes[j], score.overlap, value, *self._extras(episode.before, j)
            value = "lowest" if self._rule.uncommitted is Uncommitted.LAST else value
            return f"{j} (new)", "1" * len(x), x.sum(), value

        headings = "category", "prototype", "overlap", "score", *self._extra_headings
        return table_lines(headings, map(row, episode.matches[0]))

    def _phases_table(self, episode: Episode) -> list[str]:
        rows, steps = [], episode.steps
        for previous, step in zip([steps[0], *steps], steps, strict=False):
            if event := self._event(episode, previous, step):
                signals = step.G2, step.G1, step.c, *[step.bar] * self._classified, step.reset
                rows.append((step.cycle, step.phase.name.lower(), *signals, event))
        headings = "cycle", "phase", "G2", "G1", "c", *["bar"] * self._classified, "reset", ""
        return table_lines(headings, rows)

    def _event(self, episode: Episode, previous: Sample, step: Sample) -> str | None:
        match step.phase:
            case Phase.ACCEPT if step.G2 == "0":
                return "the gains stay low"
            case Phase.MATCH if "1" in step.y:
                return f"category {step.y.index('1')} wins"
            case Phase.MATCH:
                return "no category is left"
            case Phase.COMPARE:
                return self._verdict(episode, previous.bar, step)
            case Phase.SEARCH:
                inhibited = (str(j) for j, bit in enumerate(step.inhibit) if bit == "1")
                return f"inhibited: {', '.join(inhibited)}"
            case Phase.LEARN:
                return f"x & prototype = c, with |c| = {step.c.count('1')}"
            case Phase.REPLACE:
                spared = np.flatnonzero(episode.before.marks & ~episode.after.marks)
                unmarks = f"unmarks {', '.join(map(str, spared))} and " if len(spared) else ""
                return f"the hand {unmarks}takes category {episode.category}"
            case _:
                return None

    def _verdict(self, episode: Episode, bar: int, step: Sample) -> str:
        """`bar` is where it stood as the comparison began."""
        overlap, size, vigilance = step.c.count("1"), step.x.count("1"), self._rule.vigilance
        against = f"vigilance {vigilance}" if bar == ceil(vigilance * size) else f"bar {bar}/{size}"
        match = f"match {overlap}/{size} {'<' if overlap < bar else '>='} {against}"
        if step.bar > bar:
            class_ = self._names[episode.before.classes[step.y.index("1")]]
            return f"{match}, but class {class_}: the bar rises to {step.bar}/{size}, reset"
        return f"{match}: {'reset' if step.reset == '1' else 'resonance'}"


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{value} = {float(value):.3f}"
