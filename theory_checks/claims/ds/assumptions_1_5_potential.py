"""Assumptions 1 and 5 for Φ = |y − 𝒢(u)|²/(2γ²): with |y| ≤ r and W = r + B·e^M,

0 ≤ Φ ≤ W²/(2γ²),    |ΔΦ| ≤ W·B·e^M·sup|Δu|/γ²,    |ΔΦ| ≤ W·|Δy|/γ².

Since M ≤ εM² + 1/(4ε), 𝒢 is Lipschitz with the constant K(ε)·exp(εM²), K(ε) = B·e^(1/(4ε)).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.setups import Darcy
from theory_checks.claims._settings import Examples, Mesh, Radius
from theory_checks.claims.ds._flow import Flow
from theory_checks.claims.ds.corollary_8_functionals import gain, observe
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.hellinger import likelihood_of
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import bounded, close_constants, constant, pairs

NOISE = 0.1
DATA = np.array([-0.2, 0, 0])  # opposite in sign to 𝒢, which is the worst case


def potential(observed: Array, y: Array = DATA) -> Array:
    return -likelihood_of(y, NOISE)(observed)


def reach(flow: Flow, u: Array) -> tuple[float, float]:
    """W, and B·e^M."""
    largest = gain(flow.setup) * np.exp(np.abs(u).max())
    return np.linalg.norm(DATA) + largest, largest


def above(flow: Flow, u: Array) -> float | None:
    return quotient(potential(observe(flow, u))[0], reach(flow, u)[0] ** 2 / (2 * NOISE**2))


def in_u(flow: Flow, u: Array) -> float | None:
    first, second = potential(observe(flow, u))
    right = np.prod(reach(flow, u)) * np.abs(u[0] - u[1]).max() / NOISE**2
    return quotient(abs(first - second), right, first)


def in_y(flow: Flow, u: Array, step: float = 1e-3) -> float | None:
    observed = observe(flow, u)
    change = potential(observed)[0] - potential(observed, (1 - step) * DATA)[0]
    return quotient(abs(change), reach(flow, u)[0] * step * float(np.linalg.norm(DATA)) / NOISE**2)


def sub_gaussian(flow: Flow, u: Array, epsilon: float, cubed: bool = False) -> float | None:
    first, second = observe(flow, -np.clip(u**3, -30, 30) if cubed else u)
    constant = gain(flow.setup) * np.exp(1 / (4 * epsilon) + epsilon * np.abs(u).max() ** 2)
    change, size = np.linalg.norm([first - second, first], axis=1)
    return quotient(change, constant * np.abs(u[0] - u[1]).max(), size)


@claim(
    "ds-potential-conditions",
    "The misfit meets the abstract assumptions",
    source="DS Assumptions 1, 5",
    statement=r"$\Phi$ is bounded below, locally bounded above, and locally Lipschitz in $u$ and "
    r"in $y$; the constants, and that of $\mathcal{G}$, grow more slowly than any "
    r"$\exp(\epsilon\|u\|^2)$.",
    tested=r"Each part, with an explicit constant that a constant field attains. The projection "
    r"part of Assumption 5 is the claim ds-fourier-projection.",
    covers=["DS Assumption 1", "DS Assumption 5"],
    paper={"mesh": 64, "examples": 1000},
)
def potential_conditions(
    seed: SeedSequence, map: Map, *, mesh: Mesh = 32, radius: Radius = 2.0, examples: Examples = 100
) -> Iterator[Evidence]:
    flow, fields = Flow(Darcy(mesh=mesh)), bounded(radius)
    one = partial(
        flow.attack, cases=fields, seed=seed, examples=examples, witness=constant(-radius)
    )
    two = partial(one, cases=pairs(fields), witness=close_constants(-radius, 0.002))
    nearby = DATA + NOISE * np.random.default_rng(seed).standard_normal((examples, len(DATA)))
    lowest = potential(np.vstack([nearby, DATA])).min()
    yield Values.close(
        "Bounded below, by 0", "least Φ near the data", lowest, 0, 1e-12, role="paper"
    )
    yield one("Locally bounded above", ratio=above)
    yield two("Locally Lipschitz in u", ratio=in_u)
    yield one("Locally Lipschitz in y", ratio=in_y)
    ratio = partial(sub_gaussian, epsilon=1 / (2 * radius))  # K(ε) is attained at M = 1/(2ε)
    yield two("𝒢 has sub-Gaussian Lipschitz constants", ratio=ratio, role="paper")
    yield two(
        "The same for a = exp(−u³)",
        ratio=partial(ratio, cubed=True),
        witness=close_constants(radius, -0.002),
        role="control",
    )
