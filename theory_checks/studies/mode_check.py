"""Does the mode stand in for the posterior mean? Importance sampling that follows a curved ridge.

With many observations the posterior is a thin ridge, which a Gaussian proposal misses. Write its
density as exp(−½|F(x)|²), and let Q be an orthonormal basis for the columns of F′ at the mode.
Randomise-then-optimise (Bardsley, Solonen, Haario and Laine) solves QᵀF(x) = ξ for standard normal
ξ. The draw has the weight exp(½|ξ|² − ½|F(x)|²)/|det QᵀF′(x)|.
"""

import numpy as np

from solvers.arrays import Array
from solvers.posterior.importance import Weighted
from solvers.posterior.laplace import Laplace
from solvers.posterior.target import Target

STEPS = 60
SOLVED = 1e-3  # in posterior deviations


def along_ridge(posterior: Target, at: Laplace, n: int, rng: np.random.Generator) -> Weighted:
    """`n` weighted draws, in antithetic pairs. One whose equation is not solved has no weight."""

    def misfit(x: Array) -> Array:
        prior = (x - posterior.prior_mean) / posterior.prior_std
        return np.hstack([prior, (posterior.forward(x) - posterior.data) / posterior.noise])

    def likelihood_slope(x: Array) -> Array:
        return posterior.jacobian(x) @ at.factor / posterior.noise[:, None]

    upper, lower = at.factor / posterior.prior_std[:, None], likelihood_slope(at.mode)
    q = np.vstack([upper, lower])
    xi = rng.standard_normal((n // 2, posterior.dim))
    xi = np.vstack([xi, -xi])
    x, unsolved = at.mode + xi @ at.factor.T, np.arange(len(xi))
    with np.errstate(all="ignore"):
        for _ in range(STEPS):  # the chord method: QᵀF′·factor is the identity at the mode
            gap = xi[unsolved] - misfit(x[unsolved]) @ q
            far = ~(np.abs(gap).max(axis=1) < SOLVED)
            unsolved = unsolved[far]
            if not len(unsolved):
                break
            x[unsolved] += gap[far] @ at.factor.T
        x[unsolved] = at.mode
        volume = np.linalg.slogdet(upper.T @ upper + lower.T @ likelihood_slope(x))[1]
    log_likelihood = posterior.log_likelihood(x)
    log_weights = log_likelihood + posterior.log_prior(x) + np.vecdot(xi, xi) / 2 - volume
    log_weights[unsolved] = -np.inf
    return Weighted(x, log_weights, log_likelihood)
