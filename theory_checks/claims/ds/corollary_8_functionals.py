"""Corollary 8: functionals 𝒢 of the pressure, whose representers have Gram norm ℓ, obey

|𝒢(u)| ≤ B·e^M,    |𝒢(u₁) − 𝒢(u₂)| ≤ B·e^M·sup|u₁ − u₂|,    B = Q√ℓ.
"""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.problems import assembled
from solvers.setups import Darcy
from theory_checks.claims._settings import Dimensions, Examples, Mesh, Radius
from theory_checks.claims.ds._flow import Flow, cells
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import bounded, close_constants, constant, pairs

MESHES = (8, 16, 32, 64, 128)


@cache
def gain(setup: Darcy) -> float:
    """B, for the functionals `moments`."""
    flow = Flow(setup)
    return flow.data_norm * flow.gram_norm(flow.moments) ** 0.5


def observe(flow: Flow, u: Array) -> Array:
    return flow.pressure(u) @ flow.moments.T


def size(flow: Flow, u: Array, exponent: float = 1) -> float | None:
    right = gain(flow.setup) * np.exp(exponent * np.abs(u).max())
    return quotient(float(np.linalg.norm(observe(flow, u))), right)


def sensitivity(flow: Flow, u: Array) -> float | None:
    first, second = observe(flow, u)
    right = gain(flow.setup) * np.exp(np.abs(u).max()) * np.abs(u[0] - u[1]).max()
    return quotient(float(np.linalg.norm(first - second)), right, float(np.linalg.norm(first)))


def point_value_norms() -> list[float]:
    """ℓ for the value at the square's centre, on each mesh. It is the Green's function there."""
    flows = [Flow(Darcy(mesh=n)) for n in MESHES]
    return [
        f.gram_norm(assembled.evaluation(f.setup, np.array([[0.5, 0.5]])).toarray()) for f in flows
    ]


@claim(
    "ds-observation-functional",
    "Bounded functionals of the pressure inherit both estimates",
    source="DS Corollary 8",
    statement=r"For functionals in $H^{-1}$, $|\mathcal{G}(u)| \le Ce^{2M}$ and "
    r"$|\mathcal{G}(u_1) - \mathcal{G}(u_2)| \le Ce^{4M}\|u_1 - u_2\|_\infty$.",
    tested=r"Both hold with $Be^M$, where $B = Q\sqrt{\ell}$ and $\ell$ is the top eigenvalue of "
    r"the representers' Gram matrix; $\ell$ settles as the mesh is refined.",
    covers=["DS Corollary 8", "DS Assumption 12(i)"],
    paper={"mesh": 64, "examples": 1000},
)
def observation_functional(
    seed: SeedSequence,
    map: Map,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    fields, hunt = bounded(radius), partial(Flow.attack, seed=seed, examples=examples)
    for flow in (Flow(Darcy(own, cells(own, mesh))) for own in d):
        where = f"d = {flow.setup.d}"
        yield hunt(flow, f"Size, {where}", fields, size, witness=constant(-radius))
        yield hunt(
            flow,
            f"Lipschitz constant, {where}",
            pairs(fields),
            sensitivity,
            witness=close_constants(-radius, 0.002),
        )
    yield hunt(flow, "Size, with exponent 2M", fields, partial(size, exponent=2), role="paper")

    def settling(title: str, norms: list[float], role: str) -> Rate:
        rate = Rate.through(MESHES[1:], np.diff(norms), title, "cells a side", r"gain in $\ell$")
        return rate.near(-2, role=role)

    flows, at_a_point = [Flow(Darcy(mesh=n)) for n in MESHES], point_value_norms()
    yield settling("ℓ settles for integrals", [f.gram_norm(f.moments) for f in flows], "sharp")
    yield settling("ℓ settles for a point value, d = 2", at_a_point, "control")
    gained = np.diff(at_a_point)
    yield Values.close(
        "A point value's ℓ gains ln 2/(2π) at each halving",
        "last gain",
        gained[-1],
        np.log(2) / (2 * np.pi),
        abs(gained[-1] - gained[-2]),
    )
