"""Feeding a pool with trials, and with the items that they map, until each has a result."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from functools import partial

import cloudpickle

from theory_checks.evidence.results import ClaimResult
from theory_checks.runner.attempts import Reply, attempt, execute
from theory_checks.runner.jobs import Job
from theory_checks.runner.pools import Pool


@dataclass(eq=False)
class _Trial:
    job: Job
    answers: list[list[bytes]] = field(default_factory=list)
    awaited: int = 0
    seconds: float = 0.0
    over: bool = False


@dataclass(eq=False)
class _Task:
    trial: _Trial
    call: bytes
    item: int | None = None  # its place in the trial's last `map`; None for the trial itself
    suspect: bool = False  # it was running when a worker died, so now it runs alone


def outcomes(jobs: Iterable[Job], pool: Pool) -> Iterator[tuple[ClaimResult, bool]]:
    """Each job's result as it finishes, and whether it is an error that bad input caused."""
    queue = deque(_attempt(_Trial(job)) for job in jobs)
    running: dict[Future[Reply], _Task] = {}
    while queue or running:
        while queue and len(running) < pool.slots:
            if running and any(task.suspect for task in (queue[0], next(iter(running.values())))):
                break
            if not (task := queue.popleft()).trial.over:
                running[_submit(pool, task)] = task
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task, error = running.pop(future), future.exception()
            if isinstance(error, BrokenExecutor):
                pool.close()
                if not task.suspect:
                    for lost in (task, *running.values()):
                        lost.suspect = True
                        queue.appendleft(lost)
                    running.clear()
                    break
            died = Reply(error=f"the process that ran it died ({type(error).__name__})")
            reply = died if error else future.result()
            if not task.trial.over and (result := _advance(task, reply, queue)):
                task.trial.over = True
                yield result.model_copy(update={"seconds": task.trial.seconds}), reply.refused


def _submit(pool: Pool, task: _Task) -> Future[Reply]:
    try:
        return pool.submit(execute, task.trial.job.files, task.call)
    except BrokenExecutor as error:  # a worker died since the last reply
        future: Future[Reply] = Future()
        future.set_exception(error)
        return future


def _attempt(trial: _Trial) -> _Task:
    return _Task(trial, cloudpickle.dumps(partial(attempt, trial.job, trial.answers)))


def _advance(task: _Task, reply: Reply, queue: deque[_Task]) -> ClaimResult | None:
    """Trials that have begun go to the head of the queue, so results come steadily."""
    trial = task.trial
    trial.seconds += reply.seconds
    if reply.error is not None:
        return trial.job.result(error=reply.error)
    if reply.calls:
        trial.answers.append([b""] * len(reply.calls))
        trial.awaited = len(reply.calls)
        queue.extendleft(reversed([_Task(trial, call, i) for i, call in enumerate(reply.calls)]))
    elif task.item is None:
        result: ClaimResult = pickle.loads(reply.value)
        return result
    else:
        trial.answers[-1][task.item] = reply.value
        trial.awaited -= 1
        if not trial.awaited:
            queue.appendleft(_attempt(trial))
    return None
