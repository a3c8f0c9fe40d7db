"""Each solver converges to exact solutions, at the order of its elements."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from theory_checks.claims.kit import claim
from theory_checks.claims.kit.settings import Dimensions
from theory_checks.claims.models import manufactured as exact
from theory_checks.evidence.claim import Map
from theory_checks.evidence.results import Evidence
from theory_solvers.problems.point_solvers import OURS, Solver
from theory_solvers.setups import Darcy, Robin

DARCY = {
    **{Darcy(d, degree=degree): (4, 8, 16, 32) for d in (1, 2) for degree in (1, 2, 3)},
    **{Darcy(d, degree=4): (2, 4, 8, 16) for d in (1, 2)},
    Darcy(2, degree=2, quadrilateral=True): (4, 8, 16, 32),
    Darcy(3, degree=1): (3, 5, 7, 10, 14),
    **{Darcy(3, degree=degree): (2, 3, 4, 5, 6) for degree in (2, 3, 4)},
    Darcy(1, degree=2, domain="torus"): (8, 16, 32, 64),
    Darcy(2, degree=3, domain="torus"): (3, 6, 12, 24),
    Darcy(3, degree=2, domain="torus"): (4, 5, 6, 7, 8),
}
BOXES = {  # meshes that any solver can afford
    1: ("The unit interval", (16, 32, 64, 128)),
    2: ("The unit square", (8, 16, 32, 64)),
    3: ("The unit cube", (4, 6, 8, 12, 16)),
}
SLABS = (10, 20, 40, 80)
DECLARED: dict[str, Any] = {
    "source": "solver",
    "adapts": True,
    "tested": "The root mean square error at scattered points, against a solution that SymPy "
    "derived. The order is bounded from both sides; a user's solver must reach its stated order.",
}


def darcy_case(solver: Solver, setup: Darcy) -> list[Evidence]:
    cells = "quadrilaterals" if setup.quadrilateral else setup.domain
    return exact.darcy(setup, with_g=True).convergence(
        f"d = {setup.d}, degree {setup.degree}, {cells}", solver, DARCY[setup]
    )


@claim(
    "solver-darcy-manufactured",
    "The Darcy solver converges at the order of its elements",
    statement=r"The error at points falls like $h^{k + 1}$ for elements of degree $k$, with a "
    r"varying coefficient, sources and boundary data, and on the torus.",
    equation="darcy",
    **DECLARED,
)
def darcy(map: Map, solver: Solver = OURS, *, d: Dimensions = (1, 2, 3)) -> Iterator[Evidence]:
    cases = [setup for setup in DARCY if setup.d in d]
    cases = [setup for setup in cases if solver.accepts(setup.but(g=("x",) * setup.d))]  # any g
    yield from chain(*map(partial(darcy_case, solver), cases))
    dimension = 2 if 2 in solver.dimensions else solver.dimensions[0]
    plain, (box, meshes) = exact.darcy(Darcy(dimension), with_g=False), BOXES[dimension]
    yield from plain.convergence(f"{box}, without g", solver, meshes)
    yield from plain.convergence("A wrong coefficient", solver, meshes, control=True)


@claim(
    "solver-robin-laplace-manufactured",
    "The Robin-Laplace solver converges at the order of its elements",
    statement=r"The error at points falls like $h^{k + 1}$, for a harmonic solution with varying "
    r"$\beta$.",
    equation="robin-laplace",
    **DECLARED,
)
def robin_laplace(solver: Solver = OURS) -> Iterator[Evidence]:
    degrees = [degree for degree in (1, 2) if solver.accepts(Robin(degree=degree))]
    for degree in degrees:
        title = f"Degree {degree}" if len(degrees) > 1 else "A harmonic solution"
        yield from exact.robin_laplace(degree).convergence(title, solver, SLABS)
    yield from exact.robin_laplace(1).convergence(
        "A wrong coefficient", solver, (*SLABS[1:], 160), control=True
    )


@claim(
    "solver-robin-stokes-manufactured",
    "The Robin-Stokes solver converges at the order of its elements",
    statement=r"The velocity's error at points falls like $h^3$ for Taylor-Hood elements, with "
    r"varying $\beta$, a body force, and flow through the bottom.",
    equation="robin-stokes",
    **DECLARED,
)
def robin_stokes(solver: Solver = OURS) -> Iterator[Evidence]:
    flow = exact.robin_stokes()
    yield from flow.convergence("A stream function", solver, SLABS)
    yield from flow.convergence("A wrong coefficient", solver, SLABS, control=True)
