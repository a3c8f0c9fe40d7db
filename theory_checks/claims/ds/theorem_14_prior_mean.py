"""Theorem 14 without data. The modes dropped, of pointwise variance σ², homogenise:

E p − E p^N ≈ (1/d − ½)·σ²·E p^N.

In d = 2 that term vanishes, which leaves a boundary layer, or on the torus a relative N^−2.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.problems import assembled
from solvers.setups import Darcy
from theory_checks.claims._settings import Dimensions, Mesh, Samples, Smoothness
from theory_checks.claims.ds._truncated import ROUGH_ENOUGH, SIDE, Case
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.truncation import (
    abscissae,
    second_order_change,
    truncation_rate,
    undebiased_error,
    weak_error,
)

LABEL = r"weak error in $H^1$"
SERIES_LEVELS = {1: (16, 32, 64, 128, 256), 2: (16, 32, 64, 128, 256), 3: (8, 16, 32, 64, 128)}
TORI = {1: (64, 2, (4, 8)), 2: (16, 3, (2, 4)), 3: (6, 2, (0, 1))}  # mesh, degree and shell


def dirichlet_slope(case: Case) -> float:
    """At finite N: the shell's variance, times in d = 2 the root of the layer's width 1/N."""
    layer = np.array(case.levels[:-1]) ** (-0.5 * (case.setup.d == 2))
    return case.slope_of(case.shell_sums(2 * case.s) * layer)


def torus_series(d: int, s: float, levels: tuple[int, ...]) -> Array:
    """The leading term, relatively, for f = cos x: (2π)^−d Σ|k|^−2s·[(k₁ + 1)²/|k + e₁|² − ½]."""
    axis, terms = np.arange(-levels[-1], levels[-1] + 1), np.zeros(levels[-1] + 1)
    rest = np.reshape(np.meshgrid(*[np.abs(axis)] * (d - 1), [0]), (d, -1))
    across, outer = (rest**2).sum(axis=0), rest.max(axis=0)
    for k in axis:
        bracket = (k + 1) ** 2 / np.maximum((k + 1) ** 2 + across, 1) - 0.5
        weights = bracket * np.maximum(k**2 + across, 1.0) ** -s
        terms += np.bincount(np.maximum(outer, abs(k)), weights, len(terms))
    return np.diff(terms.cumsum()[list(levels)]) / SIDE**d


def torus_solver(case: Case) -> float:
    """The same term from the finite element solver."""
    model = case.model()
    p = model.solve(np.zeros((1, len(model.std))))[0]
    mass = assembled.mass(case.setup)
    return float(second_order_change(model, *case.levels) @ mass @ p / (p @ mass @ p))


@claim(
    "ds-kl-weak-error",
    "Truncating the prior changes the mean pressure at the stated rate, or faster",
    source="DS Theorem 14, without data",
    statement=r"$\|\mathbb{E}p - \mathbb{E}p^N\|_{H^1} \le CN^{-t}$ for every $t < s - d/2$.",
    tested=r"The sharp rate is $2s - d$ with constant $1/d - 1/2$, except in $d = 2$: there it is "
    r"$2s$ on the torus and $2s - 3/2$ under Dirichlet conditions. Dirichlet rates are sampled on "
    r"the full problem and held to their exact finite-$N$ form. Periodic rates are those of the "
    r"second-order term, whose series the solver must match.",
    covers=["DS Theorem 6", "DS Theorem 14"],
    paper={"mesh": 32, "samples": 15_360},
    hypotheses=ROUGH_ENOUGH,
)
def kl_weak_error(
    seed: SeedSequence,
    map: Map,
    *,
    d: Dimensions = (1, 2, 3),
    s: Smoothness = 2.0,
    mesh: Mesh = 24,
    samples: Samples = 1920,
) -> Iterator[Evidence]:
    for case in [Case.dirichlet(own, s, mesh) for own in d if own < 3]:
        sampled = case.sample(samples, seed, map)
        rate, shells = sampled.rate(weak_error, LABEL), sampled.parts[0]
        yield from (rate.at_most(case.paper_slope), rate.near(dirichlet_slope(case)))
        if case.setup.d == 1:
            scale = case.shell_sums(2 * s)[-1] * np.linalg.norm(
                shells.plan.model.embedded(shells.mean(-1))
            )
            error = (rate.stderr or [])[-1] / scale
            yield Values.close(
                "The constant is ½, d = 1",
                "last level",
                rate.y[-1] / scale,
                0.5,
                0.005 + 5 * error,
                error,
            )
    line = Case.dirichlet(1, s, mesh)
    noise = undebiased_error(line.shells(192, seed, map), antithetic=False)
    yield truncation_rate(noise, "No antithetic shell, no debiasing", LABEL).near(
        dirichlet_slope(line), role="control"
    )

    def torus(d: int, mesh: int, degree: int, levels: tuple[int, ...]) -> Case:
        return Case(Darcy(d, mesh, degree, "torus", SIDE, f="cos(x)"), levels, s)

    if 2 in d:
        full = torus(2, mesh, 2, (1, 2, 4, 8, 16))
        above = undebiased_error(full.shells(48, seed, map), antithetic=True)
        yield truncation_rate(
            above, f"{full.name}: an upper bound on the full problem", LABEL
        ).at_most(full.paper_slope)
    cases = [torus(own, *TORI[own]) for own in d]
    cases += [case.remeshed(3 * case.setup.mesh // 2) for case in cases]
    coarse, fine = np.reshape(list(map(torus_solver, cases)), (2, -1))
    series = [torus_series(own, s, TORI[own][2])[0] for own in d]
    room = np.abs(fine - coarse) + 1e-3 * np.abs(series)  # the mesh's change; the difference step
    yield Values.close(
        "The solver matches the periodic series", [f"d = {own}" for own in d], fine, series, room
    )
    for own in d:
        levels = SERIES_LEVELS[own]
        terms, variances = (
            torus_series(own, s, levels),
            torus(own, 3, 1, levels[:2]).shell_sums(2 * s),
        )
        title = f"d = {own}, periodic: the second-order term"
        rate = Rate.through(
            abscissae(levels),
            np.abs(terms),
            title,
            r"$N + \frac{1}{2}$",
            "relative change in the mean",
        )
        yield from (rate.at_most(own / 2 - s), rate.near(-2 * s + own * (own != 2)))
        yield Values.close(
            f"The constant is 1/d − ½, d = {own}, periodic",
            "first level",
            terms[0] / variances[0],
            1 / own - 0.5,
            levels[0] ** -2.0,
        )
