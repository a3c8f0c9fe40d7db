"""Lemma C.1: a ball of ‖f‖² = Σ f_k² e^(r|k|) extends boundedly to a strip.

By Cauchy-Schwarz, |f(x + iy)| ≤ B(y)‖f‖ with B² = 1/2π + (1/π) Σ e^(−rk) cosh² ky. With
M₁ = B(r/4)‖f‖, Cauchy's estimate gives |f⁽ⁿ⁾| ≤ n!(4/r)ⁿ M₁, and the same for e^f with e^M₁.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.random import SeedSequence, default_rng
from scipy.special import factorial

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Decay, Examples
from theory_checks.claims.models.robin_priors import SQUARED
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import NUMBER
from theory_solvers.arrays import Array
from theory_solvers.priors.robin import robin_prior

ORDERS = np.arange(1, 7)
DRAWS = 50


def strip_bound(r: float, terms: int) -> float:
    """B(r/4). Each term is written e^(−rk/2)·cosh(rk/4), which cannot overflow."""
    k = np.arange(1, terms)
    damped_cosh = (np.exp(-r * k / 4) + np.exp(-3 * r * k / 4)) / 2
    return float(np.sqrt((0.5 + damped_cosh @ damped_cosh) / np.pi))


@claim(
    "rsgk-analytic-extension",
    "Exponentially decaying coefficients give uniformly analytic functions",
    source="RSGK Lemma C.1",
    statement=r"A ball of $\sum f_k^2 e^{r|k|}$ extends to a strip of half-width $r/4$, bounded by "
    r"$M_1$. The derivatives of $f$ and of $e^f$ grow at most like $n! M^n$.",
    tested=r"In one variable, with the weight $e^{r|k|}$: $M_1^2 = (1/2\pi + \frac1\pi \sum "
    r"e^{-rk} \cosh^2(kr/4))\|f\|^2$, which is attained, and $|f^{(n)}| \le n!(4/r)^n M_1$ for "
    r"$n \le 6$.",
    covers=["RSGK Lemma C.1"],
    paper={"examples": 2000},
    assembles=False,
)
def analytic_extension(
    seed: SeedSequence, *, r: Decay = 1.0, examples: Examples = 200
) -> Iterator[Evidence]:
    modes, rng = int(np.ceil(40 / r)), default_rng(seed)
    smooth, rough = robin_prior(SQUARED, r, modes), robin_prior("matern", 2, modes)
    k, x = smooth.level, np.linspace(0, 2 * np.pi, 4 * modes, endpoint=False)
    real, frequency = smooth.at(x), np.fft.fftfreq(len(x), 1 / len(x))
    weights, bound = np.exp(-r * k / 2), strip_bound(r, terms=10 * modes)
    phase = k[:, None] * (x + 0.25j * r)
    cosine = ((smooth.index[:, 0] % 2 == 1) | (k == 0))[:, None]
    on_edge = smooth.amplitude[:, None] * np.where(cosine, np.cos(phase), np.sin(phase))

    def growth(values: Array) -> float:
        """The largest |f⁽ⁿ⁾| (r/4)ⁿ/n!."""
        factors = (0.25j * r * frequency) ** ORDERS[:, None] / factorial(ORDERS)[:, None]
        return float(np.abs(np.fft.ifft(np.fft.fft(values)[:, None] * factors)).max())

    def three_parts(title: str, f: Array, **fields: Any) -> Values:
        values = real(f)
        ratios = np.array([np.abs(f @ on_edge).max(), growth(values)]) / bound
        labels = ["(i) f on the strip", "(ii) derivatives of f", "(iii) derivatives of exp f"]
        found = [*ratios, growth(np.exp(values)) / np.exp(bound)]
        return Values.inside(title, labels, found, high=1 + 1e-8).but(**fields)

    def unit(f: Array, weights: Array) -> Array:
        return f / np.linalg.norm(f / weights, axis=1, keepdims=True)

    extremal = weights * on_edge[:, 0].real
    draws = np.vstack([smooth.sample(DRAWS, rng), weights * extremal, np.diag(weights)[:40]])
    title = "Squared exponential draws, single waves and the extremal function, over their bounds"
    yield three_parts(title, unit(draws, weights), role="paper")

    def ratio(numbers: Sequence[float]) -> float | None:
        z = np.array(numbers[: len(k)])
        edge = (z * weights[: len(z)]) @ on_edge[: len(z)]
        return quotient(np.abs(edge).max(), bound * float(np.linalg.norm(z)))

    cases, witness = st.lists(NUMBER, min_size=1, max_size=15), extremal.round(9).tolist()
    yield Hunt(seed, examples, paired=True)("The bound on the strip", cases, ratio, witness=witness)
    title = r"Matérn draws and single waves in the unit ball of $H^1$"
    draws = np.vstack([rough.sample(DRAWS, rng), np.eye(len(k))[-40:]])
    yield three_parts(title, unit(draws, (1.0 + k**2) ** -0.5), role="control")
