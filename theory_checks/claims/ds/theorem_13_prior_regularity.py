"""Draws of N(0, (−Δ)^−s) are C^t for t < s − d/2:  E|u(x + z) − 2u(x) + u(x − z)|² ∝ |z|^(2s − d).

Second differences remove the smooth part's z², and differences between lags the truncation.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import SeedSequence, default_rng
from pydantic import Field

from solvers.priors.laplacian import neumann_prior, torus_prior
from solvers.priors.series import TrigonometricSeries
from solvers.setups import Darcy
from theory_checks.claims._settings import Dimensions, Samples
from theory_checks.claims.ds._truncated import Case
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values

MODES = {1: 2048, 2: 128, 3: 32}  # the shortest lag spans at least half the shortest wavelength
PRIORS = {"periodic": torus_prior, "Neumann": neumann_prior}


def increments(title: str, prior: TrigonometricSeries, d: int) -> Rate:
    lags = np.pi / MODES[d] * 2 ** (np.arange(5) * (1 if d < 3 else 0.5) + (d == 1) * 2 + (d == 3))
    points = np.full((3 * len(lags), d), np.pi / 2)
    points[:, 0] += np.outer(lags, [-1, 0, 1]).ravel()
    terms = prior.at(points).transpose(np.kron(np.eye(len(lags)), [1, -2, 1]))
    gains = np.diff(terms**2 @ prior.std**2)
    return Rate.through(lags[1:], gains, title, "lag $z$", "gain in the mean square increment")


@claim(
    "ds-prior-regularity",
    "Prior draws are Hölder continuous, with exponent just under s − d/2",
    source="DS Theorem 13 and the remark after it",
    statement="On the torus, draws are in $C^t$ for $t < s - d/2$. With the Neumann Laplacian on "
    "a general domain, $s > d - 1/2$ suffices for Hölder draws.",
    tested="Mean square increments scale as $|z|^{2s - d}$, which gives the Hölder exponent by "
    "Kolmogorov's criterion. On a box the Neumann eigenfunctions are uniformly bounded, so the "
    "same holds there. General domains are not checked.",
    covers=["DS Theorem 13"],
    paper={"samples": 200_000},
    hypotheses={"s > d/2": lambda t: t > 0},
)
def prior_regularity(
    seed: SeedSequence,
    map: Map,
    *,
    d: Dimensions = (1, 2, 3),
    t: Annotated[float, Field(ge=0, le=1, description="s − d/2")] = 0.5,
    samples: Samples = 20_000,
) -> Iterator[Evidence]:
    for own in d:
        for name, make in PRIORS.items():
            rate = increments(f"d = {own}, {name}", make(own, t + own / 2, MODES[own]), own)
            yield from (rate.at_least(2 * t, 0.15), rate.near(2 * t))
    yield increments("s = d/2: no positive exponent", torus_prior(1, 0.5, MODES[1]), 1).at_least(
        0.15, role="control"
    )
    rng, rows = default_rng(seed), []
    for own in d:
        prior = torus_prior(own, t + own / 2, 2)
        basis = prior.at(rng.uniform(0, 2 * np.pi, (1, own)))
        squares = np.concatenate([basis(prior.sample(samples // 20, rng)) for _ in range(20)]) ** 2
        exact = Case(Darcy(own), (0, 2), t + own / 2).shell_sums(2 * t + own)[0]
        rows.append((squares.mean(), exact, exact * np.sqrt(2 / len(squares))))
    mean, exact, error = np.transpose(rows)
    yield Values.close(
        "The sampled variance at a point is the series",
        [f"d = {own}" for own in d],
        mean,
        exact,
        5 * error,
        error,
    )
