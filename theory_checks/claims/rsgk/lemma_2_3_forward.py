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

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples, Floor, Height, Radius, SlabMesh, ThinHeight
from theory_checks.claims.models.robin_forward import NO_DRAG, RESOLVES_THE_FLUX, SINE, Forward, sup
from theory_checks.claims.models.robin_sines import Sines
from theory_checks.evidence.bound import Bound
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
from theory_solvers.problems.point_solvers import OURS, Solver
from theory_solvers.setups import Formula, Robin

FINER = {"mesh": (200, 40), "examples": 1000}
FEWER = {"mesh": (60, 12), "examples": 20}
SLIPPERY = close_constants(-1, 0.1)
HALVED = "With half the constant"
FREE_SIDES = r"Without $u = 0$ on the sides, for $h = 1$ and small $\beta$"


def l2_constant(sines: Sines, flux: Formula) -> float:
    """K = ¼c₁‖h‖ of (ii)."""
    return float(sines.coupling[0] * np.linalg.norm(sines.coefficients(flux)) / 4)


def sup_constant(sines: Sines, flux: Formula) -> float:
    """C = ¼(2Σc_j)^½ (Σc_j h_j²)^½ of (iii)."""
    c, h = sines.coupling, sines.coefficients(flux)
    return float(np.sqrt(2 * c.sum() * (c @ h**2)) / 4)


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
    needs=RESOLVES_THE_FLUX,
)
def forward_bound(
    seed: SeedSequence,
    solver: Solver = OURS,
    *,
    mesh: SlabMesh = (100, 20),
    height: ThinHeight = 0.2,
    floor: Floor = 0.1,
    radius: Radius = 4.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    hunt, setup, sines = (
        Hunt(seed, examples, paired=True),
        Robin(mesh=mesh, height=height),
        Sines(height, 2048),
    )

    def trial(title: str, setup: Robin, uniform: bool, **fields: Any) -> Bound:
        forward = Forward(setup, floor, solver)
        modes = sines.coefficients(setup.h)[:, None] * sines.at(forward.slab.nodes)

        def ratio(forward: Forward, theta: Field) -> float:
            least = floor if uniform else forward.beta(theta).min()
            return float(sup(forward(theta)[0]) / sup(sines.gain(least) @ modes))

        shared, ends = forward.coarse.slab.nodes, close_constants(-radius, 2 * radius)
        change = forward.mesh_error(lambda forward: forward(ends) @ forward.slab.at(shared).T)
        error = np.max(sup(change) / sup(forward(ends)))
        cases = sobolev(radius) if uniform else bounded(radius)
        return hunt(title, cases, ratio, forward, tolerance=error, **fields)

    title = r"$U$ is the value for the constant $m_\beta$"
    yield trial(title, setup, uniform=True, witness=NO_DRAG, role="paper")
    title = r"The surface value is largest for the constant $\inf\beta$"
    yield trial(title, setup, uniform=False, witness=constant(0))
    title = r"With the flux $\sin 2\pi x$, which changes sign"
    halves = Field("layers", (0, -1, -1, -1, 1, 1, 1), radius)
    yield trial(title, setup.but(h="sin(2*pi*x)"), uniform=False, witness=halves, role="control")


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
    needs=RESOLVES_THE_FLUX,
)
def forward_lipschitz(
    seed: SeedSequence,
    solver: Solver = OURS,
    *,
    mesh: SlabMesh = (100, 20),
    height: Height = 0.2,
    floor: Floor = 0.1,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    setup, sines = Robin(mesh=mesh, height=height), Sines(height)
    hunt, cases = Hunt(seed, examples, paired=True), pairs(bounded(radius))

    def trial(title: str, forward: Forward, share: float = 1, **fields: Any) -> Bound:
        scale = share * l2_constant(sines, forward.setup.h)
        ratio = partial(Forward.quotient, norm=forward.l2, scale=scale)
        error = _mesh_error(forward, lambda f, pair: f.quotient(pair, f.l2, scale), sines)
        return hunt(title, cases, ratio, forward, tolerance=error, **fields)

    yield trial("With the flux of Section 4", Forward(setup, floor, solver), role="paper")
    one_mode, title = (
        Forward(setup.but(h=SINE), 0, solver),
        r"The constant is attained for $h = \sin\pi x$",
    )
    yield trial(title, one_mode, witness=_witness(sines))
    free = Forward(setup.but(h="1", free_sides=True), 0, solver)
    if solver.accepts(free.setup):
        yield trial(FREE_SIDES, free, witness=SLIPPERY, role="control")
    else:
        yield trial(HALVED, one_mode, share=0.5, witness=_witness(sines), role="control")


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
    needs=RESOLVES_THE_FLUX,
)
def forward_sup_continuity(
    seed: SeedSequence,
    solver: Solver = OURS,
    *,
    mesh: SlabMesh = (100, 20),
    height: Height = 0.2,
    floor: Floor = 0.1,
    radius: Radius = 4.0,
    examples: Examples = 200,
) -> Iterator[Evidence]:
    setup, sines = Robin(mesh=mesh, height=height), Sines(height)
    hunt, cases, witness = (
        Hunt(seed, examples, paired=True),
        pairs(sobolev(radius)),
        _witness(sines),
    )

    def ratio_for(flux: Formula, share: float = 1) -> Callable[[Forward, Pair], float | None]:
        return partial(Forward.quotient, norm=sup, scale=share * sup_constant(sines, flux))

    rate = Forward(setup, floor, solver).exponent("The Hölder exponent", seed)
    yield rate.at_least(1 / 2)  # what the proof gives
    yield rate.near(1, MARGIN, headline="forward", note="")
    one_mode, ratio = Forward(setup.but(h=SINE), 0, solver), ratio_for(SINE)
    reached = np.sqrt(sines.coupling[0] / sines.coupling.sum())
    error = _mesh_error(one_mode, ratio, sines)
    search = partial(hunt, cases=cases, tolerance=error)
    if solver.has_operators:  # a user's solver has its budget spent on the sharp form below
        title, section_4 = (
            "With the flux of Section 4, on the ball of $H^1$",
            Forward(setup, floor, solver),
        )
        yield search(title, ratio=ratio_for(Robin.h), on=section_4, role="paper")
    title = "The Lipschitz constant into the sup norm"
    bound = search(title, ratio=ratio, on=one_mode, witness=witness, attains=0.99 * reached)
    yield bound
    yield Values.close("What close constants reach", "ratio", bound.witness or 0, reached, error)
    free = Forward(setup.but(h="1", free_sides=True), 0, solver)
    if solver.accepts(free.setup):
        yield search(FREE_SIDES, ratio=ratio_for("1"), on=free, witness=SLIPPERY, role="control")
    else:
        yield search(
            HALVED, ratio=ratio_for(SINE, 0.5), on=one_mode, witness=witness, role="control"
        )


def _witness(sines: Sines) -> Pair:
    """Close constants about β = π tanh πH, where β/(π tanh πH + β)² is largest."""
    return close_constants(np.log(sines.stiffness[0]) - 5e-4, 1e-3)


def _mesh_error(
    forward: Forward, ratio: Callable[[Forward, Pair], float | None], sines: Sines
) -> float:
    return float(forward.mesh_error(lambda forward: ratio(forward, _witness(sines)) or 0.0))
