"""What the textbook core did with a pattern, as plain tables."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from art1.golden.bits import Bits, to_strings
from art1.golden.operations import Status
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.search import bottom_up_weights
from art1.rtl.textbook import Phase
from art1.sim.teaching.probe import Episode, Sample, Score

__all__ = ["narrate", "table", "weights_table"]

_OUTCOMES = {
    Status.NEW: "category {} is committed",
    Status.LEARNED: "category {} loses the bits that x lacks",
    Status.MATCHED: "category {} stays as it is",
    Status.FULL: "every category was reset and the limit allows no more, so raise --categories",
    Status.EMPTY: "x has no ones, so nothing changes",
}


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Indented columns that never wrap, so that the bits of one row stay above the next's."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def narrate(title: str, episode: Episode, rule: Rule) -> Iterator[str]:
    [x] = to_strings(episode.pattern[None])
    yield f"{title}: x = {x}, |x| = {x.count('1')}"
    if episode.matches:
        yield from ["", *_scores_table(episode, rule)]
    yield from ["", *_phases_table(episode, rule), ""]
    yield f"  {episode.status.name}: {_OUTCOMES[episode.status].format(episode.category)}"
    if episode.category >= 0:
        yield from weights_table(episode.after, rule, [episode.category])


def weights_table(prototypes: Bits, rule: Rule, categories: Sequence[int]) -> list[str]:
    chosen = prototypes[list(categories)]
    bottom_up = (f"{max(row)} on each one" for row in bottom_up_weights(chosen, rule.L))
    rows = zip(categories, to_strings(chosen), bottom_up, strict=True)
    return table([("category", "top-down", "bottom-up"), *rows])


def _scores_table(episode: Episode, rule: Rule) -> list[str]:
    """The first match's scores. Later ones are the same, without the inhibited categories."""
    prototypes = to_strings(episode.before)

    def row(score: Score) -> tuple[object, ...]:
        if score.category < len(prototypes):
            return score.category, prototypes[score.category], score.overlap, _number(score.value)
        value = "lowest" if rule.uncommitted is Uncommitted.LAST else _number(score.value)
        return f"{score.category} (new)", "1" * len(episode.pattern), episode.pattern.sum(), value

    return table([("category", "prototype", "overlap", "score"), *map(row, episode.matches[0])])


def _phases_table(episode: Episode, rule: Rule) -> list[str]:
    rows: list[tuple[object, ...]] = [("clock", "phase", "G2", "G1", "c", "reset", "")]
    for step in episode.steps:
        if event := _event(step, rule):
            signals = step.G2, step.G1, step.c, step.reset
            rows.append((step.clock, step.phase.name.lower(), *signals, event))
    return table(rows)


def _event(step: Sample, rule: Rule) -> str | None:
    match step.phase:
        case Phase.ACCEPT if step.G2 == "0":
            return "the gains stay low"
        case Phase.MATCH:
            return f"category {step.y.index('1')} wins" if "1" in step.y else "no category is left"
        case Phase.COMPARE:
            sign, verdict = ("<", "reset") if step.reset == "1" else (">=", "resonance")
            match = f"{step.c.count('1')}/{step.x.count('1')}"
            return f"match {match} {sign} vigilance {rule.vigilance}: {verdict}"
        case Phase.SEARCH:
            inhibited = (str(j) for j, bit in enumerate(step.inhibit) if bit == "1")
            return f"inhibited: {', '.join(inhibited)}"
        case Phase.LEARN:
            return f"x & prototype = c, with |c| = {step.c.count('1')}"
        case _:
            return None


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{value} = {float(value):.3f}"
