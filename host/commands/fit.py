"""`art1 fit`: learn on one back end."""

import argparse

from art1.host.cli.learning import add_learning_options, deliver, guarding_outputs, learn, prepare
from art1.host.cli.options import target_from

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_learning_options(parser, backend="golden", least_epochs=0)


def run(arguments: argparse.Namespace) -> None:
    target = target_from(arguments, "golden")
    with guarding_outputs(arguments):
        deliver(arguments, learn(arguments, target, *prepare(arguments, target)))
