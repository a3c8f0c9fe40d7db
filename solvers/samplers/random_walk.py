"""x′ = x + βξ,  ξ ~ N(0, C),  accepted with probability min(1, π(x′)/π(x)).

The prior enters the ratio, so β shrinks like dim^−½ and the autocorrelation time grows like dim.
"""

import math
from typing import Any

from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.target import Target
from solvers.samplers.chain import Kernel, State, run


def kernel(target: Target) -> Kernel:
    def state(x: Array) -> State:
        return x, target.log_density(x)

    def propose(old: State, step: float, rng: Generator) -> tuple[State, Array]:
        new = state(old[0] + step * target.prior_std * rng.standard_normal(old[0].shape))
        return new, new[1] - old[1]

    return Kernel(state, propose, acceptance=0.234, largest_step=math.inf)


def sample(target: Target, n_draws: int, rng: Generator, **options: Any) -> Array:
    """Random-walk Metropolis, with steps shaped like the prior."""
    return run(kernel(target), target, n_draws, rng, **options)
