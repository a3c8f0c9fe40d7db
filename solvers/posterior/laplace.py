"""The Laplace approximation: a Gaussian at the posterior's mode, with Gauss-Newton covariance."""

from dataclasses import dataclass

import numpy as np

from solvers.arrays import Array
from solvers.posterior.target import Target


@dataclass(frozen=True)
class Laplace:
    """N(mode, factor·factorᵀ)."""

    mode: Array
    factor: Array
    converged: bool

    @property
    def covariance(self) -> Array:
        return self.factor @ self.factor.T

    @property
    def std(self) -> Array:
        return np.linalg.norm(self.factor, axis=1)


def laplace(target: Target, start: Array | None = None, max_steps: int = 200) -> Laplace:
    """Damped Gauss-Newton from `start` (the prior mean), to within 1e-3 posterior deviations."""
    x, scale = (target.prior_mean if start is None else start), target.prior_std
    density, converged = target.log_density(x), False
    for _ in range(max_steps):
        curvature, axes = np.linalg.eigh(scale[:, None] * target.gauss_newton(x) * scale)
        factor = scale[:, None] * axes / np.sqrt(1 + np.maximum(curvature, 0))
        whitened = target.grad_log_density(x) @ factor
        if converged := bool(whitened @ whitened < 1e-6):
            break
        for length in 0.5 ** np.arange(30):
            trial = x + length * (factor @ whitened)
            if (value := target.log_density(trial)) > density + 0.1 * length * whitened @ whitened:
                x, density = trial, value
                break
        else:  # rounding hides any further gain
            converged = bool(whitened @ whitened < 1e-2)
            break
    return Laplace(np.array(x), factor, converged)
