"""The likely cause of a failure: a wrong posterior that the draws do fit.

Each hypothesis reweights the reference, and is then held to every statistic, as the true posterior
was. It is named only if none of them differs, and if it explains most of the misfit.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from theory_checks.validation.verdicts.comparison import Comparison
from theory_checks.validation.verdicts.moments import Moments
from theory_checks.validation.verdicts.references import find_reference
from theory_solvers.arrays import Array
from theory_solvers.posterior.laplace import Laplace
from theory_solvers.posterior.modes import SAME_MODE, distinct
from theory_solvers.posterior.reference import Reference
from theory_solvers.target.target import Target

MOST_DRAWS, MOST_NUMBERS = 2**14, 2**23
LEAST_ESS = 300  # of the reweighted reference; a rougher one would fit too much
# What a hypothesis may leave of the worst difference, and of the sum of their squares.
WORST_LEFT, SQUARES_LEFT = 1 / 2, 1 / 3
RIVAL = 1.5  # a hypothesis with at most this times the best one's squares is named beside it
POWERS, MEAN_FACTORS = (0.0, 5.0), (-1.5, 4.5)
NEAR_ZERO = 0.15  # a factor under this means that the term is left out
UNVISITED = 0.01  # of its due, for a mode to count as missed
NO_REJECTIONS = "a Metropolis chain that records no rejection (no state is ever repeated)"


class Fit(NamedTuple):
    squares: float
    text: str
    flatter: bool = False  # than the posterior


def likely_cause(target: Target, found: Comparison, sample: Array, restless: bool) -> str | None:
    """`sample` holds equally weighted draws from the sampler that `found` has failed.

    Its chains are `restless` if they never repeat a state. Without its rejections a Metropolis
    chain loses most where the density is highest, which the draws cannot tell from a low power.
    """
    probe = found.probe
    if not isinstance(probe, Moments):
        return None
    if found.wrong[probe.column["kind"] == "support"].any():
        return "points where the likelihood is not finite are accepted; reject a NaN"
    if _has_lost_correlations(found):
        return "each coordinate is right on its own, but all are uncorrelated"
    with np.errstate(all="ignore"):
        fits = sorted(filter(None, _hypotheses(target, found, probe, sample)))
    named = [fit.text for fit in fits if fit.squares <= RIVAL * fits[0].squares]
    if named and restless and fits[0].flatter:
        named.append(NO_REJECTIONS)
    return f"these draws fit {', or '.join(named)}" if named else None


@dataclass
class _Pool:
    """Weighted draws from a posterior, to be reweighted into a hypothesis."""

    target: Target
    found: Comparison
    probe: Moments
    reference: Reference

    def __post_init__(self) -> None:
        size = min(MOST_DRAWS, MOST_NUMBERS // len(self.probe.statistics))
        parts = self.reference.pool[: size // self.reference.pool[0].size + 1]
        logs = np.concatenate([part.flat_log_weights for part in parts])[:size]
        alive = np.isfinite(logs)
        self.x = np.vstack([part.flat for part in parts])[:size][alive]
        self.log_weights = logs[alive]
        likelihoods = [np.asarray(part.log_likelihood) for part in parts]
        self.log_likelihood = np.hstack(likelihoods)[:size][alive]

    @cached_property
    def features(self) -> Array:
        own = self.reference is self.probe.reference
        likelihoods = self.log_likelihood if own else self.target.log_likelihood(self.x)
        return np.column_stack([self.probe.features(self.x), likelihoods, np.zeros(len(self.x))])

    def fit(self, log_factor: Array | float, text: str) -> Fit | None:
        """Whether the draws fit the posterior times exp(log_factor)."""
        weights, found = self._weights(log_factor), self.found
        if not (ess := 1 / (weights @ weights)) > LEAST_ESS:
            return None
        errors = np.hypot(found.sampler_error, self.probe.column["unit"] / np.sqrt(ess))
        left = np.abs(found.value - self.probe.values(weights @ self.features)) / errors
        before = found.gap / errors
        unrefuted = (left < found.threshold).all() and left.max() < WORST_LEFT * before.max()
        explains = left @ left < SQUARES_LEFT * before @ before
        return Fit(float(left @ left), text) if unrefuted and explains else None

    def fit_multiple(
        self, term: Array, bounds: tuple[float, float], text: Callable[[float], str]
    ) -> Fit | None:
        """The same, where a `term` of the log density has the best factor in place of 1."""

        def squares(factor: float) -> float:
            values = self.probe.values(self._weights((factor - 1) * term) @ self.features)
            return float(np.sum(((self.found.value - values) / self.found.stderr) ** 2))

        best = minimize_scalar(squares, bounds=bounds, options={"xatol": 0.003}).x
        fit = self.fit((best - 1) * term, text(best))
        return fit and fit._replace(flatter=bounds is POWERS and best < 1)

    def _weights(self, log_factor: Array | float) -> Array:
        return softmax(np.nan_to_num(self.log_weights + log_factor, nan=-np.inf))


def _hypotheses(
    target: Target, found: Comparison, probe: Moments, sample: Array
) -> Iterator[Fit | None]:
    pool = _Pool(target, found, probe, probe.reference)
    log_prior = target.log_prior(pool.x)
    for name, term in (
        ("likelihood", pool.log_likelihood),
        ("prior", log_prior),
        ("posterior", pool.log_likelihood + log_prior),
    ):
        yield pool.fit_multiple(term, POWERS, f"the {name} to the power {{:.2f}}".format)
    if target.prior_mean.any():
        pull = target.prior.whitened(pool.x) @ (target.prior_mean / target.prior_std)
        yield pool.fit_multiple(pull, MEAN_FACTORS, _of_prior_mean)
    yield _offset(pool, log_prior)
    if len(modes := distinct(probe.reference.peaks, SAME_MODE)) > 1:
        yield _mode_weights(pool, modes, sample)
    if target.coarsen is not None:
        yield from _coarse_level(pool, sample)


def _of_prior_mean(factor: float) -> str:
    if abs(factor) < NEAR_ZERO:
        return "a prior with mean 0: the prior mean is ignored"
    return f"a prior whose mean is multiplied by {factor:.1f}"


def _offset(pool: _Pool, log_prior: Array) -> Fit | None:
    """Without this rival, a small shift along an informed coordinate passes for a power."""
    shifts = pool.found.value[: pool.target.dim]  # of the means, in deviations
    i = int(np.abs(shifts).argmax())
    before = pool.x.copy()
    before[:, i] -= shifts[i] * pool.reference.std[i]
    log_factor = pool.target.log_density(before) - pool.log_likelihood - log_prior
    return pool.fit(log_factor, f"the posterior with coordinate {i} moved by {shifts[i]:.2g} sd")


def _coarse_level(pool: _Pool, sample: Array) -> Iterator[Fit | None]:
    fine, text = pool.target, "the posterior of the coarse level"
    try:
        coarse = fine.coarse
    except ImportError:  # its mesh cannot be assembled here, so the sampler has not used it
        return
    if coarse.dim != fine.dim:
        return
    log_coarse = coarse.log_likelihood(pool.x)
    yield pool.fit(log_coarse, "the coarse likelihood times the fine one: the data count twice")
    yield (near := pool.fit(log_coarse - pool.log_likelihood, text))
    few = sample[:: len(sample) // 256 + 1]
    prefers_coarse = np.mean(coarse.log_likelihood(few) - fine.log_likelihood(few)) > 1
    if near is None and prefers_coarse and isinstance(own := find_reference(coarse), Reference):
        yield _Pool(fine, pool.found, pool.probe, own).fit(0.0, text)


def _mode_weights(pool: _Pool, modes: list[Laplace], sample: Array) -> Fit | None:
    def nearest(x: Array) -> Array:
        return np.argmin([mode.distance(x) for mode in modes], axis=0)

    owner = nearest(pool.x)
    due = np.bincount(owner, softmax(pool.log_weights), len(modes))
    given = np.bincount(nearest(sample), minlength=len(modes)) / len(sample)
    worst = np.argmax(due - given)
    place = ", ".join(f"{value:.3g}" for value in modes[worst].mode[:3])
    mode = f"the mode at ({place}{', …' if pool.target.dim > 3 else ''})"
    text = (
        f"the right modes with wrong weights: {mode} gets {given[worst]:.0%}, not {due[worst]:.0%}"
    )
    if given[worst] < UNVISITED * due[worst]:
        text = f"the posterior less a missed mode: {mode} holds {due[worst]:.1%} of the mass"
    return pool.fit(np.log(given / due)[owner], text)


def _has_lost_correlations(found: Comparison) -> bool:
    pairs = found.probe.column["kind"] == "correlation"
    marginal = np.char.find(found.probe.column["label"], "of coordinate ") >= 0
    none_left = (np.abs(found.value) < found.threshold * found.stderr)[pairs].all()
    clear = (np.abs(found.probe.column["truth"]) > 2 * found.threshold * found.stderr)[pairs].any()
    return bool(clear and none_left and not found.wrong[marginal].any())
