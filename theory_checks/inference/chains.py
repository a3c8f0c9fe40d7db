"""Chains, lengthened until R-hat < 1.01 and the effective sample size is enough, or out of budget.

The default sampler is `smc` if the search finds several modes. Otherwise it is `rto` where a pilot
solves its equations, since no ridge is too thin for it; `hmc` in many dimensions, if the model has
derivatives of its own; and `student-pcn` elsewhere.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from theory_solvers.arrays import Array
from theory_solvers.errors import options_of
from theory_solvers.machine import require_memory
from theory_solvers.posterior.laplace import Laplace
from theory_solvers.posterior.modes import SAME_MODE, Modes, find_modes
from theory_solvers.samplers import SAMPLERS, diagnostics, rto
from theory_solvers.target.target import Target

CHAINS = 8
MANY_DIMENSIONS = 10  # from about here no fitted Student's t is close to a skewed posterior
RHAT = 1.01  # as Vehtari, Gelman, Simpson, Carpenter and Bürkner advise
ESS_FOR_RHAT = 1500  # R-hat falls below that limit at some 200 effective draws to a chain
LEAST_LENGTH, WARMUP, MOST_FIRST_THINNING = 500, 200, 32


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
    wanted = max(ess // 2, LEAST_LENGTH)
    length = max(min(wanted, steps // CHAINS), 8)  # fewer draws have no diagnostics
    require_memory(80 * CHAINS * length * target.dim, f"an effective sample size of {ess}")
    # Chains that all start at one mode can agree with each other and still miss a second.
    modes = find_modes(target, rng)
    if sampler == "auto":
        sampler = _chosen(target, modes, rng)
    found = _lengthened(target, sampler, modes.heaviest, length, ess, steps, rng)
    if sampler == "smc" and all(_is_visited(mode, found.flat) for mode in modes.others):
        return found
    return replace(found, doubts=found.doubts + modes.doubts())


def _chosen(target: Target, modes: Modes, rng: Generator) -> str:
    if modes.others:
        return "smc"
    if rto.suits(target, modes.heaviest, rng):
        return "rto"
    return "hmc" if target.dim >= MANY_DIMENSIONS and not target.derivative_error else "student-pcn"


def _is_visited(mode: Laplace, x: Array) -> bool:
    return bool(mode.distance(x).min() < np.sqrt(x.shape[1]) + SAME_MODE / 2)


def _lengthened(
    target: Target, name: str, peak: Laplace, length: int, ess: int, steps: int, rng: Generator
) -> Chains:
    """A pilot sets the thinning. After it, each round doubles the chains and thins them by two."""

    def continued(start: Array, thin: int) -> Array:
        options = {"chains": CHAINS, "start": start, "thin": thin, "warmup": WARMUP}
        if "about" in options_of(SAMPLERS[name]):  # its proposals are built about a mode
            options["about"] = peak
        return SAMPLERS[name](target, length, rng, **options)

    start = peak.sample(CHAINS, rng)
    start[~np.isfinite(target.log_density(start))] = peak.mode
    found, most = Chains.judged(continued(start, 1), name, ess), steps // (CHAINS * length)
    if not found.doubts or most < 2:
        return found
    shortfall = max(1.5 * ess, ESS_FOR_RHAT) / found.ess.min()
    thin = min(int(np.clip(shortfall, 2, MOST_FIRST_THINNING)), most)
    found = Chains.judged(continued(found.draws[:, -1], thin), name, ess)
    while found.doubts and 2 * thin <= most:
        doubled = np.hstack([found.draws, continued(found.draws[:, -1], thin)])
        found, thin = Chains.judged(doubled[:, 1::2], name, ess), 2 * thin
    return found
