"""`art1 explain`: the search, step by step, from the textbook core's own signals."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.operations import Present, count_changes
from art1.golden.state import State
from art1.host.cli.data_options import DATA_HELP, add_data_options, data_from
from art1.host.cli.options import add_rule_options, model_from
from art1.host.data.source import DIGITS, SAMPLE_PREFIX
from art1.host.model import Job, Model, load_model
from art1.host.output.summary import describe_rule, warn
from art1.host.system.safe_writes import check_outputs, write_atomically
from art1.host.teaching.lessons import LESSONS, is_bits, typed_bits, typed_prototypes
from art1.host.teaching.narration import Narrator
from art1.host.teaching.timing_diagram import timing_diagram
from art1.host.training.class_names import index_classes
from art1.host.training.trainer import Schedule
from art1.sim.teaching.probe import network_holding, watch

__all__ = ["add_arguments", "run"]

_MOST_SHOWN = 64  # unless --pattern asks for more: Amaranth's simulator is slow on large data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    typed = f"typed patterns such as 110 011 or 110:cat 011:dog; {'; '.join(LESSONS)}; a file of"
    add("sources", metavar="DATA", nargs="+", help=f"{typed} {DATA_HELP}")
    add(
        "--pattern",
        metavar="N[-M]",
        type=_span,
        help="only these, counted from 0, in the first epoch or the one that --epochs names",
    )
    start = parser.add_mutually_exclusive_group().add_argument
    start("--model", metavar="IN", type=Path, help="start from a saved model")
    start("--prototypes", metavar="BITS,...", help="start from these, such as 111,110")
    add("--classify", action="store_true", help="teach each row's --label; the rule stays as given")
    add("--svg", metavar="FILE", type=Path, help="write a timing diagram")
    add("--waves", metavar="FILE.vcd", type=Path, help="write a waveform, and FILE.gtkw beside it")
    add_rule_options(parser)
    add_data_options(parser)


def run(arguments: argparse.Namespace) -> None:
    _check_files(arguments)
    model, request = _read(arguments)
    if arguments.pattern:
        epoch = arguments.epochs or 1
        state = _learn_up_to(model, request, epoch, arguments.pattern)
        shown, left_out = [(epoch, index) for index in arguments.pattern], False
    else:
        state, planned = model.state, _plan(model, request, arguments.epochs)
        shown, left_out = planned[:_MOST_SHOWN], len(planned) > _MOST_SHOWN

    chosen = request.select(np.array([index for _, index in shown]))
    episodes = watch(
        state,
        chosen.patterns,
        model.rule,
        classes=chosen.classes,
        refine=model.refine,
        waves=arguments.waves,
    )
    print(f"The textbook core, with {describe_rule(model)}")
    narrator, strips = Narrator(model.rule, model.class_names), []
    for (epoch, index), episode in zip(shown, episodes, strict=True):
        title = f"Epoch {epoch}, pattern {index}"
        print("", *narrator.narrate(title, episode), sep="\n", flush=True)
        strips.append((f"{title}: {episode.status.name}", episode.samples))
        state = episode.after

    if len(state.prototypes) and not arguments.pattern:
        weights = narrator.weights_table(state, range(len(state.prototypes)))
        print("", "The weights now:", *weights, sep="\n")
    print("\nEvery score, winner, reset and weight equals the golden model's.")
    if left_out:
        print(f"Stopped after {_MOST_SHOWN} patterns: choose others with --pattern and --epochs.")
    if arguments.svg:
        write_atomically(arguments.svg, timing_diagram(strips))
        print(f"Timing diagram: {arguments.svg}")
    if arguments.waves:
        print(f"Waveform: {arguments.waves}; view it with: gtkwave {_signal_list(arguments)}")


def _span(text: str) -> range:
    found = re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", text)
    if found and (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
        return span
    raise argparse.ArgumentTypeError(f"must be a number or a range such as 3-7, not {text!r}")


def _signal_list(arguments: argparse.Namespace) -> Path | None:
    return arguments.waves and arguments.waves.with_suffix(".gtkw")


def _check_files(arguments: argparse.Namespace) -> None:
    if arguments.waves and arguments.waves.suffix != ".vcd":
        raise InputError(f"--waves {arguments.waves}: its name must end in .vcd")
    check_outputs(
        {"--svg": arguments.svg, "--waves": arguments.waves, "the list": _signal_list(arguments)},
        {"DATA": Path(arguments.sources[0]), "--model": arguments.model},
    )


def _read(arguments: argparse.Namespace) -> tuple[Model, Present]:
    """The model to start from, with the options applied, and one epoch of the data."""
    [first, *others] = typed = arguments.sources
    model = load_model(arguments.model) if arguments.model else None
    lesson = None if others else LESSONS.get(first)
    if lesson:
        typed = lesson.patterns
    elif first.startswith(SAMPLE_PREFIX) and first != DIGITS:
        raise InputError(f"there is no {first}: the samples are {', '.join([*LESSONS, DIGITS])}")

    arguments.data, content = first, None
    rows, _, labels = zip(*(text.partition(":") for text in typed), strict=True)
    if others or is_bits(typed[0]) or (is_bits(rows[0]) and not Path(first).exists()):
        typed_bits("pattern", rows, len(rows[0]))
        arguments.data, content = "the command line", "\n".join([*rows, ""]).encode()
    dataset = data_from(arguments, model, extend=True, content=content)
    warn(dataset)
    prototypes = arguments.prototypes
    if lesson and not model:
        model = Model.untrained(lesson.rule, True, dataset.encoding)
        prototypes = lesson.prototypes if prototypes is None else prototypes
    model = model_from(arguments, model, dataset.encoding)
    if prototypes is not None:
        model = replace(model, state=State(typed_prototypes(prototypes, dataset.encoding.width)))
    classes = None
    if content is None or not any(labels):
        labels = dataset.classes if arguments.classify or model.job is Job.CLASSIFY else None
    if labels:
        model, classes = index_classes(model, labels)
    elif arguments.classify:
        raise InputError("--classify needs --label COL, or typed patterns such as 110:a")
    return model, Present(dataset.patterns, True, model.refine, classes)


def _plan(model: Model, request: Present, epochs: int | None) -> list[tuple[int, int]]:
    """The epoch and index of each pattern of the run, up to one more than can be shown."""
    network, planned = network_holding(model.state, model.rule), []
    for epoch in Schedule(epochs).epoch_numbers(model.rule):
        planned += [(epoch, index) for index in range(min(len(request.patterns), _MOST_SHOWN + 1))]
        if len(planned) > _MOST_SHOWN or not (_changes(network, request) or epochs):
            break
    return planned


def _learn_up_to(model: Model, request: Present, epoch: int, span: range) -> State:
    """The network as the first pattern of `span` finds it, from the golden model."""
    if span.stop > (count := len(request.patterns)):
        raise InputError(f"--pattern: the data's patterns go from 0 to {count - 1}")
    network = network_holding(model.state, model.rule)
    for _ in range(epoch - 1):
        if not _changes(network, request):
            break
    network.execute([request.select(slice(span.start))])
    return network.read_state()


def _changes(network: Network, request: Present) -> int:
    results = network.present(request.patterns, refine=request.refine, classes=request.classes)
    return count_changes(results)
