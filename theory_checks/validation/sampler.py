"""Does a sampler draw from the posterior?"""

from functools import partial
from typing import Any, Literal

from numpy.random import Generator, default_rng

from theory_checks.parallel.working import Workers, working
from theory_checks.validation.calling.ahead import Calls
from theory_checks.validation.calling.caller import Call, Caller, Sampler
from theory_checks.validation.options import BUDGET, Budget, Length, Seed, Tolerance, criteria
from theory_checks.validation.rates.studies import BESIDE, STUDIES, Studies
from theory_checks.validation.targets import Problems, resolve_all
from theory_checks.validation.verdicts.choosing import probe_for
from theory_checks.validation.verdicts.result import Validation
from theory_checks.validation.verdicts.sequential import Series, examine
from theory_solvers.errors import InputError, checked
from theory_solvers.target.target import Target

CALLS_A_PROCESS = 2  # that are made ahead


@checked
def validate(
    sampler: Sampler,
    problem: Problems = None,
    *,
    seed: Seed = 0,
    tolerance: Tolerance = 0.0,
    budget: Budget = BUDGET,
    n_draws: Length | None = None,
    axes: str | None = None,
    reference: Any = None,
    profile: Literal["quick", "paper"] = "quick",
    workers: Workers = None,
) -> Validation:
    """Judge `sampler(target, n_draws, rng)` on a problem, a list of them, or the standard set.

    It returns draws (draws, dim) or (chains, draws, dim) with the warm-up dropped, or a pair
    (draws, log_weights). It is called several times, and must take its randomness from `rng`.

    tolerance: the error allowed in means (in posterior deviations) and spreads (relative), as
        one number or a pair, for a method that is approximate on purpose.
    budget: the most solves to spend on judging each problem.
    n_draws: the length of every call; by default a pilot chooses it.
    axes: the order of the axes, if it is another: "draw,chain,dim" for emcee.
    reference: your own draws from the posterior of the one problem given, in any form that
        `validate_draws` reads; or what `tc.reference` returned.
    profile: "paper" adds the studies of `benchmark`, on the last of the problems given.
    workers: the processes that make the calls; the verdict is the same. By default they are made
        in this one, and only the studies of the paper profile use every core.
    """
    targets, trials = resolve_all(problem), []
    held_to = criteria(tolerance, len(targets))
    if reference is not None and len(targets) > 1:
        raise InputError("a reference belongs to one problem; name it")
    processes = workers or 1
    with working("validate", processes) as spread:
        for index, target in enumerate(targets):
            Caller(sampler, target, axes)  # refuses what is no sampler, before any work
            source, rng = partial(_call, sampler, target, axes), default_rng([seed, index])
            calls = Calls(source, rng, spread, CALLS_A_PROCESS * processes if processes > 1 else 1)
            probe = probe_for(target, held_to.tolerance, reference)
            trials.append(examine(Series(target, calls, probe, held_to, budget), n_draws))
    if profile == "paper":
        named, approximate = None if problem is None else target, any(criteria(tolerance).tolerance)
        longer = Studies(
            named, {"your sampler": sampler}, axes, BESIDE, seed, budget, approximate, workers
        )
        trials += map(longer.trial, STUDIES)
    return Validation(trials, seed, profile)


def _call(
    sampler: Sampler, target: Target, axes: str | None, length: int, rng: Generator
) -> tuple[Call, None]:
    return Caller(sampler, target, axes)(length, rng), None
