"""Computing a reference posterior, which is itself on trial.

The estimate comes from importance sampling or quadrature. A second proposal must agree with it.
Then particles are tempered afresh from the prior, sharing no starting point with it: if one ends
where the estimate has no mass, the proposal is fitted again with that point in it.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

from theory_solvers.arrays import Array
from theory_solvers.errors import InputError
from theory_solvers.posterior import quadrature
from theory_solvers.posterior.covering import Covering, Survey, cover, survey
from theory_solvers.posterior.draws import Draws
from theory_solvers.posterior.importance import Proposal
from theory_solvers.posterior.laplace import laplace
from theory_solvers.posterior.mixture import Mixture
from theory_solvers.posterior.modes import RESTART_STEPS, SAME_MODE
from theory_solvers.posterior.replicates import REPLICATES, Average, Reference
from theory_solvers.target.model import LinearModel
from theory_solvers.target.target import Target

# Errors of a spread, or of half a mean, in posterior deviations. `validate` resolves 0.05.
WANTED_ERROR, WORST_ERROR = 0.003, 0.02
DRAWS, MOST_DRAWS = 4096, 2**16  # in each replicate; the limit rises with the accuracy asked for
MOST_NUMBERS = 2**22  # in the draws of each replicate, which bounds a reference to 0.5 GB
ATTEMPTS, HINTS = 3, 4  # fits of the proposal, and the uncovered points that each passes on
MOST_DESCENTS = 8
LEAST_EFFICIENCY = 0.01
AGREEMENT = 6  # standard errors between two methods; each has only 15 degrees of freedom
WIDER, WIDER_FREEDOM = 1.2, 3.0  # the confirming proposal


class NoReferenceError(InputError):
    """No method gave a reference that can be trusted. The message says why."""


def compute_reference(
    target: Target, accuracy: float = WANTED_ERROR, hints: Array | None = None
) -> Reference:
    """Raises `NoReferenceError` if there is none that can be trusted.

    accuracy: the `error` to aim for. Memory may stop it short of that.
    hints: points (n, dim) near which there may be mass. The truth is always one.
    """
    rng = np.random.default_rng(0)
    if isinstance(target.model, LinearModel):
        return _closed_form(target, accuracy, rng)
    known = [np.reshape(x, (-1, target.dim)) for x in (target.truth, hints) if x is not None]
    hints = np.vstack([np.empty((0, target.dim)), *known])
    seen = _surveyed(target, rng)
    for _ in range(ATTEMPTS):
        found = _estimated(target, cover(target, seen, hints, rng), accuracy, rng)
        fresh = _surveyed(target, rng)
        missed = found.uncovered(target, np.vstack([hints, fresh.particles]))
        missed = np.vstack([*missed_modes(target, found, fresh.scouts), missed])
        if len(missed):
            doubt = "the density shows mass that importance sampling does not reach"
        elif not (doubt := _doubt(target, found, rng)):
            return found
        heaviest = [part.flat[part.weights.argmax()] for part in found.pool[:HINTS]]
        hints, seen = np.vstack([hints, missed[:HINTS], heaviest]), seen.joined(fresh)
    raise NoReferenceError(doubt)


def _surveyed(target: Target, rng: Generator) -> Survey:
    try:
        return survey(target, rng)
    except InputError as error:
        raise NoReferenceError(str(error)) from None


def missed_modes(target: Target, found: Reference, scouts: Array) -> list[Array]:
    """New modes above the scouts that would change a variance. Many are too light for that."""
    left, modes = found.uncovered(target, scouts), []
    left = left[np.argsort(-target.log_density(left))]
    for _ in range(MOST_DESCENTS):
        if not len(left):
            break
        peak = laplace(target, left[0], RESTART_STEPS)
        distance = np.abs(found.whitened(peak.mode)).max()
        effect = peak.log_mass - found.log_evidence + np.log1p(distance**2)
        if effect > np.log(WANTED_ERROR) and len(found.uncovered(target, peak.mode[None])):
            modes.append(peak.mode)
        left = left[1:][peak.distance(left[1:]) > SAME_MODE + 2 * np.sqrt(target.dim)]
    return modes


def _estimated(target: Target, covering: Covering, accuracy: float, rng: Generator) -> Reference:
    mixture, peaks = covering
    n, most = _lengths(target, accuracy)
    pilot = mixture.sample(target, n, rng)
    with np.errstate(invalid="ignore"):
        efficiency = np.nan_to_num(pilot.ess / n)
    if not efficiency > LEAST_EFFICIENCY / 4:
        raise NoReferenceError(f"importance sampling keeps {efficiency:.2%} of its draws")
    sampled = _replicates(mixture, target, n, rng)
    parts, method = sampled, "importance sampling"
    if target.dim in quadrature.NODES and len(peaks) == 1:
        about = Proposal(pilot.mean, _root(target, pilot.covariance))
        grids = [quadrature.on_grid(target, about, rng) for _ in range(REPLICATES)]
        if _worst_error(grids) < min(accuracy, _worst_error(sampled)):
            parts, method = grids, "quadrature"
    while (excess := _worst_error(parts) / accuracy) > 1 and n < most:
        if efficiency < LEAST_EFFICIENCY:
            break
        n = min(n * 2 ** math.ceil(1.5 * math.log2(excess)), most)  # Sobol points reach n^(−2/3)
        parts = sampled = _replicates(mixture, target, n, rng)
    log_evidence, error = _log_evidence(parts)
    return Reference.of(
        f"{method}, confirmed by a second proposal and by tempering from the prior",
        parts,
        pool=sampled,
        log_evidence=log_evidence,
        log_evidence_error=error,
        proposal=mixture,
        peaks=peaks,
        aim=accuracy,
    )


def _doubt(target: Target, found: Reference, rng: Generator) -> str:
    """Why the estimate cannot be trusted, if there is a reason."""
    if not found.error < WORST_ERROR:
        return f"its own error would be {found.error:.2g} posterior deviations"
    assert found.proposal is not None
    first = found.proposal
    widening = WIDER ** min(2, 8 / first.rank)  # the same loss of efficiency in any dimension
    freedom = WIDER_FREEDOM + first.rank / 2
    wider = replace(first, scales=widening * first.scales, freedom=freedom)
    second = _replicates(wider, target, min(found.pool[0].size // 4, DRAWS), rng)
    return _disagreement(found.replicates, second)


def _closed_form(target: Target, accuracy: float, rng: Generator) -> Reference:
    exact = quadrature.closed_form(target)
    n, most = _lengths(target, accuracy)
    if accuracy < WANTED_ERROR:  # the draws serve for all that is not a moment
        n = min(n * 2 ** math.ceil(math.log2(WANTED_ERROR / accuracy)), most)
    elif target.dim > 64:
        n = DRAWS // 4
    draws = [quadrature.gaussian_draws(target, exact, n, rng) for _ in range(REPLICATES)]
    if doubt := _disagreement(draws, _replicates(exact, target, DRAWS // 4, rng)):
        raise NoReferenceError(doubt)
    covariance = exact.factor @ exact.factor.T
    errors = np.zeros(target.dim), np.zeros_like(covariance)
    log_evidence = float(target.log_density(exact.centre)) + quadrature.log_volume(target, exact)
    method = "closed form, confirmed by importance sampling"
    return Reference(method, exact.centre, covariance, *errors, draws, draws, log_evidence, 0.0)


def _lengths(target: Target, accuracy: float) -> tuple[int, int]:
    """The first and the largest number of draws in a replicate, both powers of 2."""
    most = min(MOST_DRAWS * max(WANTED_ERROR / accuracy, 1) ** 2, MOST_NUMBERS / target.dim)
    most = 2 ** int(math.log2(max(most, DRAWS // 4)))
    return min(DRAWS, most), most


def _root(target: Target, covariance: Array) -> Array:
    scale = target.prior_std
    variances, axes = np.linalg.eigh(covariance / scale / scale[:, None])
    return scale[:, None] * axes * np.sqrt(np.maximum(variances, 1e-30))


def _replicates(
    proposal: Proposal | Mixture, target: Target, n: int, rng: Generator
) -> list[Draws]:
    return [proposal.sample(target, n, rng) for _ in range(REPLICATES)]


def _log_evidence(parts: list[Draws]) -> tuple[float, float]:
    """With its standard error."""
    logs = np.array([logsumexp(part.flat_log_weights) - np.log(part.size) for part in parts])
    mean = Average.of(np.exp(logs - logs.max()))
    return float(logs.max() + np.log(mean.value)), float(mean.error / mean.value)


def _worst_error(parts: list[Draws]) -> float:
    mean, spread = Average.of([p.mean for p in parts]), Average.of([p.std for p in parts])
    moments = np.max(np.maximum(mean.error / 2, spread.error) / spread.value)
    return float(max(moments, _log_evidence(parts)[1] / 2))


def _disagreement(first: list[Draws], second: list[Draws]) -> str:
    a, b = (Average.of([np.stack([p.mean, p.std]) for p in parts]) for parts in (first, second))
    _, spread = a.value
    gap = np.abs(a.value - b.value) / spread
    room = AGREEMENT * np.hypot(a.error, b.error) / spread + WANTED_ERROR
    if (gap <= room).all():
        return ""
    return f"two methods differ by {gap[~(gap <= room)].max():.2g} posterior deviations"
