"""Where parallel jobs run: in local processes, or on a Dask cluster."""

import argparse
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import cast

from art1.golden.errors import InputError, ToolError
from art1.host.cli.option_types import whole_number
from art1.host.system.signals import terminate_descendants

__all__ = ["add_executor_options", "open_executor"]

_MOST_JOBS = 1024
_CONNECT_SECONDS = 10


def add_executor_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_argument_group("where jobs run").add_mutually_exclusive_group()
    where.add_argument(
        "--jobs",
        type=whole_number(1, _MOST_JOBS),
        metavar="N",
        help="local processes (default: one for each CPU)",
    )
    where.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="a Dask scheduler, whose workers have art1 and its tools installed",
    )


@contextmanager
def open_executor(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Leaving it early, as an error or an interrupt does, abandons the jobs that are left."""
    with _cluster(scheduler) if scheduler else _processes(jobs) as executor:
        yield executor


@contextmanager
def _processes(jobs: int | None) -> Iterator[Executor]:
    # A fork would copy the locks that a progress display's thread holds.
    context = multiprocessing.get_context("spawn")
    scratch = tempfile.TemporaryDirectory(prefix="art1-", ignore_cleanup_errors=True)
    executor = ProcessPoolExecutor(jobs, context, partial(_start_worker, scratch.name))
    others = set(multiprocessing.active_children())
    try:
        yield executor
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            terminate_descendants(cast(int, worker.pid))
            worker.terminate()
        if isinstance(error, BrokenExecutor):
            raise ToolError("a worker process died: try fewer --jobs") from error
        raise
    finally:
        executor.shutdown(cancel_futures=True)
        scratch.cleanup()


def _start_worker(scratch: str) -> None:
    """A worker ends at once on a signal, so its parent owns its temporary files."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tempfile.tempdir = os.environ["TMPDIR"] = scratch


@contextmanager
def _cluster(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: pip install '.[cluster]' in art1's clone"
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {scheduler}: {error}") from error
    except OSError as error:
        raise ToolError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        try:
            yield client.get_executor(pure=False)  # a job's files may have changed since last time
        except KilledWorker as error:
            raise ToolError(f"a job kept killing the workers of {scheduler}") from error
