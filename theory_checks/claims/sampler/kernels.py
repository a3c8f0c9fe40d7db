"""What each sampler's parts must do exactly, which a test of its draws sees only roughly.

A Metropolis-Hastings step from the posterior has a log ratio r with density p(−r) = e^r·p(r), since
the pair of points is as likely forwards as backwards. So P(r > 0) = E[e^r; r < 0]. Each kernel
starts from exact draws of a curved posterior, and is held to that and to the posterior itself.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng
from scipy.signal import lfilter

from theory_checks.claims.kit import claim, identity, monte_carlo
from theory_checks.claims.models.curved import CHAINS, DATUM, NOISE, curved, exact_draws
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.posterior.importance import Proposal
from theory_solvers.posterior.laplace import laplace
from theory_solvers.samplers import (
    delayed_acceptance,
    diagnostics,
    hmc,
    laplace_pcn,
    mala,
    pcn,
    random_walk,
    rto,
    student_pcn,
)
from theory_solvers.samplers.chain import Kernel, advance
from theory_solvers.samplers.metric import Metric
from theory_solvers.target.target import Target

STEPS = 6


def features(x: Array) -> Array:
    seen = x[:, 1] + np.exp(x[:, 0])
    return np.column_stack([x, x**2, x[:, 0] * x[:, 1], seen, seen**2])


def is_exact(name: str, kernel: Kernel[Any], rng: Generator, two_stage: bool = False) -> Values:
    """Means over independent chains, each of which is 0 for a right kernel."""
    state = kernel.state(x := exact_draws(CHAINS, rng))
    balance = np.zeros(CHAINS)
    for _ in range(STEPS):
        if not two_stage:  # whose ratio is that of the second stage alone
            r = np.nan_to_num(kernel.propose(state, 0.8, rng)[1], nan=-np.inf)
            balance += (r > 0) - np.exp(np.minimum(r, 0)) * (r < 0)
        state, _moved = advance(kernel, state, 0.8, rng)
    terms = np.column_stack([features(state.x) - features(x), balance])
    labels = ["x₀", "x₁", "x₀²", "x₁²", "x₀x₁", "G", "G²", "P(r > 0) − E[eʳ; r < 0]"]
    errors = terms.std(axis=0) / np.sqrt(CHAINS)
    return monte_carlo(f"{name}: invariant and balanced", labels, terms.mean(axis=0), 0, errors)


@claim(
    "sampler-kernels",
    "Every built-in kernel is in detailed balance with the posterior",
    statement=r"From exact draws, a kernel's steps keep the posterior, and its log ratio $r$ has "
    r"$P(r > 0) = E[e^r; r < 0]$. Leapfrog keeps the energy to second order.",
    tested="20,000 independent chains on a curved posterior whose prior has neither mean 0 nor "
    "deviation 1. The control's likelihood has a noise that is 20% too small.",
    assembles=False,
)
def kernels(seed: SeedSequence) -> Iterator[Evidence]:
    rng, target = default_rng(seed), curved()
    peak, x = laplace(target), exact_draws(CHAINS, rng)
    metric = Metric.linear(peak.mode, peak.std, peak.factor)
    metric = metric.refitted(x, target.grad_log_density(x))
    every: dict[str, Kernel[Any]] = {
        "pcn": pcn.kernel(target),
        "random-walk": random_walk.kernel(target),
        "mala": mala.kernel(target),
        "laplace-pcn": laplace_pcn.kernel(target, peak),
        "student-pcn": student_pcn.kernel(target, Proposal.about(peak)),
        "rto": rto.kernel(target, peak, local_share=0.3),
        "hmc": hmc.kernel(target, metric),
    }
    with np.errstate(all="ignore"):
        for name, kernel in every.items():
            yield is_exact(name, kernel, rng)
    two_level = delayed_acceptance.kernel(target, curved(datum=DATUM + 0.7))
    yield is_exact("delayed-acceptance", two_level, rng, two_stage=True)
    wrong = pcn.kernel(curved(noise=0.8 * NOISE))
    yield is_exact("pcn with too small a noise", wrong, rng).but(role="control")
    yield from _hamiltonian(target, metric, x[:2000], rng)


def _hamiltonian(target: Target, metric: Metric, x: Array, rng: Generator) -> Iterator[Evidence]:
    """A wrong force or a poor metric would leave the sampler right, and slow."""
    kernel, steps = hmc.kernel(target, metric, length=1.0), 0.1 / 1.6 ** np.arange(5)
    state = kernel.state(x)
    yield identity("The metric's map has its inverse", state.x, x)
    paths = int(rng.integers(2**63))  # the same momenta and duration for every step
    errors = [np.median(np.abs(kernel.propose(state, h, default_rng(paths))[1])) for h in steps]
    yield Rate.through(steps, errors, "Leapfrog", "step", "error in the energy").near(2)

    factor = np.tril(rng.standard_normal((3, 3)), -1) + np.diag([0.5, 1, 2])
    z, unit = rng.standard_normal((CHAINS, 3)), Metric.linear(np.zeros(3), np.ones(3), np.eye(3))
    fitted = unit.refitted(z @ factor.T + 1, -z @ np.linalg.inv(factor))
    found = fitted.velocity(np.eye(3)) * fitted.mapped(np.zeros(3)).stretch
    yield identity(
        "A Gaussian's metric is its covariance", found.T @ found, factor @ factor.T, 0.05
    )
    skewed = np.exp(z / 2)
    y = unit.refitted(skewed, -(2 * z + 1) / skewed).y(skewed)
    title = "A lognormal's metric makes it normal"
    yield Values.inside(title, "root mean square of y − z", np.sqrt(np.mean((y - z) ** 2)), 0, 0.15)


@claim(
    "sampler-diagnostics",
    "The diagnostics have their known values on autoregressive chains",
    statement=r"Chains with correlation $\rho$ at lag 1 need $(1 + \rho)/(1 - \rho)$ draws for an "
    r"effective one. If their means have the variance $b$, then $\hat R^2 \approx 1 + b$.",
    tested="Each to 15%, and R-hat to 3%. The control takes the draws for independent.",
    assembles=False,
)
def known_diagnostics(seed: SeedSequence) -> Iterator[Evidence]:
    rho, scale, shape = 0.6, 1e-3, (32, 4000, 1)
    normal = default_rng(seed).standard_normal(shape)
    draws = scale * lfilter([np.sqrt(1 - rho**2)], [1, -rho], normal, axis=1)
    time, n = np.array([(1 + rho) / (1 - rho)]), draws.size
    measured = diagnostics.autocorrelation_time(draws)
    yield identity("Autocorrelation time", measured, time, 0.15)
    yield identity("The same, against 1", measured, np.ones(1), 0.15, role="control")
    error = diagnostics.standard_error(draws)
    yield identity("Standard error", error, scale * np.sqrt(time / n), 0.15)
    apart = draws + scale * np.resize([0.5, -0.5], 32)[:, None, None]
    yield identity("R-hat of chains apart", diagnostics.rhat(apart), np.sqrt([1.25]), 0.03)
    halves = np.concatenate(apart[:2])[None]
    yield identity("R-hat of one that jumps", diagnostics.rhat(halves), np.sqrt([4 / 3]), 0.05)
