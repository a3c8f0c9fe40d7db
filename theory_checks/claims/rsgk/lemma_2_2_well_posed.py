"""Lemma 2.2:  ‖∇u‖² + ∫βu² = ∫hu ≤ Σ n_j(inf β) h_j² ≤ coth(πH) Σ h_j²/k_j.

The work ∫hu is the maximum of 2∫hv − energy(v). So it falls as β rises, and it is no larger for
a Galerkin solution.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples, Floor, Height, Radius, SlabMesh
from theory_checks.claims.models.robin_forward import (
    NO_DRAG,
    RESOLVES_THE_FLUX,
    SINE,
    Forward,
    section_4_truth,
)
from theory_checks.claims.models.robin_sines import Sines
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.strategies import Field, bounded, constant
from theory_solvers.arrays import Array
from theory_solvers.problems import problem
from theory_solvers.problems.robin import TRUTH
from theory_solvers.setups import Robin

POINTS = np.array([0.2, 0.4, 0.6, 0.8])


@claim(
    "rsgk-laplace-well-posed",
    "The Robin-Laplace problem has one solution, bounded by its flux",
    source="RSGK Lemma 2.2",
    statement=r"For $\beta = m_\beta + e^\theta$ with $\theta \in L^\infty$ there is one solution, "
    r"and $\|u\|_{H^1} \le C \|h\|_{H^{-1/2}}$ with $C$ independent of $\theta$.",
    tested=r"On the slab of height $H$, with $h_j$ the sine coefficients of $h$: the energy is at "
    r"most $\coth(\pi H) \sum h_j^2/(j\pi)$, and at most its value for the constant $\inf\beta$. "
    "The solution agrees with an independent sine series.",
    covers=["RSGK Lemma 2.2", "RSGK Assumption 1"],
    paper={"mesh": (200, 40), "examples": 1000},
    needs=RESOLVES_THE_FLUX,
)
def laplace_well_posed(
    seed: SeedSequence,
    *,
    mesh: SlabMesh = (100, 20),
    height: Height = 0.2,
    floor: Floor = 0.5,
    radius: Radius = 4.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    sines, setup = Sines(height), Robin(mesh=mesh, height=height)
    one_mode, h = Forward(setup.but(h=SINE)), sines.coefficients(setup.h)
    ceiling = sines.coefficients(SINE) ** 2 @ (1 / sines.k) / np.tanh(np.pi * height)

    def over_flux(forward: Forward, theta: Field) -> float:
        return float(forward.work(forward(theta))[0] / ceiling)

    def over_constant(forward: Forward, theta: Field) -> float:
        return float(
            forward.work(forward(theta))[0] / (sines.gain(forward.beta(theta).min()) @ h**2)
        )

    hunt, fields = Hunt(seed, examples, paired=True), bounded(radius)
    title = r"The energy is bounded by $\|h\|^2_{-1/2}$, uniformly in $\theta$"
    yield hunt(title, fields, over_flux, one_mode, witness=NO_DRAG, role="paper")
    title = r"The energy is largest for the constant $\inf\beta$"
    yield hunt(title, fields, over_constant, Forward(setup, floor), witness=constant(0))

    def solved(mesh: tuple[int, int]) -> Array:
        options = {"height": height, "floor": floor, "points": POINTS, "data": 0 * POINTS}
        return problem("robin-laplace", mesh=mesh, solver="exact", **options).forward(TRUTH)

    series = sines.top(lambda x: floor + np.exp(section_4_truth(x)), h) @ sines.at(POINTS)
    yield Values.close(
        "The problem of Section 4, with a floor, against the sine series",
        [f"u at x = {x:g}" for x in POINTS],
        solved(mesh),
        series,
        np.abs(solved(mesh) - solved(one_mode.coarse.setup.mesh)).max(),
        note="The tolerance is the change from a mesh half as fine.",
    )
    negative = Forward(one_mode.setup, -0.9 * sines.stiffness[0])
    title = r"With a negative $m_\beta$, near the singular value $-\pi\tanh\pi H$"
    yield hunt(title, fields, over_flux, negative, witness=NO_DRAG, role="control")
