"""Agreement with values that another finite element code computed, in `robin.json`."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.priors.robin import robin_prior
from solvers.problems.black_box import DIRECT, OURS, Solver
from solvers.setups import STOKES, Robin
from theory_checks.evidence.claim import Map, claim
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values

TOLERANCE = 5e-4
DECLARED: dict[str, Any] = {
    "source": "solver",
    "statement": "In the set-up of RSGK Section 4, the surface values agree with those of a "
    "separately written DOLFINx program with elements of degree 4, for three coefficients.",
    "tested": "The largest difference at 21 points is at most 5e-4 of the largest value. A user's "
    "solver is also allowed its change between two meshes. The control reads the coefficients in "
    "reverse.",
}


def compare(name: str, setup: Robin, solver: Solver) -> Iterator[Evidence]:
    outside = json.loads(files(__package__).joinpath("robin.json").read_text("utf-8"))
    points = np.column_stack([outside["x"], np.full(len(outside["x"]), setup.height)])
    series, cases = robin_prior("matern", 1, 2, setup.length), outside["cases"]

    def values(theta: list[float], mesh: tuple[int, int]) -> Array:
        def beta(where: Array) -> Array:
            return np.exp(series.at(where[:, 0])(np.array([theta]))[0])

        return (DIRECT if solver.ours else solver)(setup.but(mesh=mesh), beta, points)

    def distance(first: Array, second: Array) -> float:
        return float(np.abs(first - second).max() / np.abs(second).max())

    found = [values(case["theta"], setup.mesh) for case in cases]
    room = np.full(len(cases), TOLERANCE)
    if not solver.ours:
        half = setup.mesh[0] // 2, setup.mesh[1] // 2
        room += [
            min(2 * distance(values(case["theta"], half), own), 0.05)
            for case, own in zip(cases, found, strict=True)
        ]
    errors = [distance(own, np.array(case[name])) for case, own in zip(cases, found, strict=True)]
    yield Values.inside(
        "Relative difference", ["the truth of Section 4", "θ = 0", "a random θ"], errors, 0, room
    )
    reverse = distance(values(cases[0]["theta"][::-1], setup.mesh), np.array(cases[0][name]))
    yield Values.inside(
        "With the coefficients reversed",
        "the truth of Section 4",
        reverse,
        0,
        room[0],
        role="control",
    )


@claim(
    "solver-robin-laplace-reference",
    "Robin-Laplace agrees with another code",
    equation="robin-laplace",
    **DECLARED,
)
def robin_laplace(seed: SeedSequence, map: Map, solver: Solver = OURS) -> Iterator[Evidence]:
    return compare("laplace", Robin() if solver.ours else Robin(mesh=(160, 32)), solver)


@claim(
    "solver-robin-stokes-reference",
    "Robin-Stokes agrees with another code",
    equation="robin-stokes",
    **DECLARED,
)
def robin_stokes(seed: SeedSequence, map: Map, solver: Solver = OURS) -> Iterator[Evidence]:
    return compare("stokes", STOKES.but(mesh=(150, 30) if solver.ours else (80, 16)), solver)
