"""How a posterior moves with its data:  d_H(μ^y, μ^(y+εe)) → ε·√(eᵀIe/8),  I = Cov(G)/γ⁴.

Here d_H² = ½∫(√dμ − √dμ′)², and ε is in units of the noise.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import default_rng
from scipy.sparse import eye_array
from scipy.special import softmax

from solvers.arrays import Array, require_memory
from solvers.errors import checked
from solvers.posterior.importance import importance_sample
from solvers.posterior.laplace import Laplace, laplace
from solvers.posterior.model import LinearModel
from solvers.posterior.target import Target
from theory_checks.evidence.claim import Map
from theory_checks.evidence.fitting import fit_rate
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.arguments import Count, Seed
from theory_checks.studies.truncation import ess_doubts

SHIFTS = 0.1 * 2.0 ** -np.arange(2, 8)
LABELS = r"shift of the data $\varepsilon/\gamma$", "Hellinger distance"
MARGIN = 0.02
REPLICATES = 16
WIDENED = 3  # directions in which the proposal is up to twice as wide


def hellinger(log_weights: Array, other_log_weights: Array) -> float:
    """Between two weightings of the same points. The form 1 − Σ√(ww′) would cancel."""
    roots = np.sqrt(softmax(log_weights)) - np.sqrt(softmax(other_log_weights))
    return float(np.sqrt(roots @ roots / 2))


def likelihood_of(data: Array, noise: Array | float) -> Callable[[Array], Array]:
    """A Target's log likelihood, as a function of noise-free observations (n, k)."""
    size = np.size(data)
    return Target(
        LinearModel(eye_array(size)), np.zeros(size), np.ones(size), data, np.asarray(noise)
    ).log_likelihood


@checked
def hellinger_study(
    target: Target,
    seed: Seed = 0,
    map: Map = map,
    *,
    samples: Count = 256,
    name: str = "",
) -> list[Evidence]:
    """The slope and constant of the Hellinger distance, as the data move along the direction
    that informs most. `samples`, rounded up to a power of 2, are drawn in each of 32 replicates."""
    seeds, approximation = default_rng(seed).spawn(2 * REPLICATES), laplace(target)
    samples = 1 << (samples - 1).bit_length()
    require_memory(48 * samples * (target.dim + len(target.data)), f"{samples:,} draws a replicate")
    spread = target.jacobian(approximation.mode) @ approximation.factor / target.noise[:, None]
    directions, narrowing, axes = np.linalg.svd(spread, full_matrices=False)
    direction, lead = directions[:, 0], axes[:WIDENED]
    # A curved posterior reaches beyond its Laplace approximation where the data narrow it.
    widening = np.eye(target.dim) + lead.T * narrowing[:WIDENED] ** 2 @ lead
    approximation = replace(approximation, factor=approximation.factor @ widening)
    found = np.array(
        list(map(partial(_replicate, target, approximation, direction, samples), seeds))
    )
    distances, ess = found[:REPLICATES, :-2], found[:REPLICATES, -1].sum()
    # Reweighted draws obey the limit among themselves, so the constant comes from other draws.
    squares = (distances[:, -1] / SHIFTS[-1]) ** 2, found[REPLICATES:, -2] / 8
    measured, predicted = (np.sqrt(own.mean()) for own in squares)
    error = np.sqrt(sum(own.var(ddof=1) for own in squares) / REPLICATES) / (2 * predicted)
    doubts = ess_doubts(ess)
    vague = ["the constant is not resolved to 15%"] * (not 5 * error < 0.15 * predicted)
    suffix = f", {name}" * bool(name)
    rate = Rate.of(
        fit_rate(SHIFTS, samples=distances),
        f"Lipschitz in the data{suffix}",
        *LABELS,
        doubts=doubts,
    )
    return [
        rate.at_least(1, MARGIN),
        rate.near(1, MARGIN),
        Values.close(
            f"The constant is that of the Fisher information{suffix}",
            "distance per unit shift",
            measured,
            predicted,
            5 * error + SHIFTS[-1] * predicted,
            error,
            doubts=doubts + vague,
        ),
    ]


def _replicate(
    target: Target, approximation: Laplace, direction: Array, n: int, rng: np.random.Generator
) -> list[float]:
    sample = importance_sample(target, approximation.mode, approximation.factor, n, rng)
    along = (target.forward(sample.draws) - target.data) / target.noise @ direction
    # Only the residual along the direction changes, so one scalar likelihood carries the shift.
    change = [likelihood_of(np.array([shift]), 1.0)(along[:, None]) for shift in (0, *SHIFTS)]
    distances = [
        hellinger(sample.log_weights, sample.log_weights + c - change[0]) for c in change[1:]
    ]
    return [*distances, sample.weights @ (along - sample.weights @ along) ** 2, sample.ess]
