"""Lemma 2.3: the forward map is bounded and Lipschitz.

(i)   0 ≤ u_β ≤ u_(inf β) ≤ u_(β = 0) for h ≥ 0, by the maximum principle.
(ii)  𝒢′δ = −S(A + β)⁻¹e^θδ(A + β)⁻¹Sh. As x/(1 + x)² ≤ ¼, (A + β)⁻¹β(A + β)⁻¹ ≤ A⁻¹/4, so
      ‖𝒢(θ₁) − 𝒢(θ₂)‖ ≤ ¼c₁‖h‖ sup|δ|, with c_j = 2/(k_j sinh 2k_jH).
(iii) Tested with a point value: sup|𝒢(θ₁) − 𝒢(θ₂)| ≤ ¼(2Σc_j)^½ (Σc_j h_j²)^½ sup|δ|.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from solvers.problems.black_box import OURS, Solver
from solvers.setups import Robin
from theory_checks.claims.rsgk._forward import SINE, Forward, control, sup
from theory_checks.claims.rsgk._settings import Examples, Floor, Height, Mesh, Radius, ThinHeight
from theory_checks.claims.rsgk._sines import Sines
from theory_checks.evidence.bound import Bound
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.lipschitz import MARGIN
from theory_checks.studies.strategies import (
    Field,
    Pair,
    bounded,
    close_constants,
    constant,
    pairs,
    sobolev,
)

FINER = {"mesh": (200, 40), "examples": 1000}
FEWER = {"mesh": (60, 12), "examples": 20}
SLIPPERY = close_constants(-1, 0.1)
HALVED = "With half the constant"
FREE_SIDES = r"Without $u = 0$ on the sides, for $h = 1$ and small $\beta$"


@claim(
    "rsgk-forward-bound",
    "The observations are uniformly bounded",
    source="RSGK Lemma 2.3(i)",
    statement=r"If $h \ge 0$ and $\|\beta\|_{H^1} \le M$, then $\sup|\mathcal{G}(\theta)| \le U$.",
    tested=r"For every bounded $\theta$, $\sup|\mathcal{G}(\theta)|$ is at most its value for the "
    r"constant $\inf\beta$, a sine series. So $U$ needs no $M$. The control drops $h \ge 0$.",
    covers=["RSGK Lemma 2.3(i)", "RSGK Assumption 3"],
    paper=FINER,
    equation="robin-laplace",
    external=FEWER,
)
def forward_bound(
    seed: SeedSequence,
    map: Map,
    solver: Solver = OURS,
    *,
    mesh: Mesh = (100, 20),
    height: ThinHeight = 0.2,
    floor: Floor = 0.1,
    radius: Radius = 4.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    setup, sines = Robin(mesh=mesh, height=height), Sines(height, 2048)

    def trial(title: str, setup: Robin, uniform: bool, **fields: Any) -> Bound:
        forward = Forward(setup, floor, solver)
        modes = sines.coefficients(setup.h)[:, None] * sines.at(forward.slab.nodes)

        def ratio(forward: Forward, theta: Field) -> float:
            least = floor if uniform else forward.beta(theta).min()
            return float(sup(forward(theta)[0]) / sup(sines.gain(least) @ modes))

        shared, ends = forward.coarse.slab.nodes, close_constants(-radius, 2 * radius)
        change = forward.mesh_error(lambda forward: forward(ends) @ forward.slab.at(shared).T)
        error = np.max(sup(change) / sup(forward(ends)))
        cases = (sobolev if uniform else bounded)(radius)
        return forward.attack(
            title, cases, ratio, seed, examples=examples, tolerance=error, **fields
        )

    title = r"$U$ is the value for the constant $m_\beta$"
    yield trial(title, setup, True, witness=constant(-12), role="paper")
    title = r"The surface value is largest for the constant $\inf\beta$"
    yield trial(title, setup, False, witness=constant(0))
    title = r"With the flux $\sin 2\pi x$, which changes sign"
    halves = Field("layers", (0, -1, -1, -1, 1, 1, 1), radius)
    yield trial(title, setup.but(h="sin(2*pi*x)"), False, **control(halves))


@claim(
    "rsgk-forward-lipschitz",
    "The forward map is Lipschitz into L²",
    source="RSGK Lemma 2.3(ii)",
    statement=r"If $\sup|\theta_i| \le M$, then $\|\mathcal{G}(\theta_1) - \mathcal{G}(\theta_2)\|"
    r"_{L^2} \le K \sup|\theta_1 - \theta_2|$.",
    tested=r"On the slab, $K = \|h\|_{L^2}/(2\pi \sinh 2\pi H)$ for every $M$ and $m_\beta \ge 0$. "
    r"Close constants attain it when $h = \sin\pi x$.",
    covers=["RSGK Lemma 2.3(ii)"],
    paper=FINER,
    equation="robin-laplace",
    external=FEWER,
)
def forward_lipschitz(
    seed: SeedSequence,
    map: Map,
    solver: Solver = OURS,
    *,
    mesh: Mesh = (100, 20),
    height: Height = 0.2,
    floor: Floor = 0.1,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    setup, sines = Robin(mesh=mesh, height=height), Sines(height)
    cases = pairs(bounded(radius))

    def trial(title: str, forward: Forward, share: float = 1, **fields: Any) -> Bound:
        k = np.linalg.norm(sines.coefficients(forward.setup.h)) / np.sinh(2 * np.pi * height)

        def ratio(forward: Forward, pair: Pair) -> float | None:
            return forward.quotient(pair, forward.l2, share * k / (2 * np.pi))

        error = _mesh_error(forward, ratio, sines)
        return forward.attack(
            title, cases, ratio, seed, examples=examples, tolerance=error, **fields
        )

    yield trial("With the flux of Section 4", Forward(setup, floor, solver), role="paper")
    title = r"The constant is attained for $h = \sin\pi x$"
    yield trial(title, Forward(setup.but(h=SINE), 0, solver), witness=_witness(sines))
    if solver.ours:
        yield trial(FREE_SIDES, Forward(setup.but(h="1", free_sides=True)), **control(SLIPPERY))
    else:  # a user's solver has fixed sides
        yield trial(HALVED, Forward(setup.but(h=SINE), 0, solver), 0.5, **control(_witness(sines)))


@claim(
    "rsgk-forward-sup-continuity",
    "The forward map is Hölder continuous into the sup norm",
    source="RSGK Lemma 2.3(iii)",
    statement=r"On a ball of $H^1$, $\sup|\mathcal{G}(\theta_1) - \mathcal{G}(\theta_2)| \le "
    r"C \sup|\theta_1 - \theta_2|^\alpha$ for some $\alpha > 0$. The proof gives $\alpha = 1/2$.",
    tested=r"The exponent is 1, with $C = \frac14 (2\sum c_j)^{1/2} (\sum c_j h_j^2)^{1/2}$, where "
    r"$c_j = 2/(j\pi \sinh 2j\pi H)$. Close constants reach $(c_1/\sum c_j)^{1/2}$ of it.",
    covers=["RSGK Lemma 2.3(iii)", "RSGK Assumption 2"],
    paper=FINER,
    equation="robin-laplace",
    external=FEWER,
)
def forward_sup_continuity(
    seed: SeedSequence,
    map: Map,
    solver: Solver = OURS,
    *,
    mesh: Mesh = (100, 20),
    height: Height = 0.2,
    floor: Floor = 0.1,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    setup, sines = Robin(mesh=mesh, height=height), Sines(height)
    cases, c = pairs(sobolev(radius)), sines.coupling

    def ratio_for(flux: str, share: float = 1) -> Callable[[Forward, Pair], float | None]:
        scale = np.sqrt(2 * c.sum() * (c @ sines.coefficients(flux) ** 2)) / 4
        return partial(Forward.quotient, norm=sup, scale=share * scale)

    rate = Forward(setup, floor, solver).exponent("The Hölder exponent")
    yield rate.at_least(0.5)
    yield rate.near(1, MARGIN)
    forward, ratio, share = (
        Forward(setup.but(h=SINE), 0, solver),
        ratio_for(SINE),
        np.sqrt(c[0] / c.sum()),
    )
    error = _mesh_error(forward, ratio, sines)
    search = {"examples": examples, "tolerance": error}
    title = "The Lipschitz constant into the sup norm"
    bound = forward.attack(
        title, cases, ratio, seed, witness=_witness(sines), attains=0.99 * share, **search
    )
    yield bound
    yield Values.close("What close constants reach", "ratio", bound.witness or 0, share, error)
    if not solver.ours:
        yield forward.attack(
            HALVED, cases, ratio_for(SINE, 0.5), seed, **control(_witness(sines)), **search
        )
        return
    free = Forward(setup.but(h="1", free_sides=True))
    yield free.attack(FREE_SIDES, cases, ratio_for("1"), seed, **control(SLIPPERY), **search)


def _witness(sines: Sines) -> Pair:
    """Close constants about β = π tanh πH, where β/(π tanh πH + β)² is largest."""
    return close_constants(np.log(sines.stiffness[0]) - 5e-4, 1e-3)


def _mesh_error(
    forward: Forward, ratio: Callable[[Forward, Pair], float | None], sines: Sines
) -> float:
    return float(forward.mesh_error(lambda forward: ratio(forward, _witness(sines)) or 0.0))
