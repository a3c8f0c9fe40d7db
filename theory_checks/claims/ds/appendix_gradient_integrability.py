"""The appendix: for continuous a, ∇p lies in L^q. Its perturbation step at q = 2 reads

‖∇p‖ ≤ F/(a₀ − sup|a − a₀|),    F = ‖f + ∇·g‖₋₁.
"""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from numpy.random import SeedSequence
from pydantic import Field as Limits

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Dimensions, Examples, Mesh
from theory_checks.claims.models.darcy_flow import Flow
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.studies.strategies import Field, bounded, constant
from theory_solvers.arrays import Array
from theory_solvers.setups import Darcy

MESHES = {2: (16, 32, 64, 128), 3: (4, 8, 12, 16)}
CONTRAST = 100
BOUNDED = 0.03  # the slope, against the cells a side, up to which a norm counts as bounded


def perturbation(flow: Flow, deviation: Array) -> float:
    """With a₀ = 1."""
    left = flow.system.seminorm(flow.pressure(np.log1p(deviation)))[0]
    return float(left * (1 - np.abs(deviation).max()) / flow.data_norm)


def checkerboard_growth(q: float) -> float:
    """Where four squares meet, p ~ r^γ with γ = (4/π)·arctan(contrast^−½), by Kellogg's solution.
    Cut off at the mesh size h, ‖∇p‖_q is of order h^(γ − 1 + 2/q)."""
    gamma = 4 / np.pi * np.arctan(CONTRAST**-0.5)
    return float(1 - gamma - 2 / q)


def growth(title: str, d: int, u: Callable[[Array], Array], q: float) -> Rate:
    norms = []
    for flow in (Flow(Darcy(d, n, f="0", phi="x + y")) for n in MESHES[d]):
        norms.append(flow.norm(flow.system.magnitude(flow.pressure(flow.sample(u)))[0], q))
    return Rate.through(MESHES[d], norms, title, "cells a side", r"$\|\nabla p\|_q$")


@claim(
    "ds-gradient-integrability",
    "For a continuous coefficient the gradient is better than square integrable",
    source="DS Theorem A-3",
    statement=r"For Hölder $a$ and $2 < q < 6$, $\nabla p \in L^q$, with a bound that is "
    r"polynomial in the Hölder norm of $a$. The lemmas are its local forms, on a ball and a half "
    r"ball.",
    tested=r"The constants and powers cannot be checked, since $C_0(d, q)$ is not given. In their "
    r"place: the lemmas' perturbation step at $q = 2$, where $C_0 = 1$; $\|\nabla p\|_q$ stays "
    r"bounded under refinement for Hölder $a$; and on a checkerboard it grows at the predicted "
    r"rate.",
    covers=["DS Lemma A-1", "DS Lemma A-2", "DS Theorem A-3", "DS Corollary A-4"],
    paper={"mesh": 64, "examples": 1000},
    hypotheses={"2 < q < 6": lambda q: 2 < q < 6},
)
def gradient_integrability(
    seed: SeedSequence,
    *,
    d: Dimensions = (2, 3),
    q: Annotated[float, Limits(ge=3, le=20, description="the exponent of the norm")] = 4.0,
    mesh: Mesh = 32,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    hunt, cusp = Hunt(seed, examples), Field("cusp", (1, 0, 0, 0), radius=4, order=0.5)
    for dimension in d:
        flow, title = Flow.forced(dimension, mesh), f"The perturbation step, d = {dimension}"
        lowest, share = constant(-0.9), flow.attains()
        yield hunt(title, bounded(0.9), perturbation, flow, witness=lowest, attains=share)
        if dimension in MESHES:
            rate = growth(f"A Hölder coefficient, d = {dimension}", dimension, cusp, q)
            yield rate.at_most(0, BOUNDED)
            yield rate.near(0, BOUNDED)
    checkerboard = Field("checkerboard", (0, 1, 0), radius=np.log(CONTRAST))
    rate = growth(f"A checkerboard of contrast {CONTRAST}", 2, checkerboard, q)
    yield rate.at_most(0, BOUNDED, role="control")
    yield rate.near(checkerboard_growth(q))
