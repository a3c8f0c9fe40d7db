"""Reference posteriors: one method, with its errors, confirmed by a second. No MCMC is used."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.errors import InputError
from solvers.posterior.importance import Weighted
from solvers.posterior.laplace import Laplace, laplace
from solvers.posterior.model import LinearModel
from solvers.posterior.target import Target
from theory_checks.validation import integration
from theory_checks.validation.integration import PILOT, REPLICATES, Proposal
from theory_checks.validation.published import PublishedMeans, is_benchmark, published_means
from theory_checks.validation.targets import resolve

WANTED_ERROR, WORST_ERROR = 0.003, 0.02  # of a spread, or half a mean, in posterior deviations
LEAST_EFFICIENCY = 0.01
MOST_DRAWS = 2**16  # in each replicate


class NoReferenceError(InputError):
    """No method gave a reference that can be trusted. The message says why."""


@dataclass(frozen=True)
class Reference:
    """A posterior's moments, their standard errors, and draws from it."""

    method: str
    mean: Array
    covariance: Array
    mean_error: Array
    covariance_error: Array
    replicates: list[Weighted] = field(repr=False)
    pool: list[Weighted] = field(repr=False)  # random points, as quadrature nodes are not

    @property
    def std(self) -> Array:
        return np.sqrt(np.diag(self.covariance))

    @cached_property
    def draws(self) -> Array:
        """Equally weighted draws in random order, resampled from the weighted ones."""
        rng, picked = np.random.default_rng(0), []
        for part in self.pool:
            n = round(min(part.ess, 4096))
            rungs = (np.arange(n) + rng.random()) / n
            picked.append(part.draws[np.searchsorted(np.cumsum(part.weights)[:-1], rungs)])
        return rng.permutation(np.concatenate(picked))


def reference(target: Target | str) -> Reference | PublishedMeans:
    """The posterior of a target or named problem; `NoReferenceError` if none can be trusted."""
    found = find_reference(resolve(target))
    if isinstance(found, str):
        raise NoReferenceError(f"there is no trustworthy reference: {found}")
    return found


def find_reference(target: Target) -> Reference | PublishedMeans | str:
    """The reference, or the reason why there is none."""
    return published_means() if is_benchmark(target) else _computed(target)


@lru_cache(maxsize=8)
def _computed(target: Target) -> Reference | str:
    rng = np.random.default_rng(0)
    if isinstance(target.model, LinearModel):
        return _closed_form(target, rng)
    peak = laplace(target)
    prior = Proposal(target.prior_mean, np.diag(target.prior_std))
    weak = prior.sample(target, PILOT, rng).ess > 50  # then the prior reaches every mode
    first = prior if weak else Proposal(peak.mode, peak.factor)
    proposal, efficiency = integration.adapted(target, first, rng)
    if not efficiency > LEAST_EFFICIENCY:
        return f"importance sampling keeps {efficiency:.2%} of its draws, under 1%"
    if not weak and _other_mode(target, peak, rng):
        return "the posterior has modes far apart"
    sampled = proposal.replicates(target, 4096, rng)
    if target.dim in integration.NODES:
        grids = [integration.quadrature(target, proposal, rng) for _ in range(REPLICATES)]
        if _worst_error(grids) < WANTED_ERROR:
            method = "quadrature, confirmed by importance sampling"
            return _confirmed(method, grids, sampled, sampled)
    if (excess := _worst_error(sampled) / WANTED_ERROR) > 1:
        n = min(4096 * 2 ** int(np.ceil(np.log2(excess**1.5))), MOST_DRAWS)
        sampled = proposal.replicates(target, n, rng)
    second = prior if weak else Proposal(proposal.centre, 1.2 * proposal.factor, 3.0)
    source = "the prior" if weak else "a wider proposal"
    method = f"importance sampling with scrambled Sobol points, confirmed from {source}"
    return _confirmed(method, sampled, second.replicates(target, 2048, rng), sampled)


def _closed_form(target: Target, rng: Generator) -> Reference | str:
    exact, n = integration.closed_form(target), 4096 if target.dim <= 64 else 1024
    draws = [integration.gaussian_draws(target, exact, n, rng) for _ in range(REPLICATES)]
    if disagreement := _disagreement(draws, exact.replicates(target, 1024, rng)):
        return disagreement
    covariance = exact.factor @ exact.factor.T
    errors = np.zeros(target.dim), np.zeros_like(covariance)
    method = "closed form, confirmed by importance sampling"
    return Reference(method, exact.centre, covariance, *errors, draws, draws)


def _confirmed(
    method: str, first: list[Weighted], second: list[Weighted], pool: list[Weighted]
) -> Reference | str:
    if not (error := _worst_error(first)) < WORST_ERROR:
        return f"its own error would be {error:.2g} posterior deviations"
    if disagreement := _disagreement(first, second):
        return disagreement
    mean, mean_error = _average([part.mean for part in first])
    covariance, covariance_error = _average([part.covariance for part in first])
    return Reference(method, mean, covariance, mean_error, covariance_error, first, pool)


def _other_mode(target: Target, peak: Laplace, rng: Generator) -> bool:
    """Whether descent from prior draws finds a distant mode that holds over 0.1% of the mass."""
    least = integration.log_mass(target, peak) - np.log(1000)
    starts = target.sample_prior(8, rng)
    for start in starts[np.isfinite(target.log_density(starts))]:
        other = laplace(target, start, max_steps=50)
        distance = np.linalg.norm(np.linalg.solve(peak.factor, other.mode - peak.mode))
        if other.converged and distance > 4 and integration.log_mass(target, other) > least:
            return True
    return False


def _average(replicates: list[Array]) -> tuple[Array, Array]:
    return np.mean(replicates, axis=0), np.std(replicates, axis=0, ddof=1) / len(replicates) ** 0.5


def _moments(parts: list[Weighted]) -> tuple[Array, Array]:
    """Rows of means and of spreads, and their errors."""
    return _average(
        [np.stack([p.mean, np.sqrt(p.weights @ (p.draws - p.mean) ** 2)]) for p in parts]
    )


def _worst_error(parts: list[Weighted]) -> float:
    moments, errors = _moments(parts)
    return float(np.max(errors / moments[1] / [[2], [1]]))


def _disagreement(first: list[Weighted], second: list[Weighted]) -> str:
    (a, a_error), (b, b_error) = _moments(first), _moments(second)
    gap, room = np.abs(a - b) / a[1], 6 * np.hypot(a_error, b_error) / a[1] + WANTED_ERROR
    if (gap <= room).all():
        return ""
    return f"two methods differ by {gap[~(gap <= room)].max():.2g} posterior deviations"
