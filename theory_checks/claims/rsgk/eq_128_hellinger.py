"""The bound behind (128):  h(p₁, p₂)² = 2∫(1 − e^(−|Δ𝒢|²/8)) ≤ ¼‖Δ𝒢‖².

Here h² = ∫(√p₁ − √p₂)², with no factor ½, and p is the density of one observation (Y, X).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples, Radius, SlabMesh
from theory_checks.claims.models.robin_forward import Forward
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import Pair, bounded, close_constants, pairs
from theory_solvers.arrays import Array
from theory_solvers.setups import Robin
from theory_solvers.target.likelihood import Likelihood

GAPS = np.array([0.01, 1.0, 5.0])
QUADRATURE_ROUNDING = 100  # times the solver's error: the integrand is a difference of close roots


def squared_hellinger(gaps: Array, noise: float) -> Array:
    """Between two laws of Y, for each gap in 𝒢, by quadrature of our likelihood."""
    log_likelihood = Likelihood(0.0, noise)
    y = np.outer(9 * noise + np.abs(gaps) / 2, np.linspace(-1, 1, 61))
    residuals = y + gaps[:, None] / 2
    root = np.exp(log_likelihood(residuals.reshape(-1, 1)) / 2).reshape(y.shape)
    return np.trapezoid((root - root[:, ::-1]) ** 2, y) / (np.sqrt(2 * np.pi) * noise)


@claim(
    "rsgk-hellinger-forward",
    "The data's Hellinger distance is at most half the forward maps' distance",
    source="RSGK, the bound used for equation (128)",
    statement=r"For standard normal noise, $h(p_{\theta_1}, p_{\theta_2}) \le \frac12 "
    r"\|\mathcal{G}(\theta_1) - \mathcal{G}(\theta_2)\|_{L^2}$.",
    tested=r"The left side comes from quadrature of the likelihood. Close coefficients attain the "
    r"bound, and at each point $h^2 = 2(1 - e^{-|\Delta\mathcal{G}|^2/8})$.",
    covers=["RSGK eq. 128"],
    paper={"mesh": (200, 40), "examples": 1000},
)
def hellinger_forward(
    seed: SeedSequence,
    *,
    mesh: SlabMesh = (100, 20),
    radius: Radius = 4.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    forward, cases = Forward(Robin(mesh=mesh)), pairs(bounded(radius))
    root_weights = forward.slab.l2.sum(axis=1)

    def ratio(forward: Forward, pair: Pair, noise: float = 1.0) -> float | None:
        first, second = forward(pair)
        gaps = forward.slab.l2 @ (first - second) / root_weights
        distance = np.sqrt(root_weights**2 @ squared_hellinger(gaps, noise))
        apart, size = forward.l2(np.array([first - second, first]))
        return quotient(distance, apart / 2, QUADRATURE_ROUNDING * size)

    title, witness = r"$h \le \frac12 \|\Delta\mathcal{G}\|$", close_constants(0, 0.01)
    hunt = Hunt(seed, examples, paired=True)
    yield hunt(title, cases, ratio, forward, witness=witness, role="paper")
    exact, labels = -2 * np.expm1(-(GAPS**2) / 8), [f"h² at a gap of {gap:g}" for gap in GAPS]
    yield Values.close("The closed form", labels, squared_hellinger(GAPS, 1), exact, 1e-8 * exact)
    title = r"Noise of deviation 0.1, without dividing $\Delta\mathcal{G}$ by it"
    quiet = partial(ratio, noise=0.1)
    yield hunt(title, cases, quiet, forward, witness=witness, role="control")
