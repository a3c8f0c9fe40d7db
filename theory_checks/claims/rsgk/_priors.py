"""The priors' formulas as the paper prints them: the references for `solvers.priors`."""

import numpy as np

from solvers.arrays import Array
from solvers.priors.robin import Family

MORE = {"samples": 100_000}
SQUARED: Family = "squared-exponential"


def variances(family: Family, smoothness: float, k: Array) -> Array:
    """w_k² of (8) and (9)."""
    return (1.0 + k**2) ** -smoothness if family == "matern" else np.exp(-smoothness * k**2)


def shrinkage(family: Family, smoothness: float, n: Array) -> Array:
    """κ_N of (20) and (21)."""
    return n ** (-1 / (4 * smoothness + 2)) if family == "matern" else 1 / np.log(n)


def target_rate(family: Family, smoothness: float, n: Array) -> Array:
    """δ_N of Theorem 3.1."""
    return n ** (-smoothness / (2 * smoothness + 1)) if family == "matern" else np.log(n) / n**0.5
