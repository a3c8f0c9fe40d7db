"""Corollary 8: functionals 𝒢 of the pressure, whose representers have Gram norm ℓ, obey

|𝒢(u)| ≤ B·e^M,    |𝒢(u₁) − 𝒢(u₂)| ≤ B·e^M·sup|u₁ − u₂|,    B = Q√ℓ.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Dimensions, Examples, Mesh, Radius
from theory_checks.claims.models.darcy_flow import REFINEMENTS, Flow, cells
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import bounded, close_constants, constant, pairs
from theory_solvers.arrays import Array
from theory_solvers.setups import Darcy


def size(flow: Flow, u: Array, exponent: float = 1) -> float | None:
    right = flow.gain * np.exp(exponent * np.abs(u).max())
    return quotient(float(np.linalg.norm(flow.observe(u))), right)


def sensitivity(flow: Flow, u: Array) -> float | None:
    first, second = flow.observe(u)
    right = flow.gain * np.exp(np.abs(u).max()) * np.abs(u[0] - u[1]).max()
    return quotient(float(np.linalg.norm(first - second)), right, float(np.linalg.norm(first)))


@claim(
    "ds-observation-functional",
    "Bounded functionals of the pressure inherit both estimates",
    source="DS Corollary 8",
    statement=r"For functionals in $H^{-1}$, $|\mathcal{G}(u)| \le Ce^{2M}$ and "
    r"$|\mathcal{G}(u_1) - \mathcal{G}(u_2)| \le Ce^{4M}\|u_1 - u_2\|_\infty$.",
    tested=r"Both hold with $Be^M$, where $B = Q\sqrt{\ell}$ and $\ell$ is the top eigenvalue of "
    r"the representers' Gram matrix, both from sine series. The solver's own $\ell$ settles as "
    r"the mesh is refined.",
    covers=["DS Corollary 8", "DS Assumption 12(i)"],
    paper={"mesh": 64, "examples": 1000},
)
def observation_functional(
    seed: SeedSequence,
    *,
    d: Dimensions = (1, 2, 3),
    mesh: Mesh = 32,
    radius: Radius = 4.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    hunt, fields = Hunt(seed, examples), bounded(radius)
    lowest, lowest_pair = constant(-radius), close_constants(-radius, 0.002)
    for dimension in d:
        flow = Flow(Darcy(dimension, cells(dimension, mesh)))
        share = flow.attains(norms=2)
        yield hunt(f"Size, d = {dimension}", fields, size, flow, witness=lowest, attains=share)
        title = f"Lipschitz constant, d = {dimension}"
        yield hunt(title, pairs(fields), sensitivity, flow, witness=lowest_pair, attains=share)
    yield hunt("Size, with exponent 2M", fields, partial(size, exponent=2), flow, role="paper")

    def settling(title: str, norms: list[float], role: str) -> Rate:
        """Linear elements miss a bounded functional's norm by h²."""
        gains = np.diff(norms)
        rate = Rate.through(REFINEMENTS[1:], gains, title, "cells a side", r"gain in $\ell$")
        return rate.near(-2, role=role)

    flows = [Flow(Darcy(mesh=n)) for n in REFINEMENTS]
    for_integrals = [flow.gram_norm(flow.moments) for flow in flows]
    at_a_point = [flow.gram_norm(flow.at_centre()) for flow in flows]  # the Green's function there
    yield settling("ℓ settles for integrals", for_integrals, "sharp")
    yield settling("ℓ settles for a point value, d = 2", at_a_point, "control")
    gained = np.diff(at_a_point)
    yield Values.close(
        "A point value's ℓ gains ln 2/(2π) at each halving",
        "last gain",
        gained[-1],
        np.log(2) / (2 * np.pi),
        abs(gained[-1] - gained[-2]),
    )
