"""Proposition 9: with λ = inf eᵘ, and R the radius of the ball that has the domain's volume,

sup|p| ≤ sup|φ| + (R²·sup|f|/(2d) + R·sup|g|)/λ.

The maximum principle handles φ, and Talenti's symmetrisation the rest.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.problems.black_box import DIRECT, OURS, Solver
from solvers.setups import Darcy, formula
from theory_checks.claims._settings import Dimensions, Examples, Mesh, Radius
from theory_checks.claims.ds._flow import Flow, cells, equal_ball
from theory_checks.evidence.bound import Bound
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.results import Evidence
from theory_checks.studies.search import attack
from theory_checks.studies.strategies import Field, bounded, constant

RADIAL = ("x/sqrt(x*x + y*y)", "y/sqrt(x*x + y*y)")
PROBES = np.stack(np.meshgrid(*[np.arange(1, 16) / 16] * 2), axis=-1).reshape(-1, 2)
CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])


def forced_bound(setup: Darcy) -> float:
    """λ·sup|p| for φ = 0, a constant f, and g absent or of unit length."""
    r = equal_ball(setup)
    return r**2 * abs(float(setup.f)) / (2 * setup.d) + r * (setup.g is not None)


def observe(solver: Solver, setup: Darcy, field: Field, points: Array) -> tuple[Array, float]:
    """p at the points, and the least eᵘ that the solver asked for."""
    least = []

    def u(where: Array) -> Array:
        least.append((values := field(where)).min())
        return values

    p = solver(setup, u, points)
    return p, float(np.exp(min(least, default=field(PROBES).min())))


def attack_square(
    title: str,
    solver: Solver,
    setup: Darcy,
    radius: float,
    seed: SeedSequence,
    as_printed: bool = False,
    **options: Any,
) -> Bound:
    """On the unit square, for any solver and an affine φ. As printed, 1/λ multiplies sup|φ| too."""
    boundary = np.abs(formula(setup.phi)(CORNERS)).max()

    def ratio(solver: Solver, field: Field) -> float:
        p, least = observe(solver, setup, field, PROBES)
        right = boundary / (least if as_printed else 1) + forced_bound(setup) / least
        return float(np.abs(p).max() / right)

    direct = partial(ratio, DIRECT) if solver.ours else None
    return attack(
        title,
        bounded(radius),
        partial(ratio, solver),
        seed.spawn(1)[0],
        direct=direct,
        d=2,
        **options,
    )


def nodal(flow: Flow, u: Array) -> float:
    return float(np.abs(flow.pressure(u)).max() * np.exp(u.min()) / forced_bound(flow.setup))


def mesh_change(flow: Flow) -> float:
    """How far the ratio for a constant u moves on halving the mesh."""
    both = flow, Flow(flow.setup.but(mesh=flow.setup.mesh // 2))
    return float(np.ptp([nodal(own, own.sample(constant(0))) for own in both]))


@claim(
    "ds-pressure-sup-bound",
    "The pressure's supremum grows at most exponentially",
    source="DS Proposition 9",
    statement=r"$\|p\|_\infty \le Ce^{M}$, where $M = \sup|u|$.",
    tested=r"$\|p\|_\infty \le \|\phi\|_\infty + (R^2\|f\|_\infty/2d + R\|g\|_\infty)/\inf e^u$, "
    r"with $R$ the radius of the ball of the same volume. A constant $u$ on the ball attains it.",
    covers=["DS Proposition 9", "DS eq. 16"],
    paper={"mesh": 64, "examples": 1000},
    equation="darcy",
    external={"examples": 30, "radius": 2.0},
)
def pressure_sup_bound(
    seed: SeedSequence,
    map: Map,
    solver: Solver = OURS,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 150,
) -> Iterator[Evidence]:
    hunt = partial(attack_square, solver=solver, radius=radius, seed=seed, examples=examples)
    square, lowest = Darcy(mesh=mesh), constant(-radius)
    yield hunt("Unit square, with boundary data", setup=square.but(phi="x - y"), role="paper")
    yield hunt("Unit square, f = 1", setup=square, witness=lowest, attains=0.9)  # exactly 0.926
    yield hunt(
        "Equation 16 as printed",
        setup=square.but(f="0", phi="1"),
        as_printed=True,
        witness=constant(radius),
        role="control",
    )
    disc = square.but(domain="ball")
    others = {
        "Interval, f = 1": (Darcy(1, cells(1, mesh)), 0.99),
        "Disc, f = 1": (disc, 0.99),
        "Disc, g = x/|x|": (disc.but(f="0", g=RADIAL), 0.95),  # the cone's tip converges slowly
        "Cube, f = 1": (Darcy(3, cells(3, mesh)), 0.8),  # exactly 0.877
    }
    for title, (setup, attains) in others.items():
        if solver.ours and setup.d in d:
            flow = Flow(setup)
            limits = {"tolerance": 1e-8 + mesh_change(flow), "attains": attains}
            yield flow.attack(
                title, bounded(radius), nodal, seed, examples=examples, witness=lowest, **limits
            )
