"""Proposition 10, through its equation 19: for d = 2 and q > 2,

sup|p₁ − p₂| ≤ C_q·‖(a₁ − a₂)∇p₂‖_q / inf a₁,

where C_q is the L^q′ norm of the gradient of the Green's function at the centre of the disc.
"""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.random import SeedSequence
from pydantic import Field as Limits

from solvers.arrays import Array
from solvers.problems import assembled
from solvers.setups import Darcy
from theory_checks.claims._settings import Examples, Mesh, Radius
from theory_checks.claims.ds._flow import Flow, equal_ball
from theory_checks.claims.ds.corollary_8_functionals import MESHES
from theory_checks.claims.ds.proposition_7_energy import ROUGH
from theory_checks.claims.ds.proposition_9_supremum import RADIAL, mesh_change
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.studies.lipschitz import MARGIN, lipschitz_rate
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import bounded, close_constants, holder, pairs


def equation_19(flow: Flow, u: Array, p: Array, q: float) -> float:
    """The right side, for a pair u with pressures p."""
    dual, r, a = 1 / (1 - 1 / q), equal_ball(flow.setup), np.exp(u)
    green = ((2 * np.pi) ** (1 - dual) * r ** (2 - dual) / (2 - dual)) ** (1 / dual)
    return float(green * flow.norm((a[0] - a[1]) * flow.system.magnitude(p[1:])[0], q) / a[0].min())


def sensitivity(flow: Flow, u: Array, q: float) -> float | None:
    p = flow.pressure(u)
    return quotient(np.abs(p[0] - p[1]).max(), equation_19(flow, u, p, q), np.abs(p).max())


def green_growth(q: float) -> Rate:
    """sup|p|/‖g‖_q for the worst g in L²: the gradient of the discrete Green's function."""
    ratios = []
    for flow in (Flow(Darcy(mesh=n)) for n in MESHES):
        green = flow.representers(
            assembled.evaluation(flow.setup, np.array([[0.5, 0.5]])).toarray()
        )
        ratios.append(green.max() / flow.norm(flow.system.magnitude(green)[0], q))
    title = f"The constant stays bounded under refinement, q = {q:g}"
    return Rate.through(MESHES, ratios, title, "cells a side", r"$\|p\|_\infty/\|g\|_q$")


@claim(
    "ds-pressure-sup-lipschitz",
    "The pressure is locally Lipschitz into L∞",
    source="DS Proposition 10",
    statement=r"$\|p_1 - p_2\|_\infty \le C\exp(c_0\max(\|u_1\|_\infty, \|u_2\|_{C^t}))"
    r"\|u_1 - u_2\|_\infty$, with $c_0 = 4 + (4 + 2d)/t + \epsilon$.",
    tested=r"The value of $c_0$ cannot be checked: it is at least 12 and multiplies an unknown "
    r"$C$. The step that carries the proof stands in, with an explicit constant in $d = 2$: "
    r"$\|p_1 - p_2\|_\infty \le C_q\|(a_1 - a_2)\nabla p_2\|_q/\inf a_1$ for $q > 2$.",
    covers=["DS Proposition 10", "DS eq. 19"],
    paper={"mesh": 64, "examples": 1000},
)
def pressure_sup_lipschitz(
    seed: SeedSequence,
    map: Map,
    *,
    q: Annotated[float, Limits(gt=2, le=50, description="the exponent in equation 19")] = 4.0,
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 150,
) -> Iterator[Evidence]:
    hunt = partial(Flow.attack, seed=seed, examples=examples)
    square, ratio = Flow(Darcy(mesh=mesh)), partial(sensitivity, q=q)
    yield hunt(
        square, "Hölder pairs on the square", pairs(holder(radius, 0.5)), ratio, role="paper"
    )
    yield hunt(square, "Bounded pairs on the square", pairs(bounded(radius)), ratio)
    disc = Flow(Darcy(mesh=mesh, domain="ball", f="0", g=RADIAL))
    limits: dict[str, Any] = {
        "tolerance": mesh_change(disc),
        "witness": close_constants(0, 0.01),
        "attains": 0.9,
    }
    yield hunt(
        disc,
        "Disc, g = x/|x|, q = ∞",
        pairs(bounded(radius)),
        partial(sensitivity, q=np.inf),
        **limits,
    )
    for flow in (Flow.forced(d, mesh) for d in (2, 3)):
        base, direction = (flow.sample(field)[0] for field in ROUGH)
        title, sup = f"The Hölder exponent is 1, d = {flow.setup.d}", partial(flow.norm, q=np.inf)
        yield lipschitz_rate(
            title, flow.pressure, base, direction, sup, r"$\|p_1 - p_2\|_\infty$"
        ).near(1, MARGIN)
    yield green_growth(q).at_most(0, 0.03)
    yield green_growth(2).at_most(0, 0.03, role="control")
