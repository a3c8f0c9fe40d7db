"""Inequality (6):  ‖EG − E′G‖ ≤ 2·(E‖G‖² + E′‖G‖²)^½·d_H."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from hypothesis import strategies as st
from numpy.random import SeedSequence
from scipy.special import roots_hermitenorm, softmax

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples
from theory_checks.claims.models.darcy_quadrature import Quadrature, TwoModes
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.hellinger import hellinger
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import NUMBER
from theory_solvers.arrays import Array

type Vector = tuple[float, float, float]


def ratio(
    log_weights: Array, other: Array, g: Array, constant: float = 2, size: float = 0
) -> float | None:
    """G is centred, or the bound would be slack."""
    w = softmax([log_weights, other], axis=1)
    g = g - w.mean(axis=0) @ g
    right = constant * np.sqrt(w.sum(axis=0) @ g**2) * hellinger(log_weights, other)
    return quotient(abs((w[0] - w[1]) @ g), right, size)


def gaussian_ratio(shift: Array) -> Array:
    """For N(0, 1) against N(ε, 1), with G = x − ε/2. Then d_H² = 1 − exp(−ε²/8)."""
    squared_distance = -np.expm1(-(shift**2) / 8)
    second_moments = 2 * (1 + shift**2 / 4)
    return shift / (2 * np.sqrt(second_moments * squared_distance))


def darcy_ratio(
    problem: Quadrature, constant: float, case: tuple[Vector, Vector, Vector]
) -> float | None:
    """The case holds two data vectors, in units of 3γ from the default, and G's weights on p."""
    *shifts, weights_on_p = case
    first, second = (
        problem.log_weights(TwoModes.data + 3 * TwoModes.noise * np.array(y), TwoModes.noise)
        for y in shifts
    )
    g = problem.observed @ weights_on_p
    return ratio(first, second, g, constant, float(np.abs(g).mean()))


@claim(
    "ds-hellinger-expectation",
    "The Hellinger distance controls differences of expectations",
    source="DS eq. 6",
    statement=r"$\|\mathbb{E}G - \mathbb{E}'G\| \le 2(\mathbb{E}\|G\|^2 + \mathbb{E}'\|G\|^2)^{1/2}"
    r"d_H$, where $d_H^2 = \frac{1}{2}\int(\sqrt{d\mu} - \sqrt{d\mu'})^2$.",
    tested="The constant 2 is sharp, for Gaussians and for Darcy posteriors by quadrature.",
    covers=["DS eq. 6"],
    paper={"examples": 2000},
)
def hellinger_expectation(seed: SeedSequence, *, examples: Examples = 150) -> Iterator[Evidence]:
    hunt, problem = Hunt(seed, examples), TwoModes().solved()
    cases = st.tuples(*[st.tuples(NUMBER, NUMBER, NUMBER)] * 3)
    witness = (0, 0, 0), (0.01, 0, 0), (1, 0, 0)  # G is the observation whose datum moves
    stated, too_small = (partial(darcy_ratio, problem, constant) for constant in (2, 2**0.5))
    yield hunt("Darcy posteriors", cases, stated, witness=witness, role="paper")
    yield hunt("The constant √2", cases, too_small, witness=witness, role="control")
    (x, w), shifts = roots_hermitenorm(60), np.array([1, 0.1, 0.01])
    measured = [ratio(np.log(w), np.log(w) + shift * x, x) or 0 for shift in shifts]
    yield Values.close(
        "N(0, 1) against N(ε, 1), with G = x",
        [f"ratio at ε = {e:g}" for e in shifts],
        measured,
        gaussian_ratio(shifts),
        1e-8,
        formula=True,
    )
