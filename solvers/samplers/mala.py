"""z′ = ρz + (1 − ρ)g(z) + βξ,  ρ = √(1 − β²),  ξ ~ N(0, I),  g = ∇ log L.

Here z = (x − m)/σ whitens the prior. This is the Crank-Nicolson step of the Langevin equation,
so the prior cancels from the ratio, which stays finite as the dimension grows.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.target import Target
from solvers.samplers.chain import Kernel, State, run


def kernel(target: Target) -> Kernel:
    mean, std = target.prior_mean, target.prior_std

    def state(x: Array) -> State:
        log_likelihood, gradient = target.log_likelihood_and_grad(x)
        return x, log_likelihood, (x - mean) / std, std * gradient

    def log_flow(source: State, z: Array, rho: float) -> Array:
        """log π(source)q(source → z), less the part that is symmetric in the two points."""
        _, log_likelihood, here, g = source
        return log_likelihood + np.vecdot(g, z - rho * here - (1 - rho) / 2 * g) / (1 + rho)

    def propose(old: State, step: float, rng: Generator) -> tuple[State, Array]:
        rho = math.sqrt(1 - step**2)
        z = rho * old[2] + (1 - rho) * old[3] + step * rng.standard_normal(old[0].shape)
        new = state(mean + std * z)
        return new, log_flow(new, old[2], rho) - log_flow(old, z, rho)

    return Kernel(state, propose, acceptance=0.574)


def sample(target: Target, n_draws: int, rng: Generator, **options: Any) -> Array:
    """Function-space MALA: pCN with a drift along the likelihood's gradient."""
    return run(kernel(target), target, n_draws, rng, **options)
