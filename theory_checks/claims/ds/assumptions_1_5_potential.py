"""Assumptions 1 and 5 for Φ = |y − 𝒢(u)|²/(2γ²): with |y| ≤ r and W = r + B·e^M,

0 ≤ Φ ≤ W²/(2γ²),    |ΔΦ| ≤ W·B·e^M·sup|Δu|/γ²,    |ΔΦ| ≤ W·|Δy|/γ².

Since M ≤ εM² + 1/(4ε), 𝒢 is Lipschitz with the constant K(ε)·exp(εM²), K(ε) = B·e^(1/(4ε)).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples, Mesh, Radius
from theory_checks.claims.models.darcy_flow import Flow
from theory_checks.evidence.results import Evidence
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import bounded, close_constants, constant, pairs
from theory_solvers.arrays import Array
from theory_solvers.setups import Darcy
from theory_solvers.target.likelihood import Likelihood

NOISE = 0.1
DATA = np.array([-0.2, 0, 0])  # opposite in sign to 𝒢, which is the worst case


def potential(observed: Array, y: Array = DATA) -> Array:
    return -Likelihood(y, NOISE)(observed)


def largest_observation(flow: Flow, u: Array) -> float:
    """B·e^M."""
    return float(flow.gain * np.exp(np.abs(u).max()))


def largest_residual(flow: Flow, u: Array) -> float:
    """W."""
    return float(np.linalg.norm(DATA)) + largest_observation(flow, u)


def above(flow: Flow, u: Array) -> float | None:
    right = largest_residual(flow, u) ** 2 / (2 * NOISE**2)
    return quotient(potential(flow.observe(u))[0], right)


def in_u(flow: Flow, u: Array) -> float | None:
    first, second = potential(flow.observe(u))
    right = (
        largest_residual(flow, u)
        * largest_observation(flow, u)
        * np.abs(u[0] - u[1]).max()
        / NOISE**2
    )
    return quotient(abs(first - second), right, first)


def in_y(flow: Flow, u: Array, step: float = 1e-3) -> float | None:
    observed = flow.observe(u)
    change = potential(observed)[0] - potential(observed, (1 - step) * DATA)[0]
    return quotient(
        abs(change), largest_residual(flow, u) * step * float(np.linalg.norm(DATA)) / NOISE**2
    )


def sub_gaussian(flow: Flow, u: Array, epsilon: float, cubed: bool = False) -> float | None:
    first, second = flow.observe(-np.clip(u**3, -30, 30) if cubed else u)
    constant = flow.gain * np.exp(1 / (4 * epsilon) + epsilon * np.abs(u).max() ** 2)
    change, size = np.linalg.norm([first - second, first], axis=1)
    return quotient(change, constant * np.abs(u[0] - u[1]).max(), size)


@claim(
    "ds-potential-conditions",
    "The misfit meets the abstract assumptions",
    source="DS Assumptions 1, 5",
    statement=r"$\Phi$ is bounded below, locally bounded above, and locally Lipschitz in $u$ and "
    r"in $y$; the constants, and that of $\mathcal{G}$, grow more slowly than any "
    r"$\exp(\epsilon\|u\|^2)$.",
    tested=r"The lower bound 0 holds for any sum of squares, so it is not checked. Each other "
    r"part has an explicit constant that a constant field attains. The projection "
    r"part of Assumption 5 is the claim ds-fourier-projection.",
    covers=["DS Assumption 1", "DS Assumption 5"],
    paper={"mesh": 64, "examples": 1000},
)
def potential_conditions(
    seed: SeedSequence, *, mesh: Mesh = 32, radius: Radius = 2.0, examples: Examples = 100
) -> Iterator[Evidence]:
    flow, fields = Flow(Darcy(mesh=mesh)), bounded(radius)
    lowest_u, lowest_pair = constant(-radius), close_constants(-radius, 0.002)
    # A constant field attains each bound, whose right side has up to four dual norms.
    hunt = partial(Hunt(seed, examples), attains=flow.attains(norms=4))
    yield hunt("Locally bounded above", fields, above, flow, witness=lowest_u)
    yield hunt("Locally Lipschitz in u", pairs(fields), in_u, flow, witness=lowest_pair)
    yield hunt("Locally Lipschitz in y", fields, in_y, flow, witness=lowest_u)
    ratio = partial(sub_gaussian, epsilon=1 / (2 * radius))  # K(ε) is attained at M = 1/(2ε)
    title = "𝒢 has sub-Gaussian Lipschitz constants"
    yield hunt(title, pairs(fields), ratio, flow, witness=lowest_pair, role="paper")
    title, cubed = "The same for a = exp(−u³)", partial(ratio, cubed=True)
    highest_pair = close_constants(radius, -0.002)
    yield hunt(title, pairs(fields), cubed, flow, witness=highest_pair, role="control")
