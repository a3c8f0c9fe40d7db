"""Theorem 14: under the posterior, truncation at N changes the pressure's mean and covariance by
at most C·N^−t, for every t < s − d/2."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
from numpy.random import SeedSequence
from pydantic import AfterValidator
from scipy.special import softmax

from theory_checks.claims._settings import Dimensions, Mesh, Samples, Smoothness
from theory_checks.claims.ds._truncated import DATA, ROUGH_ENOUGH, Case, Observations
from theory_checks.claims.ds.theorem_14_prior_mean import LABEL, dirichlet_slope
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import MARGIN, Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.shells import REPLICATES, Plan, sample_shells
from theory_checks.studies.truncation import (
    covariance_error,
    projected,
    truncation_rate,
    weak_error,
)


def _below_three(d: tuple[int, ...]) -> tuple[int, ...]:
    if 3 in d:
        raise ValueError("four dyadic shells are out of reach in d = 3; ds-kl-weak-error covers it")
    return d


Plane = Annotated[Dimensions, AfterValidator(_below_three)]
COVARIANCE = "change in the covariance"
Kinds = Literal["points", "functionals", "both"]


def posteriors(d: tuple[int, ...], s: float, mesh: int, observations: Kinds) -> list[Case]:
    """ "both" means both kinds in d = 1, and points in d = 2."""
    kinds: list[Observations] = (
        ["points", "functionals"] if observations == "both" else [observations]
    )
    return [Case.dirichlet(own, s, mesh, kind) for own in d for kind in kinds[: 3 - own]]


def pull_of_data(case: Case, seed: SeedSequence) -> float:
    """How far the data move the mean of the first observation, in prior deviations."""
    small = replace(case.remeshed(case.setup.mesh // 4), levels=case.levels[:2])
    model = small.model()
    p = model.solve(model.std * np.random.default_rng(seed).standard_normal((2000, len(model.std))))
    seen = small.observe(p)[:, 0]
    return float(abs(softmax(small.log_likelihood()(p)) @ seen - seen.mean()) / seen.std())


@claim(
    "ds-posterior-weak-error",
    "Truncation changes the posterior mean pressure at the prior's rate",
    source="DS Theorems 6, 14",
    statement=r"$\|\mathbb{E}^{\mu^y}p - \mathbb{E}^{\nu^N}p^N\|_{H^1} \le CN^{-t}$ for every "
    r"$t < s - d/2$. Theorem 6 is the abstract form, with the bound $C\psi(N)$.",
    tested=r"The sharp rates of the prior carry over: $2s - 1$ in $d = 1$, and $2s - 3/2$ on the "
    r"Dirichlet square, each in its finite-$N$ form. On the square the data's pull on the dropped "
    r"modes dominates for $N \le 2$, so there the whole change must fall at least that "
    r"fast, and the change without that term at just that rate.",
    covers=["DS Theorem 6", "DS Theorem 14"],
    paper={"mesh": 32, "samples": 15_360},
    hypotheses=ROUGH_ENOUGH,
)
def posterior_weak_error(
    seed: SeedSequence,
    map: Map,
    *,
    d: Plane = (1, 2),
    s: Smoothness = 2.0,
    observations: Kinds = "both",
    mesh: Mesh = 24,
    samples: Samples = 3840,
) -> Iterator[Evidence]:
    cases = posteriors(d, s, mesh, observations)
    for case in cases:
        sampled, sharp = case.sample(samples, seed, map), dirichlet_slope(case)
        rate = sampled.rate(weak_error, LABEL)
        yield rate.at_most(case.paper_slope)
        if case.setup.d == 2:
            yield rate.at_most(sharp, MARGIN, role="sharp")
            rate = sampled.rate(
                partial(weak_error, even=True), LABEL, ", less the data's pull on the shell"
            )
        yield rate.near(sharp)
    line = Case.dirichlet(1, s, mesh, "points")
    shells = line.shells(
        samples // 4, seed, map, truncated_log_likelihood=line.log_likelihood(DATA + 1)
    )
    rate = truncation_rate(
        weak_error(shells), "Other data for the truncated level", LABEL, shells.ess
    )
    yield rate.near(dirichlet_slope(line), role="control")
    pulls = [pull_of_data(case, seed.spawn(1)[0]) for case in cases]
    yield Values.inside(
        "The data matter: the mean moves, in prior deviations", [c.name for c in cases], pulls, 0.2
    )


@claim(
    "ds-covariance-weak-error",
    "Truncation changes the pressure's covariance at a rate from 2s − d to 2s",
    source="DS Theorem 14",
    statement=r"The covariance of $p$ converges in operator norm on $H^1$, like $N^{-t}$ for every "
    r"$t < s - d/2$.",
    tested="The rate lies in $[2s - d, 2s]$, under the prior and the posterior: the dropped "
    "modes' own covariance has norm $N^{-2s}$, and they rescale the rest by a multiple of their "
    "variance. The norm is measured along a direction that separate draws chose.",
    covers=["DS Theorem 14"],
    paper={"mesh": 32, "samples": 15_360},
    hypotheses=ROUGH_ENOUGH,
)
def covariance_weak_error(
    seed: SeedSequence,
    map: Map,
    *,
    d: Plane = (1, 2),
    s: Smoothness = 2.0,
    observations: Observations = "points",
    mesh: Mesh = 16,
    samples: Samples = 1728,
) -> Iterator[Evidence]:
    def window(case: Case, rate: Rate, role: str = "sharp") -> Rate:
        slowest = case.slope_of(case.shell_sums(2 * s))
        return rate.between(-2 * s - MARGIN, slowest + MARGIN, role=role)

    for case in [Case.dirichlet(own, s, mesh, kind) for own in d for kind in (None, observations)]:
        draws = samples * (4 if case.setup.d == 1 else 1)  # cheap there, and heavy-tailed
        rate = case.sample(draws, seed, map, covariance=True).rate(covariance_error, COVARIANCE)
        yield from (rate.at_most(case.paper_slope), window(case, rate))
    line = Case.dirichlet(1, s, mesh, "points")
    model = line.model().but(truncated_log_likelihood=line.log_likelihood(DATA + 2))
    (shells,) = sample_shells(
        projected([Plan(model, line.levels, samples // REPLICATES)], seed, map), seed, map
    )
    rate = truncation_rate(
        covariance_error(shells), "Other data for the truncated level", COVARIANCE, shells.ess
    )
    yield window(line, rate, "control")
