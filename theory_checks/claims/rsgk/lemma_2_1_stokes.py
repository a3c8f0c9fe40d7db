"""Lemma 2.1: the Stokes problem is well posed, Lipschitz in θ, and (mostly) injective.

For constant β, top stress (τ, 0) and body force (g, 0), the flow is the shear
u = ((τ + gH)(1/β + y) − gy²/2, 0), which Taylor-Hood elements reproduce exactly.
Differentiating the weak form bounds the energy norm of u̇ by sup|δ| times that of u. So the work
W = ‖∇u‖² + ∫β|u|² has |ln W(θ₁) − ln W(θ₂)| ≤ sup|δ|.

On the bed the operator is K + e^θ, and (K + e^θ)⁻¹e^θ(K + e^θ)⁻¹ ≤ K⁻¹/4. That gives a Lipschitz
constant into the sup norm which holds for every θ: see `_sup_constant`.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples, Floor, Height, Radius, SlabMesh
from theory_checks.claims.models.robin_forward import (
    EMBEDDING,
    GRID,
    HYDROSTATIC,
    LEAST_CHANGE,
    NO_DRAG,
    SHEAR,
    Forward,
    h1_norm,
    section_4_truth,
    sup,
)
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.lipschitz import MARGIN
from theory_checks.studies.search import SOLVER_ERROR, quotient
from theory_checks.studies.strategies import Field, Pair, bounded, close_constants, pairs, sobolev
from theory_solvers.arrays import Array
from theory_solvers.priors.robin import robin_prior
from theory_solvers.problems.point_solvers import OURS, Solver
from theory_solvers.problems.robin import TRUTH
from theory_solvers.setups import STOKES

FINER = {"mesh": (80, 16), "examples": 500}
EXACT = 100 * SOLVER_ERROR
STOKES_ROUNDING = 100  # times the solver's error, in ln W: rounding grows like 1/β, and β ≥ 0.01
DRAGS = np.array([0.1, 1.0, 10.0])


def shear_speed(stress: float, force: float, drag: Array, height: float) -> Array:
    """Of the shear flow, on the surface."""
    return (stress + force * height) * (1 / drag + height) - force * height**2 / 2


@claim(
    "rsgk-stokes-well-posed",
    "The Robin-Stokes problem has one solution",
    source="RSGK Lemma 2.1(i)",
    statement=r"For $\beta = m_\beta + e^\theta$ with $\theta \in L^\infty$ there is one solution "
    r"in $H^1$, with a bound (27) that does not depend on $\theta$.",
    tested=r"Under a unit shear stress the energy is at most $1/m_\beta + H$. The exact shear flow "
    "is reproduced, and the basal drag balances the loads of Section 4.",
    covers=["RSGK Lemma 2.1(i)"],
    paper=FINER,
)
def stokes_well_posed(
    seed: SeedSequence,
    *,
    mesh: SlabMesh = (40, 8),
    height: Height = 0.2,
    floor: Floor = 0.5,
    radius: Radius = 5.0,
    examples: Examples = 50,
) -> Iterator[Evidence]:
    shear, fields = SHEAR.but(mesh=mesh, height=height), bounded(radius)

    def ratio(forward: Forward, theta: Field) -> float:
        return float(forward.work(forward(theta))[0] / (1 / floor + height))

    title = r"The energy is bounded uniformly in $\theta$"
    hunt = Hunt(seed, examples, paired=True)
    yield hunt(title, fields, ratio, Forward(shear, floor), witness=NO_DRAG, role="paper")
    pulled = Forward(shear.but(f=("5", "0")))
    top = shear_speed(1, 5, DRAGS, height)
    found = _at_constants(pulled, DRAGS) / top[:, None, None]
    labels = [f"relative error at β = {b:g}" for b in DRAGS]
    errors = np.abs(found - [1, 0]).max(axis=(1, 2))
    yield Values.close("The exact shear flow under gravity", labels, errors, 0, EXACT)

    forward = Forward(STOKES.but(mesh=mesh, height=height), floor)
    bottom, beta = forward.slab.condensed.operator, forward.beta(section_4_truth)
    velocity = (bottom.system.operand @ bottom.solve(beta)[0]).reshape(-1, 2)
    drag, loads = (bottom.system.weights * beta[0]) @ velocity, [10 + 5 * height, 5 * height]
    title = r"$\int \beta u$ balances the loads of Section 4"
    yield Values.close(title, ["along", "across"], drag, loads, EXACT)
    title = r"Without the floor $m_\beta$, coercivity is lost"
    yield hunt(title, fields, ratio, Forward(shear), witness=NO_DRAG, role="control")


@claim(
    "rsgk-stokes-lipschitz",
    "The surface velocity is Hölder continuous in θ",
    source="RSGK Lemma 2.1(ii)",
    statement=r"On a ball of $H^1$, $\sup|\mathcal{G}(\theta_1) - \mathcal{G}(\theta_2)| \le C "
    r"\|\theta_1 - \theta_2\|_{H^1}^\alpha$ for some $\alpha > 0$. The proof gives $\alpha = 1/4$.",
    tested=r"The exponent is 1, with an explicit $C$ that comes from the operator for $\beta = "
    r"m_\beta$ alone. The logarithm of the energy is Lipschitz in $\sup|\theta_1 - "
    r"\theta_2|$ with constant 1. For the shear flow and constant $\theta$, $C = 1/(4m_\beta)$.",
    covers=["RSGK Lemma 2.1(ii)"],
    paper=FINER,
    equation="robin-stokes",
    external={"mesh": (20, 4), "examples": 30},
)
def stokes_lipschitz(
    seed: SeedSequence,
    solver: Solver = OURS,
    *,
    mesh: SlabMesh = (40, 8),
    height: Height = 0.2,
    floor: Floor = 0.5,
    radius: Radius = 4.0,
    examples: Examples = 50,
) -> Iterator[Evidence]:
    shear = SHEAR.but(mesh=mesh, height=height)
    section_4 = Forward(STOKES.but(mesh=mesh, height=height), floor, solver)
    rate = section_4.exponent("The Hölder exponent", seed)
    yield rate.at_least(1 / 4)  # what the proof gives
    yield rate.near(1, MARGIN)

    def ratio(forward: Forward, pair: Pair) -> float | None:
        first, second = np.log(forward.work(forward(pair)))
        return forward.per_step(pair, abs(first - second), scale=1, size=STOKES_ROUNDING)

    title, witness = r"$|\ln W_1 - \ln W_2| \le \sup|\delta|$", close_constants(np.log(0.01), 0.1)
    hunt = Hunt(seed, examples, paired=True)
    yield hunt(title, pairs(bounded(radius)), ratio, Forward(shear, 0, solver), witness=witness)

    if solver.has_operators:  # the constant is read from the matrices
        cases, sheared = pairs(sobolev(radius)), Forward(shear, floor, solver)
        title = r"Into the sup norm from the ball of $H^1$, with the load of Section 4"
        yield hunt(title, cases, _from_h1(_sup_constant(section_4)), section_4, role="paper")
        constant, steepest = _sup_constant(sheared), close_constants(np.log(floor) - 0.005, 0.01)
        reached = 1 / (4 * floor) / (EMBEDDING * constant)
        search = partial(hunt, cases=cases, on=sheared, witness=steepest)
        title = "The same for the shear flow"
        yield search(title, ratio=_from_h1(constant), attains=0.99 * reached)
        title = "With half of what close constants reach"
        yield search(title, ratio=_from_h1(reached * constant / 2), role="control")

    def at_constants(title: str, forward: Forward, **fields: Any) -> Values:
        thetas = np.log(floor) + np.array([-4.0, -2.0, 0.0, 2.0])
        found = [forward.quotient(close_constants(t, 0.1), sup, 1 / (4 * floor)) for t in thetas]
        labels, least = [f"ratio at θ = {t:.3g}" for t in thetas], [0, 0, 0.99, 0]
        return Values.inside(title, labels, np.array(found, dtype=float), least, 1, **fields)

    yield at_constants(
        r"The shear flow's constant is $1/(4m_\beta)$", Forward(shear, floor, solver)
    )
    title = r"Without the floor, the quotient grows like $e^{-\theta}$"
    yield at_constants(title, Forward(shear, 0, solver), role="control")


@claim(
    "rsgk-stokes-injective",
    "The surface velocity determines the drag",
    source="RSGK Lemma 2.1(iii)",
    statement=r"The map from $\theta \in H^1$ to the surface velocity is injective.",
    tested="Injectivity on a function space cannot be checked numerically, and it needs a load "
    "that makes the fluid slide (rsgk-erratum-injectivity). In its place: for Section 4's load "
    "the Jacobian in five coefficients has full rank, with a least singular value that two "
    r"meshes agree on; and a constant $\beta$ is recovered exactly from the shear flow.",
    covers=["RSGK Lemma 2.1(iii)"],
    paper={"mesh": (80, 16)},
    needs={"40 × 8 cells": lambda mesh: mesh[0] >= 40 and mesh[1] >= 8},
)
def stokes_injective(*, mesh: SlabMesh = (40, 8), height: Height = 0.2) -> Iterator[Evidence]:
    moving, still = (Forward(s.but(mesh=mesh, height=height)) for s in (STOKES, HYDROSTATIC))
    least, label = _least_singular_value(moving), "least singular value"
    yield Values.inside("The Jacobian has full rank", label, least, EXACT, role="paper")
    coarse = _least_singular_value(moving.coarse)
    yield Values.close("A mesh half as fine agrees to 5%", label, coarse, least, 0.05 * least)
    speed = _at_constants(Forward(SHEAR.but(mesh=mesh, height=height)), DRAGS)[:, :, 0].mean(axis=1)
    labels = [f"β = {b:g}" for b in DRAGS]
    title = r"$\beta = 1/(u - H)$ for the shear flow"
    yield Values.close(title, labels, 1 / (speed - height), DRAGS, EXACT * DRAGS)
    title = "Under a hydrostatic load nothing moves"
    yield Values.inside(title, label, _least_singular_value(still), EXACT, role="control")


def _inside(forward: Forward) -> Array:
    """Marks the surface values on Γ, which the lemma keeps away from the ends."""
    return np.repeat(np.abs(forward.slab.nodes - 0.5) <= 0.4, 2)


def _sup_constant(forward: Forward) -> float:
    """¼ max (sᵀK⁻¹s)^½ (bᵀK⁻¹b)^½, where K is the operator on the bed for β = m, b is the load
    there, and s takes the bed's velocity to one component at one point of Γ."""
    small = forward.slab.condensed
    system, rows = small.operator.system, (small.basis @ small.output)[_inside(forward)]
    at_floor = system.fixed + system.varying(np.full(len(system.weights), forward.floor)).toarray()
    vectors = np.vstack([system.load, rows])
    load, *points = np.vecdot(vectors, np.linalg.solve(at_floor, vectors.T).T)
    return float(np.sqrt(load * max(points)) / 4)


def _from_h1(constant: float) -> Callable[[Forward, Pair], float | None]:
    """The lemma's left side over its right, with α = 1 and C = c·constant."""

    def ratio(forward: Forward, pair: Pair) -> float | None:
        first, second = forward(pair)[:, _inside(forward)]
        change, size = float(sup(first - second)), float(sup(first))
        right = EMBEDDING * constant * h1_norm(np.diff(pair(GRID), axis=0)[0])
        return quotient(change, right, size) if change > LEAST_CHANGE * size else None

    return ratio


def _at_constants(forward: Forward, drags: Array) -> Array:
    """The surface velocity: (drags, nodes, components)."""
    return forward.surface(np.outer(drags, 1 + 0 * forward.slab.bottom)).reshape(len(drags), -1, 2)


def _least_singular_value(forward: Forward) -> float:
    slab = forward.slab
    jacobian = slab.model(robin_prior("matern", 1, 2, 1.0)).jacobian(TRUTH[None])[0]
    return float(np.linalg.svd(slab.l2 @ slab.condensed.basis @ jacobian, compute_uv=False)[-1])
