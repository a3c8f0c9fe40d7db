"""The finished claims of an interrupted `paper` run, kept until a run completes them."""

from functools import cache
from pathlib import Path

from pydantic import ValidationError

from solvers.cache import PACKAGE, cache_folder, digest, source_digest
from solvers.files import replacing
from theory_checks.evidence.results import ClaimResult, environment
from theory_checks.runner.jobs import Job


def save(job: Job, result: ClaimResult) -> None:
    if result.error is None:
        with replacing(_path(job)) as scratch:
            scratch.write_text(result.model_dump_json(), encoding="utf-8")


def load(job: Job) -> ClaimResult | None:
    try:
        return ClaimResult.model_validate_json(_path(job).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def discard(job: Job) -> None:
    _path(job).unlink(missing_ok=True)


def _path(job: Job) -> Path:
    theirs = [
        path.read_bytes()
        for file in job.files.values()
        for path in sorted(file.parent.glob("*.py"))
    ]
    return cache_folder() / "checkpoints" / f"{digest(_code(), theirs, job.replay)}.json"


@cache
def _code() -> str:
    return digest(source_digest(PACKAGE, Path(__file__).parents[1]), environment())
