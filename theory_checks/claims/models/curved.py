"""A curved posterior in the plane, from which exact draws are cheap."""

import numpy as np
from numpy.random import Generator

from theory_solvers.arrays import Array
from theory_solvers.problems.custom import make_target
from theory_solvers.target.model import Linearisation, Model, from_jacobians
from theory_solvers.target.target import Target

MEAN, STD, NOISE, DATUM = np.array([0.4, -0.3]), np.array([0.7, 1.6]), 0.8, 1.5
CHAINS = 20_000


class Curved(Model):
    """G(x) = x₁ + e^x₀. Given x₀, the posterior of x₁ is Gaussian."""

    chunk = CHAINS

    def linearise(self, x: Array) -> Linearisation:
        growth = np.exp(x[:, :1])
        return from_jacobians(x[:, 1:] + growth, np.stack([growth, 1 + 0 * growth], axis=2))


def curved(datum: float = DATUM, noise: float = NOISE) -> Target:
    return make_target(Curved(), STD, noise, prior_mean=MEAN, data=[datum])


def exact_draws(n: int, rng: Generator) -> Array:
    """By rejection from the prior, of which a third is kept."""
    x = MEAN + STD * rng.standard_normal((6 * n, 2))
    misfit = (x[:, 1] + np.exp(x[:, 0]) - DATUM) / NOISE
    return x[rng.random(len(x)) < np.exp(-(misfit**2) / 2)][:n]
