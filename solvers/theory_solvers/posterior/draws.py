"""Draws from a posterior, in chains or independent, with or without weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from theory_solvers.arrays import Array


@dataclass(frozen=True)
class Draws:
    """Independent draws are one chain. Log weights may omit a constant."""

    x: Array  # (chains, draws, dim)
    log_weights: Array | None = None  # (chains, draws)
    log_likelihood: Array | None = None  # flat, if it was computed on the way
    independent: bool = False  # their order means nothing, as in nested sampling
    notes: tuple[str, ...] = ()  # how they were read from a file, for the user to check

    @classmethod
    def weighted(cls, x: Array, log_weights: Array, log_likelihood: Array | None = None) -> Self:
        """Independent draws (n, dim). One at which the model broke down gets no weight."""
        return cls(
            x[None], np.where(np.isnan(log_weights), -np.inf, log_weights)[None], log_likelihood
        )

    @property
    def size(self) -> int:
        return self.x.shape[0] * self.x.shape[1]

    @cached_property
    def flat(self) -> Array:
        return self.x.reshape(self.size, -1)

    @cached_property
    def flat_log_weights(self) -> Array:
        return np.zeros(self.size) if self.log_weights is None else self.log_weights.ravel()

    @cached_property
    def weights(self) -> Array:
        """Flat, and summing to 1 over all chains."""
        return softmax(self.flat_log_weights)

    @property
    def mean(self) -> Array:
        return self.weights @ self.flat

    @property
    def std(self) -> Array:
        return np.sqrt(self.weights @ (self.flat - self.mean) ** 2)

    @property
    def covariance(self) -> Array:
        centred = self.flat - self.mean
        return (self.weights * centred.T) @ centred

    @property
    def ess(self) -> float:
        """Kish's effective size: the number of equal weights that are worth as much as these.

        It knows nothing of autocorrelation.
        """
        return float(1 / (self.weights @ self.weights))

    @property
    def labels(self) -> Array:
        """A whole number for each draw, which the repeats of a point share."""
        key = self.flat @ np.random.default_rng(0).standard_normal(self.x.shape[2])
        return np.unique(key, return_inverse=True)[1]

    @property
    def distinct(self) -> float:
        """Kish's size once repeats of a point are merged, as after resampling."""
        merged = np.bincount(self.labels, self.weights)
        return float(1 / (merged @ merged))

    @cached_property
    def frozen(self) -> bool:
        """Whether some coordinate of some chain never changes."""
        suspects = np.argwhere(self.x[:, 0] == self.x[:, -1])
        return any(np.ptp(self.x[chain, :, i]) == 0 for chain, i in suspects)


def resample(weights: Array, n: int, rng: Generator) -> Array:
    """Stratified resampling: n indices, one from each n-th of the total weight.

    Unlike one shared offset, an offset for each stratum cannot fall in step with the chains.
    """
    rungs = (np.arange(n) + rng.random(n)) / n
    return np.searchsorted(np.cumsum(weights)[:-1], rungs)


def thinned(x: Array, weights: Array, n: int, rng: Generator) -> tuple[Array, Array]:
    """At most `n` of the draws, with weights that leave their means unbiased."""
    if len(x) <= n:
        return x[weights > 0], weights[weights > 0]
    return x[resample(weights, n, rng)], np.full(n, 1 / n)
