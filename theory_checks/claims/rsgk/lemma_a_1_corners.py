"""Lemma A.1: u lies in H^(1+s) for s < ½.

Where Dirichlet and Neumann conditions meet at an angle ω, u behaves like r^(π/2ω). A function in
H^(1+s) is approximated in energy at the rate s, up to the elements' degree. On nested meshes the
square of that change is the change in the work.
"""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from numpy.random import SeedSequence
from pydantic import Field
from scipy.sparse.linalg import spsolve

from solvers.problems import assembled
from solvers.setups import Darcy, Robin
from theory_checks.claims.rsgk._forward import SINE
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values

MARGIN = 0.05
SECOND_QUADRANT = "(1 - sign(x - 0.5))*(1 + sign(y - 0.5))"

Refinements = Annotated[int, Field(ge=0, le=2, description="further halvings of every mesh")]


@claim(
    "rsgk-corner-regularity",
    "The solution has nearly half a derivative more than H¹",
    source="RSGK Lemma A.1",
    statement=r"$\|u\|_{H^{1+s}} \le C$ for every $s < 1/2$.",
    tested="The fractional norm is replaced by the rate of convergence in energy, with quadratic "
    "elements. A flat junction of Dirichlet and Neumann conditions, in the problem (50) that the "
    r"proof reduces to, attains $s = 1/2$. The slab has $s = 1$, or more if $h$ vanishes at its "
    r"corners. Angles above $\pi$ are excluded (rsgk-erratum-corner-angle).",
    covers=["RSGK Lemma A.1", "RSGK Assumption 1"],
    paper={"refinements": 1},
)
def corner_regularity(
    seed: SeedSequence, map: Map, *, refinements: Refinements = 0
) -> Iterator[Evidence]:
    flat = junction(np.pi, "A flat junction attains the limit", refinements)
    yield flat.at_least(0.5, MARGIN)
    yield flat.near(0.5, MARGIN)

    def slab(flux: str, title: str) -> Rate:
        def work(cells: int) -> float:
            operator = assembled.operator(Robin(mesh=(cells, cells // 5), degree=2, h=flux))
            beta = 1 + operator.system.points[:, :1].T
            return float(operator.solve(beta)[0] @ operator.system.load)

        return _convergence(work, 5 * 2**refinements, title)

    corner = slab("1 + x", r"The slab, with $r\ln r$ where the flux meets the sides")
    yield corner.at_least(0.5, MARGIN)
    yield corner.near(1, MARGIN)
    title = r"The slab with $h = \sin\pi x$ has the elements' full order"
    yield Values.close(title, "slope", slab(SINE, title).slope, 2, 0.15)
    control = junction(1.5 * np.pi, r"A junction at the angle $3\pi/2$", refinements)
    yield control.at_least(0.5, MARGIN, role="control")


def junction(angle: float, title: str, refinements: int = 0) -> Rate:
    """Poisson's equation on the sector of a square, about its centre, from 0 to `angle`.

    A zero coefficient removes the rest. u = 0 on the first ray, and no flux crosses elsewhere.
    """

    def work(cells: int) -> float:
        system = assembled.system(Darcy(mesh=cells, degree=2, f=SECOND_QUADRANT))
        x, y = (system.points - 0.5).T
        matrix = system.varying(1.0 * (np.arctan2(y, x) % (2 * np.pi) < angle))
        x, y = (system.nodes - 0.5).T
        on_first_ray = (np.abs(y) < 1e-9) & (x > -1e-9)
        free = np.flatnonzero((matrix.diagonal() > 0) & ~on_first_ray)
        load = system.load[free]
        return float(load @ spsolve(matrix[free][:, free].tocsc(), load, "MMD_AT_PLUS_A"))

    return _convergence(work, 4 * 2**refinements, title)


def _convergence(work: Callable[[int], float], coarsest: int, title: str) -> Rate:
    cells = coarsest * 2 ** np.arange(5)
    change = np.sqrt(np.maximum(np.diff([work(n) for n in cells.tolist()]), 0))
    return Rate.through(1 / cells[:-1], change, title, "mesh size", "change in energy norm")
