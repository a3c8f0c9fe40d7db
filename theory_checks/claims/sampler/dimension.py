"""The cost of an effective draw grows like d^0 for pCN, d^¼ for HMC, d^⅓ for MALA and d for a
random walk, where d coefficients of the prior's series are kept.

The last three are the textbook methods, preconditioned by the prior's covariance. Warm-up adapts
each step to an acceptance rate, so the rate at which the step shrinks is measured and not put in.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Annotated, NamedTuple

from numpy.random import SeedSequence
from pydantic import Field

from theory_checks.claims.kit import claim
from theory_checks.claims.models.known_rates import whole, with_slope
from theory_checks.evidence.claim import Map
from theory_checks.evidence.results import Evidence
from theory_checks.validation.calling.caller import Sampler
from theory_checks.validation.options import Budget
from theory_checks.validation.rates.families import family
from theory_checks.validation.rates.rate_trial import RateTrial
from theory_checks.validation.rates.stated import Stated, comparison
from theory_solvers.problems import problem
from theory_solvers.samplers import SAMPLERS

# Weak data: their curvature acts as extra dimensions, which would hide the rate at d = 16.
DARCY = {"mesh": 16, "noise": 0.05}
DIMENSIONS = 16, 64, 256, 1024
ONE_LEAP = 1e-9  # a path so short is one leapfrog step, which is MALA


class Method(NamedTuple):
    sampler: Sampler
    slope: float
    dimensions: tuple[int, ...] | None = None  # if not the first `levels` of `DIMENSIONS`


hamiltonian = partial(SAMPLERS["hmc"], metric="prior", warmup=40, step=0.5)
METHODS = {
    "pCN": Method(partial(SAMPLERS["pcn"], warmup=60, window=5), 0),
    # Its rate has not set in at d = 16: from there to 64 the slope is only about 0.13.
    "HMC": Method(hamiltonian, 1 / 4, DIMENSIONS[1:]),
    "MALA": Method(partial(hamiltonian, length=ONE_LEAP, warmup=60), 1 / 3),
    "random walk": Method(partial(SAMPLERS["random-walk"], chains=24, warmup=200, window=5), 1),
}


@claim(
    "sampler-dimension",
    "The cost of an effective draw against the dimension",
    source="Hairer, Stuart and Vollmer; Beskos, Pillai, Roberts, Sanz-Serna and Stuart; "
    "Pillai, Stuart and Thiéry",
    statement=r"In $d$ dimensions pCN needs $O(1)$ steps, HMC $O(d^{1/4})$, MALA $O(d^{1/3})$ and "
    r"a random walk $O(d)$.",
    tested="Each slope from both sides, in counted solves on Darcy flow; the draws at every $d$.",
    paper={"levels": 4, "budget": 3_000_000},
)
def dimension(
    seed: SeedSequence,
    map: Map,
    *,
    levels: Annotated[int, Field(ge=3, le=4, description="of d = 16, 64, 256, 1024")] = 3,
    budget: Budget = 500_000,  # less leaves the random walk's chains too short at d = 256
) -> Iterator[Evidence]:
    @cache
    def trial_on(dimensions: tuple[int, ...]) -> RateTrial:
        targets = [problem("darcy-1d", modes=d // 2, **DARCY) for d in dimensions]
        return RateTrial("dimension", family("dimension", targets), whole(seed), budget, map)

    rates = {}
    for name, method in METHODS.items():
        trial = trial_on(method.dimensions or DIMENSIONS[:levels])
        found = trial.measure(name, method.sampler, Stated(expect=method.slope))
        rates[name] = found.rate
        yield from found.evidence
    yield from comparison("Cost of an effective draw against dimension", rates)
    yield with_slope(rates["MALA"], METHODS["pCN"].slope, "that of pCN")
    yield with_slope(rates["random walk"], METHODS["MALA"].slope, "that of MALA")
