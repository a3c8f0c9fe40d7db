"""From claims and options to jobs: everything that a trial depends on, checked beforehand."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from solvers.errors import InputError, options_of, unknown
from solvers.problems.black_box import ExternalSolver
from theory_checks.evidence.claim import Claim
from theory_checks.evidence.results import ClaimResult
from theory_checks.runner.arguments import load_function, parse_settings
from theory_checks.runner.options import Options


@dataclass(frozen=True)
class Job:
    claim: Claim
    seed: int
    settings: dict[str, Any]
    solver: ExternalSolver | None
    replay: str
    files: dict[str, Path]  # users' modules by name, which a worker must load first

    def result(self, **outcome: Any) -> ClaimResult:
        claim, settings = self.claim, dict(self.settings)
        if self.solver is not None:
            settings |= {"solver": self.solver.name, "order": self.solver.order}
        return ClaimResult(
            **{
                name: getattr(claim, name)
                for name in ("id", "title", "source", "statement", "tested")
            },
            settings=to_jsonable_python(settings, fallback=repr),
            outside=claim.outside(self.settings),
            replay=self.replay,
            **outcome,
        )


def plan(claims: Sequence[Claim], options: Options) -> tuple[list[Job], dict[str, str]]:
    """The jobs, and for each claim that a user's solver cannot answer, why it is left out."""
    solver, left_out = None, {}
    if options.solver is not None:
        equation = options.equation or "darcy"
        order = 2.0 if options.order is None else options.order
        solver = ExternalSolver(load_function(options.solver), equation, order, options.solver)
        why = f"needs more than a {equation} solver"
        left_out = {claim.id: why for claim in claims if claim.equation != equation}
        if len(left_out) == len(claims):
            raise InputError(
                f"none of the chosen claims is one that a {equation} solver can answer"
            )
    claims = [claim for claim in claims if claim.id not in left_out]
    changes = parse_settings(options.set)
    known = {name for claim in claims for name in options_of(claim.trial)}
    for name in changes.keys() - known:
        raise unknown("setting", name, known)
    return [_job(claim, options, changes, solver) for claim in claims], left_out


def _job(
    claim: Claim, options: Options, changes: dict[str, Any], solver: ExternalSolver | None
) -> Job:
    settings = claim.settings(options.profile, changes, external=solver is not None)
    files = _users_file(claim.trial)
    words = ["theory-checks", "run", *map(os.path.relpath, files.values()), claim.id]
    words += ["--seed", str(options.seed), *["--profile", "paper"] * (options.profile == "paper")]
    for pair in options.set or ():
        words += ["--set", pair] * (parse_settings([pair]).keys() <= settings.keys())
    if solver is not None:
        files |= _users_file(solver.function)
        words += ["--solver", solver.name, "--equation", solver.equation]
        words += ["--order", f"{solver.order:g}"]
    return Job(claim, options.seed, settings, solver, shlex.join(words), files)


def _users_file(function: object) -> dict[str, Path]:
    name = getattr(function, "__module__", "__main__")
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or name == "__main__" or name.startswith("theory_checks."):
        return {}
    return {name: Path(file).resolve()}
