"""What a worker does: run a trial, or one item of its `map`.

A trial that waited for its `map` would hold a worker that the mapped items need. So its `map`
ends the attempt, handing the items back; the trial is attempted again once they are answered.
"""

import pickle
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from time import perf_counter
from typing import Any

import cloudpickle
import scipy.linalg  # noqa: F401  # loaded now, so that its BLAS is limited too
from threadpoolctl import threadpool_limits

from solvers.cache import LIVE_ONLY
from solvers.errors import InputError
from theory_checks.evidence.results import ClaimResult
from theory_checks.runner.arguments import import_file
from theory_checks.runner.jobs import Job

_ALONE = Lock()  # neither Firedrake nor Hypothesis may run in two threads of a Dask worker


@dataclass(frozen=True)
class Reply:
    """One of: a pickled value, the pickled calls that a trial waits for, or an error."""

    seconds: float = 0.0
    value: bytes = b""
    calls: Sequence[bytes] = ()
    error: str | None = None
    refused: bool = False  # the error is bad input, not a fault


class _Waiting(BaseException):
    pass


def execute(files: Mapping[str, Path], call: bytes) -> Reply:
    with _ALONE, threadpool_limits(1):
        start, live = perf_counter(), LIVE_ONLY.set(True)
        reply: dict[str, Any]
        try:
            for name, path in files.items():
                import_file(path, name)
            reply = {"value": cloudpickle.dumps(pickle.loads(call)())}
        except _Waiting as waiting:
            reply = {"calls": waiting.args}
        except InputError as error:
            reply = {"error": str(error), "refused": True}
        except (Exception, SystemExit) as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # PETSc wraps it
                raise KeyboardInterrupt from None
            reply = {"error": _describe(error)}
        finally:
            LIVE_ONLY.reset(live)
        return Reply(perf_counter() - start, **reply)


def attempt(job: Job, answers: Sequence[Sequence[bytes]]) -> ClaimResult:
    """Run the trial, given the answers to its first calls of `map`."""
    known = iter(answers)

    def deferring_map(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        if not (items := list(items)):
            return []
        if (answer := next(known, None)) is None:
            raise _Waiting(*(cloudpickle.dumps(partial(function, item)) for item in items))
        return [pickle.loads(value) for value in answer]

    return job.result(
        evidence=job.claim.evidence(job.seed, deferring_map, job.solver, **job.settings)
    )


def _describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    trail = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__}: {error} (at {trail})"
