"""Independent weighted draws that follow the posterior's ridge, and what is read off them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.importance import Weighted
from solvers.posterior.laplace import Laplace, laplace
from solvers.posterior.target import Target
from solvers.samplers.diagnostics import standard_error
from theory_checks.evidence.values import Values
from theory_checks.studies.mode_check import along_ridge

BATCH = 256
SIGMAS = 4.0


def weighted_draws(target: Target, n: int, rng: Generator, at: Laplace | None = None) -> Weighted:
    """Randomise-then-optimise about the mode `at`, at a cost free of the number of observations."""
    if target.readout is not None and len(target.data) > target.readout.shape[1]:
        q, r = np.linalg.qr(target.readout / target.noise[:, None])
        target = replace(target, readout=r, data=target.data / target.noise @ q, noise=np.ones(1))
    at = at or laplace(target)
    parts = [along_ridge(target, at, min(BATCH, n - done), rng) for done in range(0, n, BATCH)]
    columns = zip(*((p.draws, p.log_weights, p.log_likelihood) for p in parts), strict=True)
    return Weighted(*map(np.concatenate, columns))


def deviations(sample: Weighted) -> Array:
    """The standard deviation of each coordinate."""
    return np.sqrt(np.diag(sample.covariance))


def redrawn(target: Target, truth: Array, rng: Generator) -> Target:
    """Fresh noisy observations of `truth`, at the same points."""
    return target.but(data=rng.normal(target.forward(truth), target.noise), truth=truth)


def agreement(
    title: str, names: list[str], chains: Array, sample: Weighted, **fields: object
) -> Values:
    """Means within 4 Monte Carlo standard errors, and standard deviations within 10%."""
    spread = deviations(sample)
    error = np.hypot(standard_error(chains), spread / np.sqrt(sample.ess))
    found, labels = chains.mean(axis=(0, 1)), [f"mean of {name}" for name in names]
    means = Values.close(title, labels, found, sample.mean, SIGMAS * error, error, **fields)
    found, labels = chains.std(axis=(0, 1)), [f"deviation of {name}" for name in names]
    spreads = Values.close(title, labels, found, spread, 0.1 * spread)
    return means.but(rows=means.rows + spreads.rows)
