"""The named problems' defaults, written out a second time.

People publish results on these problems by name. A changed noise or truth would leave every solve
right, and make those results incomparable.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng
from numpy.typing import ArrayLike

from theory_checks.claims.kit import claim, identity
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.problems import named, problem
from theory_solvers.target.target import Target

EXACT = 1e-12
EIGHTHS, QUARTERS, THREE = np.arange(1, 8) / 8, np.arange(1, 4) / 4, np.array([0.2, 0.5, 0.8])
NINE = np.array([(x, y) for y in THREE for x in THREE])
# The entropy of the random numbers at seed 0.
TRUTH, NOISE, POINTS = [0, 5, 116], [0, 5, 110], [0, 6, 112]


def waves(modes: int, s: float = 1.0) -> Array:
    """The deviations k^−s of the cosines and sines on an interval."""
    return np.repeat(np.arange(1.0, modes + 1), 2) ** -s


class Definition(NamedTuple):
    nodes: int
    points: ArrayLike
    noise: float
    prior_std: Array
    leading_truth: ArrayLike = ()  # in prior deviations; the rest is drawn
    prior_mean: ArrayLike = 0.0


LEVEL = np.array([0, 1, 1, 2, 2])
ROBIN_STD = np.exp(-(LEVEL**2) / 2)
# |k|² of the terms in the plane, shell after shell.
SQUARES = [1, 1, 1, 2, 2, 1, 2, 2, 4, 4, 5, 5, 5, 5, 4, 5, 5, 8, 8, 4, 5, 5, 8, 8]
DEFINITIONS = {
    "darcy-1d": Definition(65, THREE, 0.01, waves(4, 2)),
    "darcy-2d": Definition(65**2, NINE, 0.005, 1 / np.array(SQUARES)),
    "robin-laplace": Definition(
        401 - 2,  # on the bed
        default_rng(POINTS).random(100),
        0.1,
        ROBIN_STD,
        np.array([-0.6, 0.7, 2.0, 0.1, -0.08]) / ROBIN_STD,
    ),
    "darcy-two-modes": Definition(33, EIGHTHS[:4], 0.001, waves(1), [0.3, 1.5], [0, 0.3]),
    "darcy-256": Definition(257, EIGHTHS, 0.005, waves(128)),
    "darcy-ridge": Definition(33, [0.25], 0.001, waves(1), [0.5, 0.5]),
    "darcy-uniform": Definition(33, QUARTERS, 0.01, np.ones(6), [1.5, -1.5]),
    "darcy-besov": Definition(33, QUARTERS, 0.01, np.ones(6), [2.0, -0.3]),
    "darcy-hierarchical": Definition(33, QUARTERS, 0.01, np.ones(7), [0.5, 1.0, -1.0]),
    "darcy-wall": Definition(33, QUARTERS, 0.02, waves(2), [1.0, -0.8, 0.5, 0.5]),
    "darcy-poor-coarse": Definition(33, QUARTERS, 0.006, waves(2), [1.5, -1.0, 1.0, 1.0]),
}


def as_defined(title: str, target: Target, wanted: Definition) -> Values:
    z = default_rng(TRUTH).standard_normal(len(wanted.prior_std))
    z[: np.size(wanted.leading_truth)] = wanted.leading_truth
    mean = np.broadcast_to(wanted.prior_mean, z.shape)
    truth = mean + wanted.prior_std * z
    count = len(np.asarray(wanted.points))
    errors = wanted.noise * default_rng(NOISE).standard_normal(count)
    parts: dict[str, tuple[ArrayLike, ArrayLike]] = {
        "nodes": (target.cost, wanted.nodes),
        "points": (np.asarray(target.points), wanted.points),
        "domain": (target.layout.sides, np.ones(np.size(wanted.points) // count)),
        "noise": (target.noise, np.full(count, wanted.noise)),
        "prior mean": (target.prior_mean, mean),
        "prior deviations": (target.prior_std, wanted.prior_std),
        "truth": (np.asarray(target.truth), truth),
        "data": (target.data, target.forward(np.asarray(target.truth)) + errors),
    }
    return _differences(title, parts, tolerance=1e-7)  # that of the default solver


def _differences(
    title: str, parts: dict[str, tuple[ArrayLike, ArrayLike]], tolerance: float = EXACT
) -> Values:
    gaps = [
        np.abs(np.ravel(found) - np.ravel(wanted)).max()
        if np.size(found) == np.size(wanted)
        else np.inf
        for found, wanted in parts.values()
    ]
    return Values.inside(title, list(parts), gaps, 0, tolerance)


@claim(
    "solver-problem-definitions",
    "The named problems keep their definitions",
    source="solver",
    statement="Each named problem has its stated mesh, points, noise, prior and truth. Its data "
    "are the truth's observations plus seeded noise.",
    tested="Against a second statement of each; also the wall's place, the poor coarse level, and "
    "the priors for a user's own data and for RSGK's rate. The control has twice the noise.",
)
def definitions() -> Iterator[Evidence]:
    for name, wanted in DEFINITIONS.items():
        yield as_defined(name, problem(name), wanted)
    louder = problem("darcy-1d", noise=0.02)
    yield as_defined("Twice the noise", louder, DEFINITIONS["darcy-1d"]).but(role="control")
    yield from _hard_parts()
    yield from _robin_priors()


def _hard_parts() -> Iterator[Evidence]:
    wall = problem("darcy-wall")
    direction = np.eye(wall.dim)[0]
    edge = direction * np.log(6) / np.ptp(np.log(wall.field(direction)))
    solved = np.isfinite(wall.forward(np.outer([0.999, 1.001], edge))).all(axis=1)
    labels = ["just inside", "just beyond"]
    yield Values.close("darcy-wall: solved up to a contrast of 6", labels, 1.0 * solved, [1, 0], 0)
    cost = problem("darcy-poor-coarse").coarse.cost
    yield Values.close("darcy-poor-coarse: four cells", "nodes", cost, 5, 0)


def _robin_priors() -> Iterator[Evidence]:
    robin, small = named("robin-stokes"), {"mesh": (40, 8), "n_obs": 1, "solver": "exact"}
    units = {"viscosity": 6.0, "length": 2.0}
    rough = (1 + (np.arange(1, 13) / 2) ** 2) ** -0.75
    for title, given, median, spread in (
        ("Own data", units, 6 / 2, 3.0),
        ("Own data, with a typical β", {**units, "mean": 5.0}, 5.0, 1.0),
    ):
        options = {**small, **robin.for_own_data(given), **given}
        target = problem(robin.name, data=np.ones(2), **options)
        parts: dict[str, tuple[ArrayLike, ArrayLike]] = {
            "median of β": (target.field(target.prior_mean).max(), median),
            "deviations": (target.prior_std, np.r_[spread, rough / np.sqrt(rough @ rough / 2)]),
            "noise": (target.noise, [0.5, 0.5]),
        }
        yield _differences(title, parts)
    assert robin.contraction is not None
    n, log = 1000, np.log(1000)
    for family, wanted in (
        ("matern", [n**-0.1, n**-0.4]),
        ("squared-exponential", [1 / log, log / n**0.5]),
    ):
        theorem = robin.contraction({"prior": family, "smoothness": 2.0})
        found = [theorem.shrinkage(n), theorem.error(n)]
        yield identity(f"κ_N and δ_N, {family}", np.array(found), np.array(wanted), EXACT)
