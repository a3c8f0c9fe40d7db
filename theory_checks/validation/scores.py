"""Checks that need no reference. Integration by parts gives, for any posterior π,

    E[−∂ log π/∂z] = 0  and  E[−z ∂ log π/∂z] = 1

along each axis z of the Laplace approximation. For a Gaussian π these are the error of the mean
in deviations, and the ratio of variances. They cannot see a mode that was missed.
"""

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.laplace import laplace
from solvers.posterior.target import Target
from theory_checks.validation.probe import Probe, Statistic, bounded, thinned
from theory_checks.validation.published import PublishedMeans


class Scores(Probe):
    """`average` may be given the target with other data. Axis 0 is the best informed."""

    def __init__(self, target: Target, published: PublishedMeans | None = None) -> None:
        self.target, self.peak, axes = target, laplace(target), range(target.dim)
        self.method = "score identities"
        self.statistics = [Statistic("mean", f"the mean score along axis {i}", 0.0) for i in axes]
        self.statistics += [
            Statistic("spread", f"the spread by scores along axis {i}", 1.0, 0.5**0.5, i, 0.5)
            for i in axes
        ]
        self.truth_error, self.compared = np.zeros(2 * target.dim), np.arange(0)
        if published is not None:
            self.method += f" and {published.method}"
            self.compared = np.flatnonzero(published.trusted)
            for k, mean in zip(self.compared, published.mean[self.compared], strict=True):
                label = f"the mean of exp(x[{k}])"
                self.statistics.append(Statistic("published", label, mean, mean, target.dim - 1, 1))
            self.truth_error = np.append(self.truth_error, published.mean_error[self.compared])

    def average(
        self, target: Target, x: Array, weights: Array, solves: int, rng: Generator
    ) -> Array:
        peak = self.peak if target is self.target else laplace(target)
        factor, scale = peak.factor[:, ::-1], target.prior_std
        few, shares = thinned(x, weights, 2 * solves, rng)
        z = np.linalg.solve(factor / scale[:, None], ((few - peak.mode) / scale).T).T
        force = -target.grad_log_density(few) @ factor
        coefficients = weights @ bounded(np.exp(x[:, self.compared]))
        return np.concatenate([shares @ bounded(force), shares @ bounded(z * force), coefficients])

    def values(self, averages: Array) -> Array:
        values, spreads = np.array(averages), slice(self.target.dim, 2 * self.target.dim)
        values[..., spreads] = np.sign(values[..., spreads]) * np.abs(values[..., spreads]) ** 0.5
        return values
