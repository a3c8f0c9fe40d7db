"""Hypotheses and dependencies that RSGK's preprint leaves out, each with a counterexample.

They are model-derived, and not refereed.
"""

from collections.abc import Iterator

import numpy as np

from theory_checks.claims.kit import corrected, erratum, printed
from theory_checks.claims.models.corners import MARGIN, junction
from theory_checks.claims.models.robin_experiments import (
    HALF_WIDTH,
    PUBLISHED_HALF_WIDTHS,
    TRUTH_AS_PRINTED,
)
from theory_checks.claims.models.robin_forward import HYDROSTATIC, SINE, Forward, sup
from theory_checks.evidence.values import Values
from theory_checks.studies.strategies import close_constants
from theory_solvers.arrays import Array
from theory_solvers.problems import assembled, problem
from theory_solvers.problems.robin import TRUTH, coefficient_names
from theory_solvers.problems.slab import surface_unknowns
from theory_solvers.setups import STOKES, Robin

PAIR = close_constants(0, 1)
LAPLACE = Robin(mesh=(50, 10), h=SINE)
WEAKER = 1000
# u = (y², 0) and p = 0: on the bed both the velocity and the stress vanish.
STUCK = STOKES.but(h=("2*y", "0"), f=("-2", "0"))


def _with_weak_flux() -> tuple[Forward, Forward]:
    return Forward(LAPLACE, 0.1), Forward(LAPLACE.but(h=f"{SINE}/{WEAKER}"), 0.1)


@erratum(
    "rsgk-erratum-forward-constants",
    "The forward map's constants depend on the flux",
    source="RSGK, Lemma 2.3(ii) and (iii)",
    printed=r"The constants are $K(\mathcal{O}, m_\beta, M)$ and $C(\mathcal{O}, m_\beta, M)$.",
    finding="The solution is linear in $h$, so both grow in proportion to it. They need the bound "
    "$M_h$ of Assumption 3, which part (i) and equation (63) carry. Nothing else changes.",
    covers=["RSGK Lemma 2.3(ii)", "RSGK Lemma 2.3(iii)"],
)
def forward_constants() -> Iterator[Values]:
    strong, weak = ([f.quotient(PAIR, norm, 1) for norm in (f.l2, sup)] for f in _with_weak_flux())
    growth = np.array(strong, dtype=float) / np.array(weak, dtype=float)
    labels = [
        f"growth of the quotient in {n}, for {WEAKER} times the flux" for n in ("L²", "sup norm")
    ]
    yield printed(Values.close("As printed: independent of $h$", labels, growth, 1, 1e-6))
    yield corrected(
        Values.close("Corrected: proportional to $h$", labels, growth, WEAKER, 1e-6 * WEAKER)
    )


@erratum(
    "rsgk-erratum-stability-constant",
    "The Hölder stability constant needs a lower bound on the flux",
    source="RSGK, Lemma 2.4(ii) and its proof",
    printed=r"$K_2$ depends on $h$ through the upper bound $M_h$ alone, and $u \ge \eta > 0$ away "
    r"from the ends of the Robin boundary, with $\eta$ independent of $h$.",
    finding="Dividing $h$ by $n$ keeps Assumption 3, and divides $u$ and the distance of the "
    r"data by $n$. So $\eta \to 0$, and $K_2$ grows like $n^\sigma$. With constants that depend "
    "on $h$, as in part (i), this objection falls away; Theorem 3.1 has one fixed $h$.",
    covers=["RSGK Lemma 2.4(ii)"],
)
def stability_constant() -> Iterator[Values]:
    def measures(forward: Forward) -> list[float]:
        bottom, (first, second) = forward.slab.condensed.operator, forward(PAIR)
        inside = np.abs(bottom.system.nodes[:, 0] - 0.5) < 0.4
        return [
            bottom.solve(forward.beta(PAIR))[:, inside].min(),
            float(forward.l2(first - second)),
        ]

    strong, weak = (np.array(measures(forward)) for forward in _with_weak_flux())
    labels = [f"{n}, with h/{WEAKER} over with h" for n in ("least u", "distance of the data")]
    yield printed(
        Values.close("As printed: independent of the size of $h$", labels, weak / strong, 1, 1e-6)
    )
    yield corrected(
        Values.close(
            "Corrected: proportional to $h$", labels, weak / strong, 1 / WEAKER, 1e-6 / WEAKER
        )
    )


@erratum(
    "rsgk-erratum-injectivity",
    "Injectivity needs a load that makes the fluid slide on its bed",
    source="RSGK, Lemma 2.1(iii)",
    printed=r"For any $h$ and $\rho g$ in $L^2$, the surface velocity determines $\theta$.",
    finding=r"If $h = -p\nu$ on the top and sides, for a hydrostatic pressure $p$ that vanishes "
    r"on a flat bed, then $u = 0$ for every $\beta$, though neither load is zero. The statement "
    r"needs $u \ne 0$ on the bed. Motion is not enough: a flow that is at rest on the bed, with no "
    r"stress there, solves the problem for every $\beta$. The load of Section 4 makes it slide.",
    covers=["RSGK Lemma 2.1(iii)"],
)
def injectivity() -> Iterator[Values]:
    def told_apart(title: str, setup: Robin) -> Values:
        first, second = Forward(setup.but(mesh=(40, 8)), 0.1)(PAIR)
        label = "largest difference of the velocities for θ = 0 and θ = 1"
        return Values.inside(title, label, sup(first - second), low=1e-8)

    yield printed(told_apart("As printed: any load, here a hydrostatic one", HYDROSTATIC))
    yield printed(told_apart("Nor is it enough that the fluid moves", STUCK))
    yield corrected(told_apart("Corrected: a load that makes it slide, as in Section 4", STOKES))
    speed = sup(Forward(STUCK.but(mesh=(40, 8)), 0.1)(PAIR))
    title, labels = "The second fluid does move", ["surface speed at θ = 0", "at θ = 1"]
    yield corrected(Values.close(title, labels, speed, STUCK.height**2, 1e-8))


@erratum(
    "rsgk-erratum-corner-angle",
    "The corner regularity needs angles of at most π",
    source="RSGK, Lemma A.1 with Assumption 1",
    printed=r"$u \in H^{1+s}$ for every $s < 1/2$. Assumption 1 does not restrict the angles at "
    "which the boundary conditions change.",
    finding=r"At an interior angle $\omega$ the limit is $s < \pi/(2\omega)$, which is under "
    r"$1/2$ for $\omega > \pi$. The lemma needs $\omega \le \pi$, as in the rectangle of Section "
    "4. Its uses need only some $s > 0$, which every angle allows.",
    covers=["RSGK Lemma A.1", "RSGK Assumption 1"],
)
def corner_angle() -> Iterator[Values]:
    rate, label = junction(1.5 * np.pi, "").slope, "rate of convergence in energy at ω = 3π/2"
    yield printed(Values.inside("As printed: $1/2$ at every angle", label, rate, low=0.5 - MARGIN))
    yield corrected(Values.close(r"Corrected: $\pi/(2\omega)$", label, rate, 1 / 3, MARGIN))


@erratum(
    "rsgk-erratum-surface-height",
    "The observed surface is at height 0.2",
    source="RSGK, Section 4.1",
    printed=r"$\mathcal{O} = (0,1) \times (0,0.2)$, with $\Gamma = (0,1) \times \{1\}$.",
    finding=r"That segment is not on the boundary. The surface is $(0,1) \times \{0.2\}$.",
    covers=["RSGK Section 4"],
)
def surface_height() -> Iterator[Values]:
    heights = assembled.system(LAPLACE).nodes[surface_unknowns(LAPLACE), 1]
    labels, ends = ["lowest surface node", "highest surface node"], [heights.min(), heights.max()]
    yield printed(Values.close("As printed: height 1", labels, ends, 1, 1e-12))
    yield corrected(Values.close("Corrected: height 0.2", labels, ends, 0.2, 1e-12))


@erratum(
    "rsgk-erratum-truth-indexing",
    "The truth of Section 4 is indexed differently in the text and in the figures",
    source="RSGK, Section 4.1",
    printed=r"$(\theta_{0,-2}, \dots, \theta_{0,2}) = (-0.6, 0.7, 2, 0.1, -0.08)$ with $\phi_0 = 1$"
    r", so that the constant term is 2, and $-0.6$ multiplies $\cos 4\pi x$.",
    finding=r"The authors' code and figure have $-0.6 + 0.7\cos 2\pi x + 2\sin 2\pi x + 0.1\cos "
    r"4\pi x - 0.08\sin 4\pi x$. Only that truth gives the 95% half-widths that we read off their "
    "figure for 1,000 observations, to within 30%. No theorem depends on it.",
    covers=["RSGK Section 4"],
)
def truth_indexing() -> Iterator[Values]:
    target = problem("robin-laplace", mesh=(100, 20), n_obs=1000, solver="exact")
    labels = [f"half-width of {name}" for name in coefficient_names(target.dim)]

    def against_the_figure(title: str, truth: Array) -> Values:
        covariance = np.linalg.inv(target.gauss_newton(truth) + np.diag(target.prior_std**-2))
        widths, published = HALF_WIDTH * np.sqrt(np.diag(covariance)), PUBLISHED_HALF_WIDTHS
        note = "Of the posterior, linearised about the truth."
        return Values.close(title, labels, widths, published, 0.3 * published, note=note)

    yield printed(against_the_figure("As printed: the constant term is 2", TRUTH_AS_PRINTED))
    yield corrected(against_the_figure("Corrected: it is −0.6", TRUTH))
