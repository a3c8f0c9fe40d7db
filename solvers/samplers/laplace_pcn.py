"""z′ = √(1 − β²)z + βξ,  x = mode + Fz,  accepted with probability min(1, w(z′)/w(z)).

N(mode, FFᵀ) is the Laplace approximation, and w is the posterior's density relative to it.
On a Gaussian posterior w is constant and β rises to 1. Where the posterior has the heavier tail,
long steps are refused and a chain would stick, so a random share of the steps are short.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.laplace import Laplace, laplace
from solvers.posterior.target import Target
from solvers.samplers.chain import Kernel, State, run

SHORT_SHARE, SHORT_LENGTH = 0.3, 0.4


def kernel(target: Target, about: Laplace) -> Kernel:
    inverse = np.linalg.inv(about.factor / target.prior_std[:, None]) / target.prior_std

    def weighed(x: Array, z: Array) -> State:
        return x, z, target.log_density(x) + 0.5 * np.vecdot(z, z)

    def state(x: Array) -> State:
        return weighed(x, (x - about.mode) @ inverse.T)

    def propose(old: State, step: float, rng: Generator) -> tuple[State, Array]:
        beta = np.where(rng.random((len(old[1]), 1)) < SHORT_SHARE, SHORT_LENGTH * step, step)
        z = np.sqrt(1 - beta**2) * old[1] + beta * rng.standard_normal(old[1].shape)
        new = weighed(about.mode + z @ about.factor.T, z)
        return new, new[2] - old[2]

    def start(chains: int, rng: Generator) -> Array:
        return about.mode + rng.standard_normal((chains, target.dim)) @ about.factor.T

    return Kernel(state, propose, acceptance=0.4, start=start)


def sample(
    target: Target, n_draws: int, rng: Generator, *, about: Laplace | None = None, **options: Any
) -> Array:
    """pCN about the Laplace approximation, for posteriors much narrower than the prior."""
    return run(kernel(target, about or laplace(target)), target, n_draws, rng, **options)
