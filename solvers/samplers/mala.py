"""z′ = ρz + (1 − ρ)g(z) + βξ,  ρ = √(1 − β²),  ξ ~ N(0, I),  g = ∇ log L.

Here z = (x − m)/σ whitens the prior. This is the Crank-Nicolson step of the Langevin equation,
so the prior cancels from the ratio, which stays finite as the dimension grows. Where the
likelihood is steep the drift would overshoot and the chain stick, so g is shortened until the
drift is at most dim^⅓ steps long. The ratio is exact for any g.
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

    def tamed(g: Array, step: float, rho: float) -> Array:
        longest = target.dim ** (1 / 3) * (1 + rho) / step
        return g / np.maximum(1, np.sqrt(np.vecdot(g, g)) / longest)[:, None]

    def log_flow(source: State, g: Array, z: Array, rho: float) -> Array:
        """log π(source)q(source → z), less the part that is symmetric in the two points."""
        return source[1] + np.vecdot(g, z - rho * source[2] - (1 - rho) / 2 * g) / (1 + rho)

    def propose(old: State, step: float, rng: Generator) -> tuple[State, Array]:
        rho = math.sqrt(1 - step**2)
        g = tamed(old[3], step, rho)
        z = rho * old[2] + (1 - rho) * g + step * rng.standard_normal(old[0].shape)
        new = state(mean + std * z)
        back = log_flow(new, tamed(new[3], step, rho), old[2], rho)
        return new, back - log_flow(old, g, z, rho)

    return Kernel(state, propose, acceptance=0.574)


def sample(target: Target, n_draws: int, rng: Generator, **options: Any) -> Array:
    """Function-space MALA: pCN with a drift along the likelihood's gradient."""
    return run(kernel(target), target, n_draws, rng, **options)
