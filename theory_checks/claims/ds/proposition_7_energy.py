"""Proposition 7: with M = sup|u| and Q = ‖f + ∇·g‖₋₁ + ‖∇φ‖,

    ‖∇p‖ ≤ e^M·Q,        ‖∇(p₁ − p₂)‖ ≤ e^M·Q·sup|u₁ − u₂|.

The paper has the exponents 2M and 4M. Both forms hold exactly for conforming elements. Q comes
from a sine series, so a solver that is wrong by a factor does not cancel its own error.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim, holder_exponent
from theory_checks.claims.kit.settings import Dimensions, Examples, Mesh, Radius
from theory_checks.claims.models.darcy_flow import DRIVEN, Flow
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.studies.lipschitz import MARGIN
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import Field, Pair, bounded, close_constants, constant, pairs
from theory_solvers.arrays import Array
from theory_solvers.setups import Darcy

FINER = {"mesh": 64, "examples": 1000}


def growth(flow: Flow, u: Array, exponent: float = 1) -> float | None:
    left = flow.system.seminorm(flow.pressure(u))[0]
    return quotient(left, np.exp(exponent * np.abs(u).max()) * flow.data_norm)


def sensitivity(flow: Flow, u: Array, exponent: float = 1, q: float = np.inf) -> float | None:
    p = flow.pressure(u)
    left, size = flow.system.seminorm(np.array([p[0] - p[1], p[0]]))
    right = np.exp(exponent * np.abs(u).max()) * flow.data_norm * flow.norm(u[0] - u[1], q)
    return quotient(left, right, size)


@claim(
    "ds-forward-bound",
    "The pressure's energy grows at most exponentially",
    source="DS Proposition 7(i)",
    statement=r"$\|p\|_{H^1} \le C e^{2M}$, where $M = \sup|u|$.",
    tested=r"$\|\nabla p\| \le e^{M} Q$, with $Q = \|f + \nabla\cdot g\|_{-1} + \|\nabla\phi\|$. "
    r"$Q$ comes from a sine series, and the constant $u = -M$ attains the bound.",
    covers=["DS Proposition 7(i)", "DS eq. 15"],
    paper=FINER,
)
def forward_bound(
    seed: SeedSequence,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    hunt, fields, driven = Hunt(seed, examples), bounded(radius), Flow.forced(2, mesh, DRIVEN)
    stated = partial(growth, exponent=2)
    yield hunt("Exponent 2M, with boundary data", fields, stated, driven, role="paper")
    yield hunt("Exponent M, with boundary data", fields, growth, driven)
    for dimension in d:
        flow = Flow.forced(dimension, mesh)
        title, lowest = f"Exponent M, d = {dimension}", constant(-radius)
        yield hunt(title, fields, growth, flow, witness=lowest, attains=flow.attains())
    sizes = np.linspace(0, radius, 5)
    norms = flow.system.seminorm(flow.pressure(-np.outer(sizes, np.ones(len(flow.system.weights)))))
    rate = Rate.through(
        sizes, norms, "Growth on u = −M", "$M$", r"$\|\nabla p\|$", law="exponential"
    )
    yield rate.near(1, 1e-6)  # exact but for rounding
    too_slow = partial(growth, exponent=0.5)
    yield hunt("Exponent M/2", fields, too_slow, flow, witness=lowest, role="control")


@claim(
    "ds-forward-lipschitz",
    "The pressure is locally Lipschitz from L∞ to H¹",
    source="DS Proposition 7(ii)",
    statement=r"$\|p_1 - p_2\|_{H^1} \le C e^{4M} \|u_1 - u_2\|_\infty$.",
    tested=r"$\|\nabla(p_1 - p_2)\| \le e^{M} Q \|u_1 - u_2\|_\infty$, which close constants "
    r"attain, and the exponent of $\|u_1 - u_2\|_\infty$ is exactly 1.",
    covers=["DS Proposition 7(ii)"],
    paper=FINER,
)
def forward_lipschitz(
    seed: SeedSequence,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    hunt, cases, driven = Hunt(seed, examples), pairs(bounded(radius)), Flow.forced(2, mesh, DRIVEN)
    stated, lowest = partial(sensitivity, exponent=4), close_constants(-radius, 0.002)
    yield hunt("Exponent 4M, with boundary data", cases, stated, driven, role="paper")
    yield hunt("Exponent M, with boundary data", cases, sensitivity, driven)
    for dimension in d:
        flow = Flow.forced(dimension, mesh)
        title = f"Exponent M, d = {dimension}"
        yield hunt(title, cases, sensitivity, flow, witness=lowest, attains=flow.attains())
    rate = holder_exponent("The Hölder exponent is 1", driven.pressure, *driven.span(), seed)
    yield rate.near(1, MARGIN)
    bump = Pair(constant(0), Field("spike", (0, 1, 0.3, -1, 0, 0)), 0.01)  # where |∇p| peaks
    title, in_l2 = "The L² norm of u₁ − u₂ for its supremum", partial(sensitivity, q=2)
    yield hunt(title, cases, in_l2, Flow(Darcy(mesh=mesh)), witness=bump, role="control")
