"""The fast paths and their adjoints, against direct solves in live Firedrake."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.random import SeedSequence, default_rng
from pydantic import Field

from theory_checks.claims.kit import claim
from theory_checks.claims.models.manufactured import darcy
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.problems import assembled, problem
from theory_solvers.setups import Darcy
from theory_solvers.target.target import Target

SURFACE = {"points": np.linspace(0.03, 0.98, 20), "prior": "matern", "floor": 0.05}
PROBLEMS: dict[str, dict[str, Any]] = {
    "darcy-1d": {"modes": 8, "data": np.full(3, 0.1)},
    "darcy-2d": {"modes": 8, "mesh": 32, "data": np.full(9, 0.05)},
    "robin-laplace": {"mesh": (100, 20), "data": np.full(20, 3.0), **SURFACE},
    "robin-stokes": {"mesh": (40, 8), "data": np.full(40, 5.0), **SURFACE},
}
OPERATORS = {
    "d = 2, degree 3, torus": Darcy(2, 8, 3, "torus"),
    "d = 2, quadrilaterals": Darcy(2, 8, 2, quadrilateral=True),
    "d = 3, degree 2": Darcy(3, 4, 2),
    "d = 3, conjugate gradients": Darcy(3, 16),
}
EXTREME = 1e-8  # a contrast at which conjugate gradients hand a sample to the factorisation
STEPS = 2.0 ** -np.arange(4, 9)

Draws = Annotated[int, Field(ge=2, le=100_000, description="prior draws for each problem")]


def worst(found: Array, direct: Array) -> float:
    return float(np.max(np.linalg.norm(found - direct, axis=1) / np.linalg.norm(direct, axis=1)))


@claim(
    "solver-fast-paths",
    "The fast paths give the direct solver's observations",
    source="solver",
    statement="On fresh prior draws, each sample's observations match Firedrake's own solve: to "
    "1e-10 on exact paths, and to 1e-8 on reduced ones, in the relative 2-norm.",
    tested="In batches and one at a time, with one draw three times too large, which a reduced "
    "basis must hand back to the exact path. The control solves on a mesh half as fine.",
    paper={"samples": 100},
)
def fast_paths(seed: SeedSequence, *, samples: Draws = 9) -> Iterator[Evidence]:
    rng = default_rng(seed)
    for name, options in PROBLEMS.items():
        exact, fast, direct = (
            problem(name, solver=kind, **options) for kind in ("exact", "fast", "firedrake")
        )
        x = exact.sample_prior(samples, rng)
        x[-1] *= 3 / max(np.linalg.norm(x[-1] / exact.prior_std) / exact.dim**0.5, 1)
        truth = direct.forward(x)
        found = exact.forward(x), fast.forward(x), np.array([fast.forward(point) for point in x])
        labels = ["exact path", "default path", "default path, one at a time"]
        yield Values.inside(
            name, labels, [worst(path, truth) for path in found], 0, [1e-10, 1e-8, 1e-8]
        )
        if name == "darcy-2d":
            yield Values.inside(
                "A coarser mesh",
                name,
                worst(fast.coarse.forward(x), truth),
                0,
                1e-8,
                role="control",
            )
    errors = []
    for setup in (darcy(plain, with_g=True).setup for plain in OPERATORS.values()):
        a = np.exp(rng.standard_normal((samples, len(assembled.system(setup).weights))))
        a[-1, 0] *= EXTREME
        both = assembled.Deferred(setup), assembled.Direct(setup)
        right = rng.standard_normal((1, assembled.system(setup).size))  # as an adjoint has
        pairs = [(o.solve(a), o.factorise(a[:1])(right)) for o in both]
        errors.append(worst(*(np.vstack(pair) for pair in pairs)))
    yield Values.inside(
        "Darcy with white-noise coefficients, all nodal values", list(OPERATORS), errors, 0, 1e-10
    )


def taylor(title: str, target: Target, x: Array, v: Array, gradient: Array) -> Rate:
    """The error of a central difference falls like ε² only if the gradient is right."""
    ahead, behind = (target.log_density(x + sign * np.outer(STEPS, v)) for sign in (1, -1))
    error = np.abs((ahead - behind) / (2 * STEPS) - gradient @ v)
    return Rate.through(
        STEPS, error, title, r"step $\varepsilon$", "error of the central difference"
    )


@claim(
    "solver-adjoints",
    "Adjoint gradients are exact",
    source="solver",
    statement=r"Central differences of the log density converge to the adjoint gradient like "
    r"$\epsilon^2$, and $w \cdot Jv = J^Tw \cdot v$.",
    tested="Each problem's gradient is also compared with the direct solver's, at a prior draw. "
    "The control's gradient is 1% too large.",
)
def adjoints(seed: SeedSequence) -> Iterator[Evidence]:
    rng = default_rng(seed)
    for name, options in PROBLEMS.items():
        target, direct = (problem(name, solver=kind, **options) for kind in ("exact", "firedrake"))
        # A random line may happen to have no ε² term.
        fixed = target.prior_std * np.cos(np.arange(target.dim)) / 2
        line = target, fixed, target.prior_std / target.dim**0.5
        yield taylor(name, *line, target.grad_log_density(fixed)).near(2)
        if name == "darcy-1d":
            yield taylor(
                "A gradient 1% too large", *line, 1.01 * target.grad_log_density(fixed)
            ).near(2, role="control")
        (x, v), w = target.sample_prior(2, rng), rng.standard_normal(len(target.data))
        tangent, gradient = target.jvp(x, v), direct.grad_log_likelihood(x[None])
        errors = {
            "w·Jv against Jᵀw·v": abs(w @ tangent - target.vjp(x, w) @ v)
            / np.linalg.norm(w)
            / np.linalg.norm(tangent),
            "Jv against the Jacobian": worst((target.jacobian(x) @ v)[None], tangent[None]),
            "against the direct solver": worst(target.grad_log_likelihood(x[None]), gradient),
        }
        yield Values.inside(
            f"{name}: relative differences", list(errors), list(errors.values()), 0, 1e-8
        )
        error = worst(problem(name, **options).grad_log_likelihood(x[None]), gradient)
        yield Values.inside(
            f"{name}: the default path's gradient", "against the direct solver", error, 0, 1e-4
        )
