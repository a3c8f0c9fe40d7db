"""Misprints and gaps in DS. None of them affects the truth of a theorem."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from solvers.problems import assembled
from solvers.problems.black_box import OURS
from solvers.setups import Darcy, formula
from theory_checks.claims.ds.proposition_9_supremum import attack_square
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.hellinger import likelihood_of
from theory_checks.studies.strategies import constant

PRINTED: dict[str, Any] = {"role": "erratum", "refuted": True}
CORRECTED: dict[str, Any] = {"role": "erratum"}


@claim(
    "ds-erratum-boundary-term",
    "In equation 16 the factor 1/λ should not multiply the boundary data",
    source="DS eq. 16",
    statement=r"Printed: $\sup|p| \le \lambda^{-1}C(\sup|\phi| + \|f\| + \|g\|)$. With $u = M$, "
    r"$\phi = 1$ and $f = g = 0$, the pressure is 1 while this bound tends to 0, whatever $C$ is.",
    tested=r"With $\sup|\phi|$ outside the factor $1/\lambda$ the bound holds, and is attained. "
    r"Proposition 9 follows from that form just as well.",
    covers=["DS eq. 16"],
)
def boundary_term(seed: SeedSequence, map: Map) -> Iterator[Evidence]:
    hunt = partial(
        attack_square,
        solver=OURS,
        setup=Darcy(f="0", phi="1"),
        radius=4,
        seed=seed,
        examples=50,
        witness=constant(4),
    )
    yield hunt("As printed, with C = 1", as_printed=True, **PRINTED)
    yield hunt("With φ outside the factor", **CORRECTED)


@claim(
    "ds-erratum-misfit-difference",
    "In the proof of Theorem 13, y₁ + y₂ − 𝒢 should read y₁ + y₂ − 2𝒢",
    source="DS proof of Theorem 13",
    statement=r"Printed: $|\Phi(u; y_1) - \Phi(u; y_2)| \le \frac{1}{2}|y_1 + y_2 - "
    r"\mathcal{G}||y_1 - y_2|$, for unit noise. Expanding the squares gives $2\mathcal{G}$. Also, "
    r"the theorem's $C$ is to be read as depending on a bound on the data, as in Theorem 3.",
    tested=r"The printed form fails at $y_1 + y_2 = \mathcal{G}$, and the corrected one is an "
    r"identity. The Lipschitz constant of $\Phi$ in $y$, on which the proof rests, grows with the "
    r"data; whether a uniform $C$ exists by another argument is not examined.",
    covers=["DS Theorem 13"],
)
def misfit_difference(seed: SeedSequence, map: Map) -> Iterator[Evidence]:
    import sympy

    y1, y2, g = sympy.symbols("y1 y2 g", real=True)
    difference = ((y1 - g) ** 2 - (y2 - g) ** 2) / 2
    printed, corrected = ((y1 + y2 - k * g) * (y1 - y2) / 2 for k in (1, 2))
    excess = (abs(difference) - abs(printed)).subs({y1: 1, y2: 0, g: 1})
    yield Values.inside(
        "As printed", "left minus right, at y₁ = 𝒢 = 1, y₂ = 0", float(excess), None, 0, **PRINTED
    )
    residual = sympy.Poly(difference - corrected, y1, y2, g).max_norm()
    yield Values.close(
        "With 2𝒢", "largest coefficient of the residual", float(residual), 0, 0, **CORRECTED
    )
    sizes = 2.0 ** np.arange(4, 9)
    slopes = [
        np.ptp([likelihood_of(np.array([y]), 1.0)(np.ones(1)) for y in (r - 1, r)]) for r in sizes
    ]
    rate = Rate.through(
        sizes, slopes, "The Lipschitz constant of Φ in y", "$|y|$", r"$|\Delta\Phi|/|\Delta y|$"
    )
    yield rate.near(
        0, note="The proof's last line has no factor that depends on the data.", **PRINTED
    )
    yield rate.near(1, note="It grows linearly with the data.", **CORRECTED)


@claim(
    "ds-erratum-torus",
    "Theorems 13 and 14 pose a Dirichlet problem on the torus, which has no boundary",
    source="DS Theorems 13, 14",
    statement=r"Problem (1) has boundary data, but the theorems take $D = \mathbb{T}^d$. There a "
    r"solution exists only if $f$ has mean zero.",
    tested="$f = 1$ has no periodic solution. Two readings are well posed: periodic, with $f$ and "
    "$p$ of mean zero; or a Dirichlet box with a periodic prior. The theorems hold in both, "
    "though their sharp rates in $d = 2$ differ (see ds-kl-weak-error).",
    covers=["DS Theorem 13", "DS Theorem 14"],
)
def torus(seed: SeedSequence, map: Map) -> Iterator[Evidence]:
    periodic = Darcy(2, 12, domain="torus")
    for title, setup, f, role in (
        ("Periodic, f = 1", periodic, "1", PRINTED),
        ("Periodic, f of mean zero", periodic, "cos(2*pi*x)", CORRECTED),
        ("Dirichlet box, f = 1", periodic.but(domain="box"), "1", CORRECTED),
    ):
        system = assembled.system(setup)
        a, free = np.exp(np.sin(2 * np.pi * system.points).sum(axis=1)), system.free
        matrix = system.varying(a)[free][:, free].toarray()
        load = (assembled.mass(setup) @ formula(f)(system.nodes))[free]
        residual = np.linalg.norm(matrix @ np.linalg.lstsq(matrix, load, 1e-10)[0] - load)
        yield Values.close(
            title, "least relative residual", residual / np.linalg.norm(load), 0, 1e-10, **role
        )


@claim(
    "ds-erratum-newton-kernel",
    "The appendix's Newton kernel should have d(d − 2) for d(d − 1)",
    source="DS Appendix A",
    statement=r"Printed: $K(y) = -1/(d(d - 1)\alpha(d)|y|^{d - 2})$ for $d > 2$, where "
    r"$\alpha(d)$ is the unit ball's volume. Only unnamed constants of the appendix depend on "
    r"this.",
    tested=r"A fundamental solution has unit flux through every sphere. The printed kernel has "
    r"$(d - 2)/(d - 1)$, which is $1/2$ in $d = 3$.",
    covers=["DS Lemma A-1"],
)
def newton_kernel(seed: SeedSequence, map: Map) -> Iterator[Evidence]:
    import sympy

    r, dimensions = sympy.Symbol("r", positive=True), (3, 4, 5)
    for title, offset, role in ("As printed", 1, PRINTED), ("With d(d − 2)", 2, CORRECTED):
        fluxes = []
        for d in dimensions:
            ball = sympy.sqrt(sympy.pi) ** d / sympy.gamma(sympy.Rational(d, 2) + 1)
            kernel = -1 / (d * (d - offset) * ball * r ** (d - 2))
            fluxes.append(float(kernel.diff(r) * (ball * r**d).diff(r)))
        yield Values.close(title, [f"flux, d = {d}" for d in dimensions], fluxes, 1, 0, **role)
