"""z′ = √(1 − β²)z + β√s ξ,  s = (ν + |z|²)/χ²(ν + dim),  x = centre + Fz.

The proposal leaves Student's t with ν degrees of freedom invariant, and is accepted by the
posterior's density relative to it. A Gaussian proposal sticks wherever the posterior has the
heavier tail; this one does not. The centre and F are learned before the chains start.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.laplace import laplace
from solvers.posterior.target import Target
from solvers.samplers.chain import Kernel, State, run


def kernel(target: Target, centre: Array, factor: Array) -> Kernel:
    inverse = np.linalg.inv(factor / target.prior_std[:, None]) / target.prior_std
    nu = max(2.0, target.dim / 2)  # heavy tails cost acceptance unless ν grows with dim

    def weighed(x: Array, z: Array) -> State:
        return x, z, target.log_density(x) + (nu + target.dim) / 2 * np.log(nu + np.vecdot(z, z))

    def state(x: Array) -> State:
        return weighed(x, (x - centre) @ inverse.T)

    def propose(old: State, step: float, rng: Generator) -> tuple[State, Array]:
        z = old[1]
        scale = np.sqrt((nu + np.vecdot(z, z)) / rng.chisquare(nu + target.dim, len(z)))
        z = math.sqrt(1 - step**2) * z + step * scale[:, None] * rng.standard_normal(z.shape)
        new = weighed(centre + z @ factor.T, z)
        return new, new[2] - old[2]

    def start(chains: int, rng: Generator) -> Array:
        return centre + rng.standard_normal((chains, target.dim)) @ factor.T

    return Kernel(state, propose, acceptance=0.4, start=start)


def fitted(target: Target, rng: Generator) -> tuple[Array, Array]:
    """The Laplace approximation, moved twice towards the moments of a short run about it."""
    peak = laplace(target)
    centre, factor = peak.mode, peak.factor
    trust = 1 / (1 + (target.dim / 20) ** 2)  # so few draws say little in many dimensions
    for _ in range(2):
        x = run(kernel(target, centre, factor), target, 40, rng, chains=32, warmup=20, step=1)
        z = np.linalg.solve(factor, (x.reshape(-1, target.dim) - centre).T)
        covariance = trust * np.atleast_2d(np.cov(z)) + (1 - trust) * np.eye(target.dim)
        centre = centre + trust * factor @ z.mean(axis=1)
        factor = factor @ np.linalg.cholesky(covariance)
    return centre, factor


def sample(target: Target, n_draws: int, rng: Generator, **options: Any) -> Array:
    """pCN about a fitted Student's t, for narrow posteriors that are skewed."""
    rng = np.random.default_rng(rng)
    return run(kernel(target, *fitted(target, rng)), target, n_draws, rng, **options)
