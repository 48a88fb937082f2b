"""Running the `art1` command in the test's own process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from art1.host.cli.main import main


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str


def run(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([str(argument) for argument in arguments])
    return Finished(status, out.getvalue(), err.getvalue())


def output(*arguments):
    finished = run(*arguments)
    assert finished.status == 0, finished.err
    return finished.out


def result(*arguments):
    return json.loads(output(*arguments, "--json"))


def refusal(*arguments):
    """The one line with which bad input is refused."""
    finished = run(*arguments)
    assert (finished.status, finished.out) == (2, "")
    [line] = finished.err.splitlines()
    return line
