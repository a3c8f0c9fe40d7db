"""What a sampler proposes, and how long it warms up.

The Metropolis rule corrects any proposal. So a wrong one leaves the draws right, and changes only
the method that a benchmark says it has measured.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng
from scipy import stats
from scipy.signal import lfilter

from theory_checks.claims.kit import claim, monte_carlo
from theory_checks.claims.models.curved import CHAINS, MEAN, STD, curved
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.validation.calling.counting import Counter
from theory_solvers.arrays import Array
from theory_solvers.posterior.importance import Proposal
from theory_solvers.posterior.laplace import laplace
from theory_solvers.samplers import (
    SAMPLERS,
    delayed_acceptance,
    diagnostics,
    hmc,
    laplace_pcn,
    mala,
    pcn,
    random_walk,
    student_pcn,
)
from theory_solvers.samplers.chain import Kernel
from theory_solvers.samplers.metric import Metric

STEP, RHO = 0.6, 0.8
GENTLE, STEEP = np.array([0.1, 0.9]), np.array([2.0, 1.0])  # points, by the likelihood's gradient
PATHS, LENGTH = 400, 2.0
DURATION_BIAS = 0.03  # relative: the jitters' means multiply to 0.99, and leaps are rounded up
# The rates that the samplers state, and how far from them a short warm-up may end.
ACCEPTANCE = {
    "pcn": 0.33,
    "delayed-acceptance": 0.33,
    "random-walk": 0.234,
    "mala": 0.574,
    "laplace-pcn": 0.4,
    "student-pcn": 0.4,
    "hmc": 0.85,
}
FIXED_METRIC_ACCEPTANCE, ADAPTED = 0.75, 0.07


def proposed(kernel: Kernel[Any], x: Array, rng: Generator) -> Array:
    return kernel.propose(kernel.state(np.tile(x, (CHAINS, 1))), STEP, rng)[0].x


def is_standard(title: str, xi: Array, **fields: Any) -> Values:
    """Whether the columns of ξ have mean 0 and variance 1, and the normal law's median size."""
    terms = np.column_stack([xi, xi**2 - 1, (np.abs(xi) < stats.norm.ppf(0.75)) - 0.5])
    labels = [f"{what} {i}" for what in ("mean", "variance", "median size") for i in (0, 1)]
    return monte_carlo(title, labels, terms.mean(axis=0), 0, stats.sem(terms), **fields)


@claim(
    "sampler-proposals",
    "Every built-in sampler is the method that it is named for",
    statement="Each proposal follows its equation. Warm-up has the stated length, and reaches the "
    "stated acceptance rate. A Hamiltonian path has the stated mean duration.",
    tested="From one point, 20,000 proposals are solved for their noise, which must be standard "
    "normal. The control takes pCN for MALA.",
    assembles=False,
)
def proposals(seed: SeedSequence) -> Iterator[Evidence]:
    rng = default_rng(seed)
    yield from _about_the_prior(rng)
    yield from _about_the_mode(rng)
    yield from _paths(rng)
    yield _adapted(rng)
    yield from _solves(int(rng.integers(2**63)))


def _about_the_prior(rng: Generator) -> Iterator[Evidence]:
    target = curved()

    def noise(kernel: Kernel[Any], x: Array, contraction: float, drift: Array | float = 0) -> Array:
        z, new = (x - MEAN) / STD, (proposed(kernel, x, rng) - MEAN) / STD
        return (new - contraction * z - drift) / STEP

    yield is_standard("pcn", noise(pcn.kernel(target), STEEP, RHO))
    two_level = delayed_acceptance.kernel(target, target)
    yield is_standard("delayed-acceptance", noise(two_level, STEEP, RHO))
    yield is_standard("random-walk", noise(random_walk.kernel(target), STEEP, 1))
    for name, x in {"mala": GENTLE, "mala, tamed": STEEP}.items():
        drift = (1 - RHO) * STD * target.grad_log_likelihood(x)
        drift *= min(1, target.dim ** (1 / 3) * STEP / np.linalg.norm(drift))
        yield is_standard(name, noise(mala.kernel(target), x, RHO, drift))
    yield is_standard(
        "pcn, with MALA's drift", noise(pcn.kernel(target), x, RHO, drift), role="control"
    )


def _about_the_mode(rng: Generator) -> Iterator[Evidence]:
    """Each coordinate's law is carried to the normal one by its distribution function."""
    target, z = curved(), np.array([1.5, -0.5])
    peak = laplace(target)

    def from_z(kernel: Kernel[Any]) -> Array:
        x = proposed(kernel, peak.mode + peak.factor @ z, rng)
        return np.linalg.solve(peak.factor, (x - peak.mode).T).T

    new = from_z(laplace_pcn.kernel(target, peak))
    steps = (0.7, STEP), (0.3, 0.4 * STEP)
    below = sum(share * stats.norm.cdf(new, np.sqrt(1 - b**2) * z, b) for share, b in steps)
    yield is_standard("laplace-pcn", stats.norm.ppf(below))
    new, nu = from_z(student_pcn.kernel(target, Proposal.about(peak))), 2
    scale = STEP * np.sqrt((nu + z @ z) / (nu + 2))
    yield is_standard("student-pcn", stats.norm.ppf(stats.t.cdf(new, nu + 2, RHO * z, scale)))


def _paths(rng: Generator) -> Iterator[Evidence]:
    """In so small a metric no force acts, and a path moves by its duration times its momentum."""
    target = curved()
    kernel = hmc.kernel(target, Metric.linear(MEAN, 1e-6 * STD), LENGTH)
    start = kernel.state(np.tile(MEAN, (16, 1)))
    moves = [np.abs(kernel.propose(start, LENGTH / 16, rng)[0].y).mean() for _ in range(PATHS)]
    ratios = np.array(moves) / np.sqrt(2 / np.pi) / LENGTH
    title = "A path's mean duration, over `length`"
    yield monte_carlo(title, "hmc", ratios.mean(), 1, stats.sem(ratios), DURATION_BIAS)

    def ends(angle: float) -> Array:
        """Of paths that each turn a coordinate through this angle."""
        return lfilter(
            [np.sin(angle)], [1, -np.cos(angle)], rng.standard_normal((2000, 32)), axis=0
        )

    slowest = 1.0
    suited = hmc.suited_length(np.stack([ends(slowest), ends(2.0)], axis=2), LENGTH)
    turn = suited / LENGTH * slowest / (np.pi / 2)
    yield Values.inside("The adapted length", "quarter periods of the slowest", turn, 0.8, 0.95)


def _adapted(rng: Generator) -> Values:
    """On a posterior so narrow that no step is at its largest."""
    narrow, options = curved(noise=0.1), {"chains": 128, "warmup": 300, "window": 5}
    runs = {name: SAMPLERS[name](narrow, 100, rng, **options) for name in ACCEPTANCE}
    fixed = SAMPLERS["hmc"](narrow, 100, rng, metric="prior", length=0.5, **options)
    rates = [diagnostics.acceptance(draws) for draws in (*runs.values(), fixed)]
    labels, wanted = [*runs, "hmc, fixed metric"], [*ACCEPTANCE.values(), FIXED_METRIC_ACCEPTANCE]
    return Values.close("Acceptance after warm-up", labels, rates, wanted, ADAPTED)


def _solves(seed: int) -> Iterator[Evidence]:
    def solves(n_draws: int, name: str = "pcn", **options: int) -> int:
        counter = Counter()
        SAMPLERS[name](counter.watch(curved()), n_draws, default_rng(seed), **options)
        return counter.total

    found = [solves(10), solves(800, thin=3, chains=2), solves(10, warmup=0)]
    wanted = [8 * (1 + 500 + 10), 2 * (1 + 600 + 2400), 8 * (1 + 10)]
    labels = ["at least 500 steps", "a quarter of the steps", "none"]
    yield Values.close("Solves, with the warm-up", labels, found, wanted, 0)
    thinned, whole = solves(200, "smc", thin=2), solves(400, "smc")
    yield Values.close("smc thins a larger population", "solves", thinned, whole, 0)
