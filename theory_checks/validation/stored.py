"""Do stored draws follow the posterior? Errors come from their autocorrelation and weights."""

from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator, default_rng
from pydantic import Field

from theory_checks.reading.draws import as_draws
from theory_checks.validation.options import Seed, Tolerance, criteria
from theory_checks.validation.targets import resolve
from theory_checks.validation.verdicts.choosing import mended, probe_for
from theory_checks.validation.verdicts.comparison import Comparison, floored
from theory_checks.validation.verdicts.judging import (
    Seen,
    as_plain_weights,
    defect,
    is_restless,
    judged,
)
from theory_checks.validation.verdicts.probe import Probe
from theory_checks.validation.verdicts.result import Validation
from theory_checks.validation.verdicts.rounding import unrounded
from theory_solvers.arrays import Array
from theory_solvers.errors import InputError, checked
from theory_solvers.posterior.draws import Draws, resample
from theory_solvers.samplers import diagnostics
from theory_solvers.target.target import Target

GROUPS, BLOCKS = 4, 256
SOLVES = 16384
LEAST_DRAWS = 8
LARGEST_RHAT = 1.05


@checked
def validate_draws(
    draws: Any,
    problem: Target | str,
    *,
    weights: Any = None,
    log_weights: Any = None,
    axes: str | None = None,
    variable: str | None = None,
    warmup: Annotated[int, Field(ge=0)] = 0,
    reference: Any = None,
    tolerance: Tolerance = 0.0,
    seed: Seed = 0,
) -> Validation:
    """Judge an array, an ArviZ object, a file of draws, or a list of files.

    Draws are (draws, dim) or (chains, draws, dim), in the order in which they were made; give
    any other order as `axes`. `variable` picks one of several arrays in a file or object.
    `warmup` draws are dropped from each chain. Other options are as in `validate`.
    """
    target = resolve(problem)
    found = as_draws(
        draws, target.dim, weights, log_weights, axes=axes, variable=variable, warmup=warmup
    )
    if (length := found.x.shape[1]) < LEAST_DRAWS:
        raise InputError(f"a chain needs at least {LEAST_DRAWS} draws to be judged, not {length}")
    held_to, rng = criteria(tolerance), default_rng(seed)
    if found.independent:
        found = _shuffled(found, rng)
    flaw, restless = defect(found), is_restless(found)
    found, rounding = unrounded(found)
    probe = probe_for(target, held_to.tolerance, reference)
    while (better := mended(probe, target, found, SOLVES // 4, rng)) is not probe:
        probe = better

    def compare(draws: Draws) -> Comparison:
        with np.errstate(all="ignore"):
            values, error, freedom = _estimate(probe, target, draws, rng)
        error = np.hypot(error, rounding * probe.column["unit"])
        return Comparison(probe, held_to, values, floored(probe, error, draws.distinct), freedom)

    other = as_plain_weights(found)
    sample = found.flat[resample(found.weights, min(found.size, SOLVES), rng)]
    seen = Seen(
        parts=np.array_split(sample, GROUPS),
        draws=found.size,
        solves=0,
        effort=f"{found.size:,} stored draws",
        defects=[flaw] if flaw else [],
        doubts=[] if flaw else _unmixed(found),
        reread=None if other is None else compare(other),
        notes=list(found.notes),
        restless=restless,
    )
    return Validation([judged(target, compare(found), seen)], seed)


def _shuffled(draws: Draws, rng: Generator) -> Draws:
    """As one chain in random order, since blocks of sorted draws would not be alike."""
    order = rng.permutation(draws.size)
    logs = None if draws.log_weights is None else draws.flat_log_weights[order][None]
    return replace(draws, x=draws.flat[order][None], log_weights=logs, log_likelihood=None)


def _estimate(
    probe: Probe, target: Target, draws: Draws, rng: Generator
) -> tuple[Array, Array, Array]:
    """The statistics, their errors and degrees of freedom, from blocks of consecutive draws.

    The error is the larger of two: with groups of chains kept apart, which shows chains that
    disagree, and with all averaged, which shows walkers that move together.
    """
    chains, length, dim = draws.x.shape
    weights = draws.weights.reshape(chains, length)
    groups, blocks = _slices(chains, GROUPS), _slices(length, BLOCKS)
    mass = np.array([[weights[g, b].sum() for b in blocks] for g in groups])
    rows = np.zeros((*mass.shape, len(probe.statistics)))
    for i, j in np.argwhere(mass > 0):
        at = groups[i], blocks[j]
        x, shares = draws.x[at].reshape(-1, dim), weights[at].ravel() / mass[i, j]
        rows[i, j] = probe.average(target, x, shares, int(SOLVES * mass[i, j]) + 1, rng)
    centre = np.tensordot(mass, rows)
    series = probe.linearised(rows, centre) * (mass * mass.size)[:, :, None]
    views = [series] if chains == 1 else [series, series.mean(axis=0, keepdims=True)]
    sizes = [diagnostics.ess(view) for view in views]
    if draws.independent:
        sizes = [np.full(series.shape[2], mass.size)]
    errors = [view.std(axis=(0, 1)) / np.sqrt(n) for view, n in zip(views, sizes, strict=True)]
    # An error that rests on estimated autocorrelations is itself uncertain.
    freedom = np.maximum(np.minimum(np.min(sizes, axis=0), draws.ess) / 4, 1)
    return probe.values(centre), np.max(errors, axis=0), freedom


def _slices(n: int, most: int) -> list[slice]:
    edges = np.linspace(0, n, min(n, most) + 1).round().astype(int)
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _unmixed(draws: Draws) -> list[str]:
    if draws.log_weights is not None or draws.independent:
        return []
    rhat = diagnostics.rhat(draws.x[:, :: max(draws.x.shape[1] // 1000, 1), :32])
    if rhat.max() > LARGEST_RHAT:
        return [
            f"the chains have not mixed: R-hat of coordinate {rhat.argmax()} is {rhat.max():.2f}"
        ]
    return []
