"""The constant C in  d_H(μ^y, μ^y′) ≤ C·|y − y′|/γ,  for data in a ball and noise γ.

With Gaussian noise the exponent is 1 for any G, so only the constant says anything about a model.
As d_H is a metric and the ball is convex, the worst pair is a close one, and

    C = the largest √(λ_max(Cov G)/8)/γ  among the posteriors of the ball.

It is at most 1/√8 for a linear G, and grows like 1/γ where mass passes between two modes.
"""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from pydantic import Field
from scipy.special import softmax

from theory_checks.evidence.claim import Map
from theory_checks.evidence.fitting import fit_jackknife, jackknife_error, root_mean_squares
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import SIGMAS, Values
from theory_checks.parallel.working import Workers, working
from theory_checks.studies.arguments import Count, Seed, ess_doubts, sequence
from theory_checks.studies.hellinger.ball import Ball
from theory_checks.studies.hellinger.distance import hellinger
from theory_checks.studies.hellinger.search import REACH, Worst, worst_data
from theory_solvers.arrays import Array
from theory_solvers.errors import checked
from theory_solvers.machine import require_memory
from theory_solvers.target.target import Target

Positive = Annotated[float, Field(gt=0)]

LABELS = r"shift of the data $|y - y'|/\gamma$", "Hellinger distance"
CONSTANT = "distance per unit shift"
SHIFTS = 2.0 ** -np.arange(7)[::-1]  # relative to the longest
CLOSE = 0.01  # the Hellinger distance of a pair whose quotient is the constant, to about 1e-4
REPLICATES = 16
MORE_SAMPLES = 4  # for a second try, if one heavy draw has left the constant unresolved
RESOLUTION = 0.15  # a constant that is known less well than this, relatively, settles nothing
SHORTFALL = 0.08  # by which the search may miss the largest constant; see docs/posterior-studies.md
MOST_UNEXPLORED = 0.25
BYTES_A_NUMBER = 8 * 16 * 4  # the largest cloud has 16 times the samples, and is copied four times


class Replicate(NamedTuple):
    distances: list[float]  # of each pair
    quotient: float  # of a close pair's distance and shift
    variance: float
    ess: float


@checked
def hellinger_study(
    target: Target,
    seed: Seed = 0,
    map: Map = map,
    *,
    radius: Positive = 3.0,
    constant: Positive | None = None,
    samples: Count = 256,
    name: str = "",
    workers: Workers = 1,
) -> list[Evidence]:
    """Search the data within `radius` of the target's, in units of the noise, for the worst pairs.

    The first item is their distance against their shift. The last is the constant C, measured on
    draws that the search never saw. It is held to `constant` if that is given. Otherwise it passes
    if a second formula confirms it, on further draws. `samples`, rounded up to a power of 2, are
    drawn about each mode in each of 16 replicates; four times as many if those leave C unresolved.
    """
    searching, *seeds = default_rng(sequence(seed)).spawn(1 + REPLICATES)
    samples, ball = 1 << (samples - 1).bit_length(), Ball(target, radius)
    require_memory(
        BYTES_A_NUMBER * samples * (target.dim + len(target.data)), f"{samples:,} draws a replicate"
    )
    with working("hellinger_study", workers, map) as map:
        worst = worst_data(ball, 2 * samples, searching, map)
        pairs = _pairs(ball, worst)
        for n in samples, MORE_SAMPLES * samples:
            found = list(map(partial(_replicate, ball, worst, pairs, n), seeds))
            if _is_resolved(found):
                break
    doubts = worst.trial.doubts() + ess_doubts(sum(replicate.ess for replicate in found))
    if worst.unexplored > MOST_UNEXPLORED:
        doubts.append(f"{worst.unexplored:.0%} of the data tried left too few effective draws")
    suffix = f", {name}" if name else ""
    distances = root_mean_squares(np.array([replicate.distances for replicate in found]) ** 2)
    shifts = np.linalg.norm(pairs[:, 1] - pairs[:, 0], axis=1)
    fit = fit_jackknife(shifts, distances[0], distances[1:])
    where = np.array2string(ball.in_users_units(worst.local.data), precision=4, threshold=8)
    note = (
        f"The worst data are {where}, {np.linalg.norm(worst.local.data):.2g} noise deviations from "
        f"the target's. The search kept within {radius:g}."
    )
    return [
        Rate.of(fit, f"The worst pairs of data{suffix}", *LABELS, doubts=doubts),
        _judged(f"The constant in the data{suffix}", found, constant, doubts, note),
    ]


def _pairs(ball: Ball, worst: Worst) -> Array:
    """(shifts, 2, data): about the worst data, along the worst direction, and inside the ball."""
    steps = min(REACH, ball.radius) * np.outer(SHIFTS, worst.local.direction)
    centre = worst.local.data
    return np.array([[ball.inside(centre - step), ball.inside(centre + step)] for step in steps])


def _replicate(ball: Ball, worst: Worst, pairs: Array, n: int, rng: Generator) -> Replicate:
    centre, variance, direction, *_ = worst.local
    cloud = ball.cloud(centre, worst.trial.transport, n, rng)
    if not len(cloud.g):
        return Replicate([np.nan] * len(pairs), np.nan, np.nan, 0.0)
    shift = CLOSE / max(np.sqrt(variance / 8), 1.0)
    close = hellinger(*(cloud.at(centre + sign * shift / 2 * direction) for sign in (-1, 1)))
    weights = softmax(cloud.log_weights)
    return Replicate(
        distances=[hellinger(cloud.at(first), cloud.at(second)) for first, second in pairs],
        quotient=close / shift,
        variance=cloud.variance(direction),
        ess=1 / (weights @ weights),
    )


def _with_error(squares: list[float]) -> tuple[float, float]:
    rows = root_mean_squares(np.array(squares))
    return float(rows[0]), float(jackknife_error(rows[1:]))


def _is_resolved(found: list[Replicate]) -> bool:
    measured, error = _with_error([replicate.quotient**2 for replicate in found])
    return SIGMAS * error <= RESOLUTION * measured


def _judged(
    title: str, found: list[Replicate], constant: float | None, doubts: list[str], note: str
) -> Values:
    measured, error = _with_error([replicate.quotient**2 for replicate in found])
    if not _is_resolved(found):
        doubts = [*doubts, f"the constant is not resolved to {RESOLUTION:.0%}; raise `samples`"]
    if constant is not None:
        if measured - SIGMAS * error <= constant < (1 + SHORTFALL) * measured + SIGMAS * error:
            doubts = [*doubts, f"{constant:.4g} is too near the constant found to tell them apart"]
        fields = {"role": "paper", "doubts": doubts, "note": note}
        return Values.inside(title, CONSTANT, measured, None, constant, error, **fields)
    # Reweighted draws obey the formula among themselves, so each side has its own half of them.
    first, first_error = _with_error([replicate.quotient**2 for replicate in found[::2]])
    second, second_error = _with_error([replicate.variance / 8 for replicate in found[1::2]])
    room = SIGMAS * np.hypot(first_error, second_error) + CLOSE * second
    if not abs(first - second) <= room:
        doubts = [*doubts, "independent draws disagree about the constant; raise `samples`"]
    return Values.close(title, CONSTANT, first, second, room, first_error, doubts=doubts, note=note)
