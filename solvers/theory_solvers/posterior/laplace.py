"""The Laplace approximation: a Gaussian at the posterior's mode, with Gauss-Newton covariance."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from theory_solvers.arrays import Array
from theory_solvers.target.target import Target

# Lengths of the Gauss-Newton step, in posterior deviations, at which the mode counts as found.
CONVERGED = 1e-3
CONVERGED_IF_ROUNDING_STOPS_IT = 0.1
ARMIJO = 0.1  # the share of the linear prediction that a step must gain
HALVINGS = 30


@dataclass(frozen=True)
class Laplace:
    """N(mode, factor·factorᵀ). `log_mass` is Laplace's estimate of the probability about the mode,
    up to a constant of the target."""

    mode: Array
    factor: Array
    converged: bool
    log_mass: float

    @property
    def covariance(self) -> Array:
        return self.factor @ self.factor.T

    @property
    def std(self) -> Array:
        return np.linalg.norm(self.factor, axis=1)

    def distance(self, x: Array) -> Array:
        """Of one point or a batch from the mode, in deviations."""
        return np.linalg.norm(np.linalg.solve(self.factor, (x - self.mode).T), axis=0)

    def sample(self, n: int, rng: Generator) -> Array:
        return self.mode + rng.standard_normal((n, len(self.mode))) @ self.factor.T


def laplace(target: Target, start: Array | None = None, max_steps: int = 200) -> Laplace:
    """Damped Gauss-Newton from `start`, by default the prior mean.

    Where the derivatives break down, as at a wall, it stops and has not converged.
    """
    x, scale = (target.prior_mean if start is None else start), target.prior_std
    converged, jacobian = False, np.zeros((1, target.dim))
    with np.errstate(all="ignore"):
        density = target.log_density(x)
        for _ in range(max_steps):
            slopes = target.residual_jacobian(x) * scale
            gradient = -target.residual(x) @ slopes - target.prior.whitened(x)
            if not np.isfinite(gradient @ gradient + np.vdot(slopes, slopes)):
                break
            jacobian = slopes
            step = newton_step(jacobian, gradient)
            if converged := bool((gain := step @ gradient) < CONVERGED**2):
                break
            for length in 0.5 ** np.arange(HALVINGS):
                trial = x + length * scale * step
                if (value := target.log_density(trial)) > density + ARMIJO * length * gain:
                    x, density = trial, value
                    break
            else:
                converged = bool(gain < CONVERGED_IF_ROUNDING_STOPS_IT**2)
                break
    curvature, axes = np.linalg.eigh(jacobian.T @ jacobian)
    precision = 1 + np.maximum(curvature, 0)
    factor = scale[:, None] * axes / np.sqrt(precision)
    return Laplace(np.array(x), factor, converged, float(density - np.log(precision).sum() / 2))


def newton_step(jacobian: Array, gradient: Array) -> Array:
    """(I + JᵀJ)⁻¹ times the gradient, for one or a batch. The cost is linear in J's longer side."""
    _, singular, axes = np.linalg.svd(jacobian, full_matrices=False)
    along = np.vecdot(axes, gradient[..., None, :])
    across = (
        gradient - np.vecdot(axes.mT, along[..., None, :]) if along.shape != gradient.shape else 0
    )
    return np.vecdot(axes.mT, (along / (1 + singular**2))[..., None, :]) + across
