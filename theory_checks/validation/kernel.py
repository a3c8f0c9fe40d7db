"""Does a Markov kernel leave the posterior invariant?

Each chain starts at a draw from the posterior. Under an invariant kernel every later state is
one too, so there is no warm-up to judge, and chains of any length give unbiased averages.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from theory_checks.validation.calling.ahead import Calls
from theory_checks.validation.calling.caller import Call, Caller, SamplerError, blaming
from theory_checks.validation.options import BUDGET, Budget, Length, Seed, Tolerance, criteria
from theory_checks.validation.targets import Problems, resolve_all, simulated
from theory_checks.validation.verdicts.choosing import probe_for
from theory_checks.validation.verdicts.comparison import Criteria
from theory_checks.validation.verdicts.moments import Moments
from theory_checks.validation.verdicts.probe import Probe
from theory_checks.validation.verdicts.result import Validation
from theory_checks.validation.verdicts.scores import Scores
from theory_checks.validation.verdicts.sequential import Series, examine
from theory_solvers.arrays import Array
from theory_solvers.errors import InputError, checked
from theory_solvers.target.target import Target

type Kernel = Callable[[Target, Array, Generator], Any]


@checked
def validate_kernel(
    kernel: Kernel,
    problem: Problems = None,
    *,
    seed: Seed = 0,
    tolerance: Tolerance = 0.0,
    budget: Budget = BUDGET,
    n_draws: Length | None = None,
    simulate: bool = False,
    reference: Any = None,
) -> Validation:
    """Judge `kernel(target, x, rng)`, which takes a state (dim,) and returns the next.

    Chains start at the reference's draws. Without a reference, or with `simulate`, each chain
    has data of its own, simulated from a prior draw: that draw is then exactly a draw from the
    chain's posterior, and the score identities are tested. Other options are as in `validate`.
    """
    if not callable(kernel):
        raise InputError(f"a kernel is a function (target, x, rng), not a {type(kernel).__name__}")
    targets, trials = resolve_all(problem), []
    if reference is not None and (simulate or len(targets) > 1):
        raise InputError("a reference belongs to one problem with its own data")
    held_to = criteria(tolerance, len(targets))
    for index, target in enumerate(targets):
        probe = None if simulate else probe_for(target, held_to.tolerance, reference)
        series = _series(kernel, target, probe, held_to, default_rng([seed, index]), budget)
        trials.append(examine(series, n_draws))
    return Validation(trials, seed)


def _series(
    kernel: Kernel,
    target: Target,
    probe: Probe | None,
    held_to: Criteria,
    rng: Generator,
    budget: int,
) -> Series:
    def from_simulation(n: int, rng: Generator) -> tuple[Call, Target]:
        fresh, start = simulated(target, rng)
        return Caller(partial(_chain, kernel, start), fresh)(n, rng), fresh

    if not isinstance(probe, Moments):
        scores = Scores(target)
        scores.method += ", on simulated data"
        return Series(target, Calls(from_simulation, rng), scores, held_to, budget)

    def from_reference(n: int, rng: Generator) -> tuple[Call, None]:
        latest = series.probe if isinstance(series.probe, Moments) else probe
        start = rng.choice(latest.reference.draws)
        return Caller(partial(_chain, kernel, start), target)(n, rng), None

    series = Series(target, Calls(from_reference, rng), probe, held_to, budget)
    return series


def _chain(kernel: Kernel, x: Array, target: Target, n: int, rng: Generator) -> Array:
    states = np.empty((1, n, target.dim))
    with blaming("the kernel"):
        for index in range(n):
            given = x.copy()
            new = np.asarray(kernel(target, given, rng), dtype=float)
            if given.tobytes() != x.tobytes():
                raise SamplerError("the kernel changed its input x in place; copy it")
            if new.shape != x.shape:
                raise SamplerError(f"the kernel returned shape {new.shape}; expected {x.shape}")
            if not np.isfinite(new).all():
                raise SamplerError(f"the kernel returned NaN or infinity at step {index + 1}")
            states[0, index] = new
            x = states[0, index]
    return states
