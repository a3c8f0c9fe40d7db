"""Corollary 11: K point values of the pressure obey Propositions 9 and 10, times √K."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.problems import assembled
from solvers.problems.black_box import DIRECT, OURS, Solver
from solvers.setups import Darcy
from theory_checks.claims._settings import Examples, Mesh, Radius
from theory_checks.claims.ds._flow import Flow
from theory_checks.claims.ds.proposition_7_energy import ROUGH
from theory_checks.claims.ds.proposition_9_supremum import forced_bound, observe
from theory_checks.claims.ds.proposition_10_supremum_lipschitz import equation_19
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.results import Evidence
from theory_checks.studies.lipschitz import MARGIN, lipschitz_rate
from theory_checks.studies.search import attack, quotient
from theory_checks.studies.strategies import Field, bounded, constant, pairs

POINTS = np.array([[0.5, 0.5], [0.45, 0.52], [0.53, 0.46], [0.54, 0.55]])  # near the peak of p
ROOT_K = len(POINTS) ** 0.5


def size(solver: Solver, setup: Darcy, factor: float, field: Field) -> float:
    p, least = observe(solver, setup, field, POINTS)
    return float(np.linalg.norm(p) * least / (factor * forced_bound(setup)))


def sensitivity(flow: Flow, u: Array) -> float | None:
    p = flow.pressure(u)
    change = np.linalg.norm(assembled.evaluation(flow.setup, POINTS) @ (p[0] - p[1]))
    return quotient(float(change), ROOT_K * equation_19(flow, u, p, 4), np.abs(p).max())


@claim(
    "ds-observation-pointwise",
    "Point values of the pressure inherit both estimates",
    source="DS Corollary 11",
    statement=r"For $K$ point values, $|\mathcal{G}(u)| \le Ce^{M}$, and $\mathcal{G}$ is locally "
    r"Lipschitz with the constant of Proposition 10.",
    tested=r"The explicit bounds that stand for Propositions 9 and 10, times $\sqrt{K}$, and the "
    r"Hölder exponent 1.",
    covers=["DS Corollary 11", "DS Assumption 12(ii)"],
    paper={"mesh": 64, "examples": 1000},
    equation="darcy",
    external={"examples": 30, "radius": 2.0},
)
def observation_pointwise(
    seed: SeedSequence,
    map: Map,
    solver: Solver = OURS,
    *,
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 150,
) -> Iterator[Evidence]:
    setup, fields = Darcy(mesh=mesh), bounded(radius)
    for title, factor, more in (
        ("Size", ROOT_K, {"role": "paper", "attains": 0.9}),  # the square's own ratio is 0.926
        ("Size, without the factor √K", 1.0, {"role": "control"}),
    ):
        direct = partial(size, DIRECT, setup, factor) if solver.ours else None
        options: dict[str, Any] = {
            "examples": examples,
            "witness": constant(-radius),
            "direct": direct,
            "d": 2,
            **more,
        }
        yield attack(
            title, fields, partial(size, solver, setup, factor), seed.spawn(1)[0], **options
        )

    def forward(steps: Array) -> Array:
        def u(step: float, points: Array) -> Array:
            return ROUGH[1](points) + step * (1 + ROUGH[0](points))

        return np.array([solver(setup, partial(u, step), POINTS) for step in steps[:, 0]])

    yield lipschitz_rate("The Hölder exponent is 1", forward, np.zeros(1), np.ones(1)).near(
        1, MARGIN
    )
    if solver.ours:
        yield Flow(setup).attack(
            "Lipschitz constant", pairs(fields), sensitivity, seed, examples=examples
        )
