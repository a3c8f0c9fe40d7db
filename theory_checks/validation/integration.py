"""Ways to integrate against a posterior without MCMC. Each gives independent replicates."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from solvers.arrays import Array
from solvers.posterior.importance import Weighted, importance_sample
from solvers.posterior.laplace import Laplace
from solvers.posterior.target import Target

REPLICATES = 16
PILOT = 2048
NODES = {1: 1024, 2: 80, 3: 24}  # on each axis, by dimension


@dataclass(frozen=True)
class Proposal:
    """Student's t, with scale factor·factorᵀ."""

    centre: Array
    factor: Array
    freedom: float | None = None

    def sample(self, target: Target, n: int, rng: Generator) -> Weighted:
        with np.errstate(all="ignore"):
            return importance_sample(target, self.centre, self.factor, n, rng, self.freedom)

    def replicates(self, target: Target, n: int, rng: Generator) -> list[Weighted]:
        return [self.sample(target, n, rng) for _ in range(REPLICATES)]


def closed_form(target: Target) -> Proposal:
    """The posterior N(m + CAᵀΓ⁻¹(y − Am), C) of a linear model, C⁻¹ = C₀⁻¹ + AᵀΓ⁻¹A."""
    mean, std = target.prior_mean, target.prior_std
    a = target.jacobian(mean) * std / target.noise[:, None]
    factor = np.linalg.inv(np.linalg.cholesky(np.eye(target.dim) + a.T @ a)).T
    residual = (target.data - target.forward(mean)) / target.noise
    return Proposal(mean + std * (factor @ (residual @ a @ factor)), std[:, None] * factor)


def gaussian_draws(target: Target, exact: Proposal, n: int, rng: Generator) -> Weighted:
    from scipy.stats.qmc import Sobol

    z = ndtri(Sobol(target.dim, bits=32, rng=rng).random(n) + 2.0**-33)
    draws = exact.centre + z @ exact.factor.T
    return Weighted(draws, np.zeros(n), target.log_likelihood(draws))


def quadrature(target: Target, about: Proposal, rng: Generator) -> Weighted:
    """The trapezoidal rule in t, with z = 2 sinh(t/2), on a grid that is shifted at random."""
    n = NODES[target.dim]
    axes = [12 * (np.arange(n) + shift) / n - 6 for shift in rng.random(target.dim)]
    t = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, target.dim)
    nodes = about.centre + 2 * np.sinh(t / 2) @ about.factor.T
    with np.errstate(all="ignore"):
        log_likelihood = target.log_likelihood(nodes)
    log_weights = log_likelihood + target.log_prior(nodes) + np.log(np.cosh(t / 2)).sum(axis=1)
    return Weighted(nodes, np.where(np.isnan(log_weights), -np.inf, log_weights), log_likelihood)


def adapted(target: Target, first: Proposal, rng: Generator) -> tuple[Proposal, float]:
    """A proposal matched to the posterior's moments, and the share of its draws that count."""
    scale, proposal = target.prior_std, first
    pilot = proposal.sample(target, PILOT, rng)
    for _ in range(4):
        if not pilot.ess > 5:
            break
        trust = pilot.ess / (pilot.ess + 4 * target.dim)
        covariance = trust * pilot.covariance + (1 - trust) * proposal.factor @ proposal.factor.T
        proposal = Proposal(
            trust * pilot.mean + (1 - trust) * proposal.centre,
            scale[:, None] * np.linalg.cholesky(covariance / scale / scale[:, None]),
            6.0 if target.dim <= 20 else None,
        )
        pilot = proposal.sample(target, PILOT, rng)
    return proposal, pilot.ess / PILOT


def log_mass(target: Target, peak: Laplace) -> float:
    """Laplace's estimate of the probability around a mode, up to a constant."""
    volume = np.linalg.slogdet(peak.factor / target.prior_std[:, None])[1]
    return float(target.log_density(peak.mode) + volume)
