"""Proposition 7: with M = sup|u| and Q = ‖f + ∇·g‖₋₁ + ‖∇φ‖,

    ‖∇p‖ ≤ e^M·Q,        ‖∇(p₁ − p₂)‖ ≤ e^M·Q·sup|u₁ − u₂|.

The paper has the exponents 2M and 4M. Both forms hold exactly for conforming elements.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.setups import Darcy
from theory_checks.claims._settings import Dimensions, Examples, Mesh, Radius
from theory_checks.claims.ds._flow import DRIVEN, Flow
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.studies.lipschitz import MARGIN, lipschitz_rate
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import Field, Pair, bounded, close_constants, constant, pairs

FINER = {"mesh": 64, "examples": 1000}
ROUGH = Field("rough", (0.5, -1, 1)), Field("checkerboard", (0.5, -1, 1))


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
    r"The constant $u = -M$ attains it.",
    covers=["DS Proposition 7(i)", "DS eq. 15"],
    paper=FINER,
)
def forward_bound(
    seed: SeedSequence,
    map: Map,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    hunt = partial(Flow.attack, cases=bounded(radius), seed=seed, examples=examples)
    driven = Flow.forced(2, mesh, DRIVEN)
    yield hunt(
        driven, "Exponent 2M, with boundary data", ratio=partial(growth, exponent=2), role="paper"
    )
    yield hunt(driven, "Exponent M, with boundary data", ratio=growth)
    for flow in (Flow.forced(own, mesh) for own in d):
        yield hunt(flow, f"Exponent M, d = {flow.setup.d}", ratio=growth, witness=constant(-radius))
    sizes = np.linspace(0, radius, 5)
    norms = flow.system.seminorm(flow.pressure(-np.outer(sizes, np.ones(len(flow.system.weights)))))
    yield Rate.through(
        sizes, norms, "Growth on u = −M", "$M$", r"$\|\nabla p\|$", law="exponential"
    ).near(1, 1e-6)
    yield hunt(flow, "Exponent M/2", ratio=partial(growth, exponent=0.5), role="control")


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
    map: Map,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    hunt = partial(Flow.attack, cases=pairs(bounded(radius)), seed=seed, examples=examples)
    driven = Flow.forced(2, mesh, DRIVEN)
    yield hunt(
        driven,
        "Exponent 4M, with boundary data",
        ratio=partial(sensitivity, exponent=4),
        role="paper",
    )
    yield hunt(driven, "Exponent M, with boundary data", ratio=sensitivity)
    for flow in (Flow.forced(own, mesh) for own in d):
        yield hunt(
            flow,
            f"Exponent M, d = {flow.setup.d}",
            ratio=sensitivity,
            witness=close_constants(-radius, 0.002),
        )
    base, direction = (driven.sample(field)[0] for field in ROUGH)
    yield lipschitz_rate(
        "The Hölder exponent is 1",
        driven.pressure,
        base,
        direction,
        driven.system.seminorm,
        r"$\|\nabla(p_1 - p_2)\|$",
    ).near(1, MARGIN)
    bump = Pair(constant(0), Field("spike", (0, 1, 0.3, -1, 0, 0)), 0.01)  # where |∇p| peaks
    yield hunt(
        Flow(Darcy(mesh=mesh)),
        "The L² norm of u₁ − u₂ for its supremum",
        ratio=partial(sensitivity, q=2),
        witness=bump,
        role="control",
    )
