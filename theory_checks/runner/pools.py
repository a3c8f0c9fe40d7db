"""Where work runs: in this process, in a local pool, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from importlib.util import find_spec
from threading import Thread
from typing import Any

from loky import cpu_count

from solvers.errors import InputError, MissingDependencyError

RANK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
CONNECT_SECONDS = 10


class Pool:
    """This process alone. `slots` is how many tasks to hand a pool at once."""

    slots = 1

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*arguments))
        return future

    def close(self) -> None:
        """Drop all work in progress. The next task starts afresh."""


class LocalPool(Pool):
    def __init__(self, workers: int) -> None:
        self.slots = workers
        self.executor: Executor | None = None

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self.executor is None:
            self.others = set(multiprocessing.active_children())
            spawn = multiprocessing.get_context("spawn")
            self.executor = ProcessPoolExecutor(self.slots, spawn, _serve_parent)
        return self.executor.submit(function, *arguments)

    def close(self) -> None:
        if self.executor is not None:
            for worker in set(multiprocessing.active_children()) - self.others:
                worker.kill()
            self.executor.shutdown(cancel_futures=True)
            self.executor = None


class DaskPool(Pool):
    slots = sys.maxsize  # the scheduler queues tasks, and reruns those of a worker that dies

    def __init__(self, address: str) -> None:
        if find_spec("distributed") is None:
            raise MissingDependencyError("a scheduler needs Dask: pip install distributed")
        from distributed import Client

        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        self.executor: Executor = self.client.get_executor(pure=False)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self.executor.submit(function, *arguments)

    def close(self) -> None:
        self.client.close()


def open_pool(workers: int | None, scheduler: str | None) -> Pool:
    for name in RANK_COUNTS:
        if os.environ.get(name, "1") != "1":
            raise InputError(
                f"launched as {os.environ[name]} MPI ranks, but every solve is serial: the ranks "
                "would split each mesh and write one report. Start one process, with --workers "
                "or --scheduler"
            )
    if scheduler is not None:
        return DaskPool(scheduler)
    workers = workers or cpu_count()
    return Pool() if workers == 1 else LocalPool(workers)


def _serve_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does."""

    def follow() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()
