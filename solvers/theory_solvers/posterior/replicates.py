"""A reference posterior: independent replicates of weighted draws, whose scatter is its error."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logsumexp

from theory_solvers.arrays import Array
from theory_solvers.errors import InputError
from theory_solvers.posterior.draws import Draws, resample
from theory_solvers.posterior.laplace import Laplace
from theory_solvers.posterior.mixture import Mixture
from theory_solvers.target.target import Target

REPLICATES = 16
RESAMPLED = 4096  # at most, from each replicate
LEAST_GIVEN, MOST_GIVEN = 16 * REPLICATES, 2**18  # draws; more than that are thinned
# A point is not covered if one draw there would have carried this share of the whole mass, and
# this many times the share of the heaviest draw that was made.
UNSEEN_SHARE, UNSEEN_FACTOR = 0.002, 20
# Without a proposal: if it is this many times as far out as any draw, yet denser than a tenth.
UNSEEN_DISTANCE, UNSEEN_DENSITY = 1.5, 0.1


class Average(NamedTuple):
    value: Array
    error: Array

    @classmethod
    def of(cls, replicates: list[Array] | Array) -> Self:
        error = np.std(replicates, axis=0, ddof=1) / np.sqrt(len(replicates))
        return cls(np.mean(replicates, axis=0), error)


@dataclass(frozen=True, eq=False)
class Reference:
    """A posterior's moments, their standard errors, and draws from it.

    `log_evidence` is ln of the prior mean of exp(log_likelihood). Draws alone give none: it is NaN.
    """

    method: str
    mean: Array
    covariance: Array
    mean_error: Array
    covariance_error: Array
    replicates: list[Draws] = field(repr=False)
    pool: list[Draws] = field(repr=False)  # random points, as quadrature nodes are not
    log_evidence: float = math.nan
    log_evidence_error: float = math.nan
    proposal: Mixture | None = field(default=None, repr=False)  # that of `pool`
    peaks: list[Laplace] = field(default_factory=list, repr=False)
    aim: float = math.nan  # the `error` that was asked for
    coarseness: float = 1.0  # samplers are judged at this multiple of the usual resolution
    rounding: float = 0.0  # an error that all its replicates share, in deviations

    @classmethod
    def of(cls, method: str, parts: list[Draws], **fields: Any) -> Self:
        mean = Average.of([part.mean for part in parts])
        total, squares = np.zeros((2, len(mean.value), len(mean.value)))
        for part in parts:  # one at a time, since each may be large
            shift = part.mean - mean.value
            second = part.covariance + np.outer(shift, shift)
            total, squares = total + second / len(parts), squares + second**2 / len(parts)
        error = np.sqrt(np.maximum(squares - total**2, 0) / (len(parts) - 1))
        fields.setdefault("pool", parts)
        return cls(method, mean.value, total, mean.error, error, parts, **fields)

    @classmethod
    def from_draws(cls, target: Target, draws: Draws, method: str) -> Self:
        """Consecutive draws make the replicates, so that errors allow for autocorrelation."""
        order = np.flatnonzero(draws.weights > 0)
        if draws.independent:
            order = np.random.default_rng(0).permutation(order)
        if min(len(order), draws.distinct) < LEAST_GIVEN:
            worth = f"{draws.distinct:.0f}"
            raise InputError(f"a reference needs {LEAST_GIVEN} effective draws, not {worth}")
        parts = []
        for block in np.array_split(order[:: math.ceil(len(order) / MOST_GIVEN)], REPLICATES):
            with np.errstate(all="ignore"):
                log_likelihood = target.log_likelihood(x := draws.flat[block])
            if not np.isfinite(log_likelihood).all():
                raise InputError("the likelihood is not finite at some of the reference's draws")
            parts.append(Draws.weighted(x, draws.flat_log_weights[block], log_likelihood))
        found = cls.of(method, parts)
        if (
            not np.linalg.matrix_rank(np.corrcoef(found.draws.T).reshape(target.dim, -1))
            == target.dim
        ):
            raise InputError("the reference's draws do not vary in every direction")
        return found

    @property
    def std(self) -> Array:
        return np.sqrt(np.diag(self.covariance))

    @property
    def error(self) -> float:
        """The largest standard error of a spread (relative), or of half a mean (in deviations)."""
        spreads = np.diag(self.covariance_error) / (2 * self.std)
        return float(np.max(np.maximum(self.mean_error / 2, spreads) / self.std))

    @property
    def exact(self) -> bool:
        return not self.mean_error.any()

    @cached_property
    def draws(self) -> Array:
        """Equally weighted draws in random order, resampled from the weighted ones."""
        rng = np.random.default_rng(0)
        counts = [round(min(part.ess, RESAMPLED)) for part in self.pool]
        pairs = zip(self.pool, counts, strict=True)
        picked = [part.flat[resample(part.weights, n, rng)] for part, n in pairs]
        return rng.permutation(np.concatenate(picked))

    def whitened(self, x: Array) -> Array:
        """In coordinates that have mean 0 and covariance I under the reference."""
        return (x - self.mean) / self.std @ self._whitening

    def uncovered(self, target: Target, x: Array) -> Array:
        """Those of the points x where the density shows mass that the reference lacks, worst
        first."""
        if self.exact:
            return x[:0]
        with np.errstate(all="ignore"):
            log_likelihood = target.log_likelihood(x)
            if self.proposal is None:
                excess = self._remoteness(target, x, log_likelihood)
            else:
                log_weights = log_likelihood - self.proposal.log_ratio(self.proposal.informed(x))
                excess = log_weights - self._heaviest_covered
        found = np.flatnonzero(excess > 0)
        return x[found[np.argsort(-excess[found])]]

    @cached_property
    def _heaviest_covered(self) -> float:
        logs = np.concatenate([part.flat_log_weights for part in self.pool])
        return max(logsumexp(logs) + np.log(UNSEEN_SHARE), logs.max() + np.log(UNSEEN_FACTOR))

    def _remoteness(self, target: Target, x: Array, log_likelihood: Array) -> Array:
        part = self.pool[0]
        densities = part.log_likelihood + target.log_prior(part.flat)
        low = np.quantile(densities, UNSEEN_DENSITY, weights=part.weights, method="inverted_cdf")
        excess = np.linalg.norm(self.whitened(x), axis=1) - UNSEEN_DISTANCE * self._farthest
        return np.where(log_likelihood + target.log_prior(x) > low, excess, 0)

    @cached_property
    def _farthest(self) -> float:
        return float(np.linalg.norm(self.whitened(self.draws), axis=1).max())

    @cached_property
    def _whitening(self) -> Array:
        variances, axes = np.linalg.eigh(self.covariance / self.std / self.std[:, None])
        return axes / np.sqrt(np.maximum(variances, 1e-15))
