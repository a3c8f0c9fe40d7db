"""Importance sampling from a heavy-tailed proposal, with scrambled Sobol points."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, ndtri, softmax

from solvers.arrays import Array
from solvers.posterior.target import Target


@dataclass(frozen=True)
class Weighted:
    draws: Array
    log_weights: Array  # up to a constant that depends on the proposal alone
    log_likelihood: Array

    @property
    def weights(self) -> Array:
        return softmax(self.log_weights)

    @property
    def ess(self) -> float:
        return float(1 / np.sum(self.weights**2))

    @property
    def mean(self) -> Array:
        return self.weights @ self.draws

    @property
    def covariance(self) -> Array:
        centred = self.draws - self.mean
        return (self.weights * centred.T) @ centred


def importance_sample(
    target: Target,
    centre: Array,
    factor: Array,
    n: int,
    rng: np.random.Generator,
    freedom: float | None = None,
) -> Weighted:
    """`n` draws (a power of 2) from Student's t with scale factor·factorᵀ, weighted to `target`.

    Calls are independent, so their spread measures the error. The default degrees of freedom
    grow with the dimension, which keeps the heavy tails cheap. A NaN density gets no weight.
    """
    from scipy.stats.qmc import Sobol

    freedom = freedom or 4.0 + target.dim
    cube = Sobol(target.dim + 1, bits=32, rng=rng).random(n) + 2.0**-33
    radius = np.sqrt(freedom / (2 * gammaincinv(freedom / 2, cube[:, 0])))
    z = ndtri(cube[:, 1:]) * radius[:, None]
    log_proposal = -(freedom + target.dim) / 2 * np.log1p(np.vecdot(z, z) / freedom)
    draws = centre + z @ factor.T
    log_likelihood = target.log_likelihood(draws)
    log_weights = log_likelihood + target.log_prior(draws) - log_proposal
    return Weighted(draws, np.where(np.isnan(log_weights), -np.inf, log_weights), log_likelihood)
