"""‖E p − E^N p‖ in H¹ against the prior's highest frequency N (DS Theorem 14).

E^N p is the posterior mean of the pressure as a sampler computes it. The theorem promises every
rate below s − d/2. Monte Carlo noise would put a floor under the norm, so its square is taken as
the mean product of the errors of two different calls, in which the noise cancels.
"""

from functools import cache
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.random import Generator, default_rng
from scipy.special import softmax

from solvers.arrays import Array
from solvers.posterior.target import Target
from solvers.problems import problem
from theory_checks.evidence.fitting import jackknife_error
from theory_checks.evidence.results import Evidence
from theory_checks.validation.calling import Caller
from theory_checks.validation.convergence import Errors, convergence
from theory_checks.validation.probe import thinned
from theory_checks.validation.targets import STANDARD

if TYPE_CHECKING:
    from solvers.posterior.pde import PDEModel

PROBLEM = "darcy-1d"  # the rough prior makes the error large enough for a sampler to resolve
LEVELS, FINEST = np.array([1, 2, 4, 8]), 32
CALLS = 16
WANTED = 300  # effective draws in a call, for each unit of N
NOISE = 0.1
LABELS = "N + ½", "H¹ error of the mean pressure"


@cache
def truncated(modes: int) -> Target:
    return problem(PROBLEM, **STANDARD[PROBLEM] | {"modes": modes})


def truncation(callers: dict[str, Caller], rng: Generator, budget: int) -> list[Evidence]:
    *means, limit = _exact_means()

    def errors(caller: Caller) -> Errors:
        shares = budget / CALLS * LEVELS / LEVELS.sum()
        levels = [_means(caller, *level, rng) for level in zip(LEVELS, shares, strict=True)]
        y = np.column_stack([_debiased(_gradients(found - limit)) for found in levels])
        resolved = (jackknife_error(y[1:]) < NOISE * y[0]).all()
        return Errors(y, "" if resolved else f"Monte Carlo noise is over {NOISE:.0%} of an error")

    exact = np.linalg.norm(_gradients(np.array(means) - limit), axis=1)
    found = {name: errors(caller) for name, caller in callers.items()}
    theorem = 0.5 - STANDARD[PROBLEM]["s"]
    return convergence(LEVELS + 0.5, LABELS, Errors(np.tile(exact, (CALLS + 1, 1))), found, theorem)


def _means(caller: Caller, modes: int, solves: float, rng: Generator) -> Array:
    """The mean pressure from each call."""
    caller = caller.on(target := truncated(int(modes)))
    length, means = caller.length_for(WANTED * modes, solves, rng), []
    for _ in range(CALLS):
        draws = caller(length, rng).draws
        few, shares = thinned(draws.flat, draws.weights, 4 * WANTED * modes, rng)
        means.append(shares @ target.solution(few))
    return np.array(means)


@cache
def _exact_means() -> list[Array]:
    """By importance sampling from the prior, with the same Sobol points at every level."""
    from scipy.stats.qmc import Sobol

    targets = [truncated(modes) for modes in (*LEVELS.tolist(), FINEST)]
    cube = Sobol(targets[-1].dim, bits=32, rng=default_rng(0)).random(2**16) + 2.0**-33
    points = [target.prior_transform(cube[:, : target.dim]) for target in targets]
    return [
        softmax(t.log_likelihood(x)) @ t.solution(x) for t, x in zip(targets, points, strict=True)
    ]


def _gradients(pressures: Array) -> Array:
    """Rows whose Euclidean norms are ‖∇p‖."""
    system = cast("PDEModel", truncated(1).model).operator.system
    return np.sqrt(system.weights) * (system.operand @ pressures.T).T


def _debiased(errors: Array) -> Array:
    """The norm of the rows' expectation: from all rows, then with each left out."""
    products, n = errors @ errors.T, len(errors)
    np.fill_diagonal(products, 0)
    total = products.sum()
    squares = np.append(total / n, (total - 2 * products.sum(axis=1)) / (n - 2)) / (n - 1)
    return np.sqrt(np.maximum(squares, 0))
