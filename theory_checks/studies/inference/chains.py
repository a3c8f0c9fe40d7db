"""Chains, lengthened until R-hat < 1.01 and the effective sample size is enough, or out of budget.

The default sampler is chosen by a pilot. Where randomise-then-optimise solves all its equations,
its draws are the proposals of an independence sampler, which no ridge is too thin for. Elsewhere
it is pCN about a fitted Student's t.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array, require_memory
from solvers.posterior.laplace import Laplace, laplace
from solvers.posterior.target import Target
from solvers.samplers import SAMPLERS, diagnostics
from theory_checks.studies.inference.weighted import weighted_draws

CHAINS = 8
RHAT = 1.01
PILOT = 64
UNSOLVED = 0.002  # the share of its equations that randomise-then-optimise may fail on
RESTARTS = 6


@dataclass(frozen=True)
class Chains:
    """`rhat` and `ess` (bulk) are for each coordinate. Any of `doubts` makes the draws unsafe."""

    draws: Array  # (chains, draws, dim)
    sampler: str
    rhat: Array
    ess: Array
    doubts: list[str]

    @classmethod
    def judged(cls, draws: Array, sampler: str, wanted: int) -> "Chains":
        rhat, ess, doubts = diagnostics.rhat(draws), diagnostics.ess(draws, "bulk"), []
        if not rhat.max() < RHAT:
            doubts.append(f"R-hat is {rhat.max():.3f} for x[{rhat.argmax()}], not below {RHAT}")
        if not ess.min() > wanted:
            doubts.append(f"ESS is {ess.min():.0f} for x[{ess.argmin()}], not above {wanted}")
        return cls(draws, sampler, rhat, ess, doubts)

    @property
    def flat(self) -> Array:
        return self.draws.reshape(-1, self.draws.shape[2])


def converge(
    target: Target, rng: Generator, sampler: str = "auto", ess: int = 1000, steps: int = 1_000_000
) -> Chains:
    """`steps` bounds the steps of all chains together, without their warm-up."""
    length = max(min(max(ess // 2, 500), steps // CHAINS), 8)
    require_memory(80 * CHAINS * length * target.dim, f"an effective sample size of {ess}")
    peak, rival = _peaks(target, rng)
    found = _independent(target, peak, length, ess, rng) if sampler == "auto" else None
    if found is None or found.doubts:
        name = "student-pcn" if sampler == "auto" else sampler
        found = _lengthened(target, name, peak, length, ess, steps, rng)
    return replace(found, doubts=found.doubts + rival)


def _peaks(target: Target, rng: Generator) -> tuple[Laplace, list[str]]:
    """The heaviest mode that a few searches find, and a doubt if another holds over 1% as much.

    Chains that all start at one mode can agree with each other and still miss a second.
    """
    starts = [target.prior_mean, *target.sample_prior(RESTARTS, rng)]
    peaks = [laplace(target, x, 50) for x in starts if np.isfinite(target.log_density(x))]
    peaks = [peak for peak in peaks if peak.converged] or [laplace(target)]
    mass = [target.log_density(p.mode) + np.linalg.slogdet(p.factor)[1] for p in peaks]
    best = peaks[int(np.argmax(mass))]
    for peak, own in zip(peaks, mass, strict=True):
        apart = np.linalg.norm(np.linalg.solve(best.factor, peak.mode - best.mode))
        if apart > 5 + np.sqrt(target.dim) and (share := np.exp(own - max(mass))) > 0.01:
            return best, [f"a second mode, {apart:.0f} deviations away, has {share:.0%} the mass"]
    return best, []


def _independent(
    target: Target, peak: Laplace, length: int, ess: int, rng: Generator
) -> Chains | None:
    """Accept a proposal with probability min(1, its weight / the current weight)."""
    for n, allowed in ((PILOT, 0.0), (CHAINS * length, UNSOLVED)):
        sample = weighted_draws(target, n, rng, peak)
        if np.mean(~np.isfinite(sample.log_weights)) > allowed or not sample.ess > n / 2:
            return None
    order = rng.permutation(n).reshape(length, CHAINS)
    for step in range(1, length):
        gain = sample.log_weights[order[step]] - sample.log_weights[order[step - 1]]
        stays = ~(-rng.standard_exponential(CHAINS) < gain)
        order[step, stays] = order[step - 1, stays]
    return Chains.judged(sample.draws[order.T], "randomise-then-optimise", ess)


def _lengthened(
    target: Target, name: str, peak: Laplace, length: int, ess: int, steps: int, rng: Generator
) -> Chains:
    """A pilot sets the thinning. After it, each round doubles the chains and thins them by two."""

    def continued(start: Array, thin: int) -> Array:
        options = {"chains": CHAINS, "start": start, "thin": thin, "warmup": 200}
        return SAMPLERS[name](target, length, rng, **options)

    start = peak.mode + rng.standard_normal((CHAINS, target.dim)) @ peak.factor.T
    start[~np.isfinite(target.log_density(start))] = peak.mode
    found, most = Chains.judged(continued(start, 1), name, ess), steps // (CHAINS * length)
    if not found.doubts or most < 2:
        return found
    shortfall = max(1.5 * ess, 1500) / found.ess.min()  # R-hat needs some 200 to a chain
    thin = min(int(np.clip(shortfall, 2, 32)), most)
    found = Chains.judged(continued(found.draws[:, -1], thin), name, ess)
    while found.doubts and 2 * thin <= most:
        doubled = np.hstack([found.draws, continued(found.draws[:, -1], thin)])
        found, thin = Chains.judged(doubled[:, 1::2], name, ess), 2 * thin
    return found
