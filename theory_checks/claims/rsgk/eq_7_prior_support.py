"""Equations (7) to (12):  θ = Σ g_k w_k φ_k  has  E‖θ‖² = Σ w_k² v_k  in a norm with weights v_k.

The variances w_k² are (1 + k²)^−α (Matérn) or e^(−rk²) (squared exponential).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import SeedSequence, default_rng

from theory_checks.claims.kit import SOME, claim, monte_carlo
from theory_checks.claims.kit.settings import Alpha, Decay, HeldSamples
from theory_checks.claims.models.robin_priors import IN_H1, MORE, SQUARED, shell_shares, variances
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.priors.robin import Family, robin_prior


@claim(
    "rsgk-prior-support",
    "Draws of the priors are as regular as stated",
    source="RSGK equations (7) to (12)",
    statement=r"Matérn draws lie in $H^t$ for $t < \alpha - 1/2$. Squared exponential draws lie in "
    r"$\mathcal{A}_q$ for $q < r$.",
    tested=r"The shell of wavenumbers at $K$ adds $K^{2t - 2\alpha + 1}$ to $E\|\theta\|^2_{H^t}$, "
    r"and $E\|\theta\|_q^2 = \sum e^{-(r-q)k^2}$, with the weight $e^{qk^2}$ of (11). The norms of "
    "draws, from their values on a grid, have these means.",
    covers=["RSGK eqs. 7-12"],
    paper=MORE,
    hypotheses=IN_H1,
    assembles=False,
)
def prior_support(
    seed: SeedSequence, *, alpha: Alpha = 2.0, r: Decay = 1.0, samples: HeldSamples = 20_000
) -> Iterator[Evidence]:
    t, q, rng = alpha - 0.75, r / 2, default_rng(seed)
    rate = shell_shares(alpha, t, r"Matérn: the shells of $H^t$ decay for $t = \alpha - 3/4$")
    yield rate.at_most(-SOME, our_threshold=True)
    yield rate.near(-0.5, 0.01)
    top = int(np.sqrt(40 / r))  # beyond it the coefficients are lost in rounding
    smooth = robin_prior(SQUARED, r, top)

    def last_term(title: str, q: float, **fields: Any) -> Values:
        term = smooth.std[-1] ** 2 * np.exp(q * top**2)
        return Values.inside(title, f"term at k = {top}", term, high=1e-3, formula=True, **fields)

    yield last_term(r"Squared exponential: the terms vanish for $q = r/2$", q, role="paper")
    norms: list[tuple[Family, float, int, float]] = [("matern", alpha, 16, t), (SQUARED, r, top, q)]
    for family, smoothness, modes, order in norms:
        k, x = np.arange(-modes, modes + 1), np.linspace(0, 2 * np.pi, 2 * modes + 1, False)
        prior, weights = robin_prior(family, smoothness, modes), 1 / variances(family, order, k)
        spectrum = np.fft.fft(prior.at(x)(prior.sample(samples, rng)), norm="forward")[:, k]
        terms = weights * variances(family, smoothness, k)
        mean = 2 * np.pi * np.mean(np.abs(spectrum) ** 2 @ weights)
        error = np.sqrt(2 * terms @ terms / samples)
        title = f"The mean square norm of {family} draws"
        yield monte_carlo(title, "mean", mean, terms.sum(), error)
    edge = shell_shares(alpha, alpha - 0.5, r"At $t = \alpha - 1/2$ the shells do not decay")
    yield edge.at_most(-SOME, role="control", our_threshold=True)
    yield last_term("At $q = r$ the terms do not vanish", r, role="control")
