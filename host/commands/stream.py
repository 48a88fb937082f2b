"""`art1 stream`: `predict`'s rows, each as soon as its line has come, and perhaps learning."""

import argparse
import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from art1.golden.errors import InputError
from art1.golden.operations import Status
from art1.host.cli.data_options import DATA_HELP, add_data_options, settings_from
from art1.host.cli.options import add_backend_options, add_core_options, model_from, target_from
from art1.host.data.batches import Event, read_batches
from art1.host.data.reader import Dataset
from art1.host.model import load_model, save_model
from art1.host.output.labels import prediction_rows
from art1.host.output.outcome import counted
from art1.host.system.safe_writes import check_outputs, reserved
from art1.host.training.backends import following, predicting
from art1.host.training.prediction import Learner, Prediction, predict
from art1.host.training.trainer import Runner

__all__ = ["add_arguments", "run"]

_SAVE_SECONDS = 10.0
_PIECE = 1024  # characters. Under `python -u`, a signal may cut a longer write to a pipe short.
_SIGNALS = [n for n in signal.Signals if n.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_PARTICULARS = re.compile(r"""line \d+|'.*'|".*"|\([\d,]+ in .*\)""")  # of a warning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, either_way = parser.add_argument, argparse.BooleanOptionalAction
    add("model", metavar="MODEL", type=Path, help="as written by `art1 fit --save`")
    add("data", metavar="DATA", nargs="?", default="-", help=f"{DATA_HELP} (default -)")
    add("--vigilance", metavar="RHO", help="in place of the model's")
    add = parser.add_argument_group("learning (where not given, as in the model)").add_argument
    add("--learn", action="store_true", help="learn each row after answering it")
    when = f"every {_SAVE_SECONDS:g} s, at the end, and on SIGINT or SIGTERM"
    add("--save", metavar="OUT", type=Path, help=f"write the model here {when}")
    add("--refine", action=either_way, help="whether a winning prototype learns")
    add("--replace", action=either_way, help="whether a full network forgets a stale category")
    add_data_options(parser)
    add_backend_options(parser, "golden")
    add_core_options(parser)


def run(arguments: argparse.Namespace) -> None:
    for option in "save", "refine", "replace":
        if getattr(arguments, option) and not arguments.learn:
            raise InputError(f"--{option} needs --learn")
    target = target_from(arguments, "golden")
    check_outputs({"--save": arguments.save}, {"DATA": Path(arguments.data)})
    with reserved(arguments.save):
        saved = load_model(arguments.model)
        model = model_from(arguments, saved, saved.encoding)
        events = read_batches(arguments.data, settings_from(arguments), model.encoding)
        with (following if arguments.learn else predicting)(target, model) as runner:
            runner.shows_progress = False
            _Stream(runner, arguments.save, learns=arguments.learn).follow(events)


class _Stream:
    """A signal takes effect between batches, so what is saved is just what was printed."""

    def __init__(self, runner: Runner, out: Path | None, *, learns: bool) -> None:
        self._runner, self._out, self._learns = runner, out, learns
        self._answer: Callable[[Dataset], Prediction] = (
            Learner(runner).answer if learns else partial(predict, runner)
        )
        self._statuses: Counter[Status] = Counter()
        self._warned: set[str] = set()
        self._bad_lines = 0
        self._is_saved, self._saved_at = False, time.monotonic()
        self._is_printing = self._is_stopping = False

    def follow(self, events: Iterable[Event]) -> None:
        with self._signals_deferred():
            try:
                for event in events:
                    self._take(event)
                    if self._is_stopping:
                        break
                    if time.monotonic() > self._saved_at + _SAVE_SECONDS:
                        self._save()
            except InputError, OSError:  # the input or the output failed, and not the network
                if self._statuses:
                    self._save()
                raise
            if self._bad_lines and not self._statuses and not self._is_stopping:
                raise InputError("no line could be read")
            self._save()
            self._summarise()

    def _take(self, event: Event) -> None:
        if isinstance(event, Dataset):
            self._print(self._answer(event))
        elif isinstance(event, InputError):
            self._bad_lines += 1
            print(f"art1: skipped: {event}", file=sys.stderr)
        elif event and (kind := _PARTICULARS.sub("", event)) not in self._warned:
            self._warned.add(kind)
            print(f"art1: warning: {event}", file=sys.stderr)

    def _print(self, prediction: Prediction) -> None:
        rows = "".join(prediction_rows(prediction, printed=True, header=not self._statuses))
        counts = np.bincount(prediction.statuses).tolist()
        self._statuses += {Status(code): count for code, count in enumerate(counts) if count}
        self._is_saved, self._is_printing = False, True
        try:
            if self._is_stopping:
                self._save()
            sys.stdout.writelines(rows[at : at + _PIECE] for at in range(0, len(rows), _PIECE))
            sys.stdout.flush()
        finally:
            self._is_printing = False

    def _save(self) -> None:
        if self._learns and not self._is_saved:
            model = self._runner.current()  # even with no file to write: this records a board's
            if self._out:
                save_model(model, self._out)
        self._is_saved, self._saved_at = True, time.monotonic()

    def _summarise(self) -> None:
        counts = [f"{count:,} {status.name}" for status, count in sorted(self._statuses.items())]
        counts += [f"{counted(self._bad_lines, 'bad line')} skipped"] * bool(self._bad_lines)
        rows = counted(self._statuses.total(), "row")
        print(", ".join([f"{rows} on {self._runner.description}", *counts]), file=sys.stderr)
        if self._out:
            print(f"Wrote {self._out}", file=sys.stderr)

    @contextmanager
    def _signals_deferred(self) -> Iterator[None]:
        """The first signal is raised again afterwards. A second one takes effect at once."""
        received: list[int] = []

        def restore() -> None:
            for number, handler in earlier.items():
                signal.signal(number, handler)

        def defer(number: int, frame: object) -> None:
            received.append(number)
            self._is_stopping = True
            restore()
            if self._is_printing:  # which may never end, if nothing reads the output
                self._save()

        numbers = [n for n in _SIGNALS if self._learns and signal.getsignal(n) != signal.SIG_IGN]
        earlier = {number: signal.getsignal(number) for number in numbers}
        for number in numbers:
            signal.signal(number, defer)
        try:
            yield
        finally:
            restore()
        for number in received[:1]:
            signal.raise_signal(number)
