"""A user's form, and her Firedrake code for the same equation, give the same target."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng

from theory_checks.claims.kit import claim, identity
from theory_checks.claims.models.derivatives import derivatives
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.priors.laplacian import torus_prior
from theory_solvers.problems.custom import equation_target, firedrake_target
from theory_solvers.target.fields import besov_prior, level_set_prior
from theory_solvers.target.target import Target

CELLS, LOADS = 16, 5  # one load more than the kernels take at once
POINTS = np.array([0.25, 0.5, 0.875])
FLOOR, NOISE = 0.3, 0.05
SERIES = torus_prior(1, 1.0, 1, 1.0)


@claim(
    "solver-own-equations",
    "A user's form and her Firedrake code give the same target",
    source="solver",
    statement="`equation_target` solves the form that it is given, for several loads and in the "
    "mean-zero gauge too. `firedrake_target` differentiates any code for it.",
    tested="On an interval, where linear elements with a piecewise constant coefficient are exact "
    "at the nodes, both are held to the closed form, and their derivatives to differences. The "
    "control leaves out the coefficient's floor.",
)
def own_equations(seed: SeedSequence) -> Iterator[Evidence]:
    from theory_solvers.fem.backend import fd

    rng, space = default_rng(seed), fd.FunctionSpace(fd.UnitIntervalMesh(CELLS), "CG", 1)
    yield from _forms(fd, space, rng)
    yield from _code(fd, space, rng)
    yield from _steps(fd, space, rng)
    yield from _norms(fd)


def resistance(c: Any) -> Any:
    """∫₀ˣ 1/c at the nodes, which solves (cp′)′ = 0 with p(0) = 0 and a unit flux."""
    return np.r_[0, np.cumsum(1 / c)] / CELLS


def _at_points(nodal: Any) -> Any:
    return nodal[(POINTS * CELLS).astype(int)]


def _series(x: Any) -> Any:
    """At the cells' centres."""
    angle = 2 * np.pi * (np.arange(CELLS) + 0.5) / CELLS
    return (x[0] * np.cos(angle) + x[1] * np.sin(angle)) / np.sqrt(np.pi)


def _forms(fd: Any, space: Any, rng: Generator) -> Iterator[Evidence]:
    from theory_solvers.fem.equation import Equation

    x, fluxes = SERIES.sample(1, rng)[0], np.arange(1.0, LOADS + 1)
    p = resistance(FLOOR + np.exp(_series(x)))
    mean = np.trapezoid(p, dx=1 / CELLS)

    def target(load: Any, prior: Any = SERIES, **options: Any) -> Any:
        equation = Equation(space, fd.grad, load, quadrature=1, **options)
        observed: dict[str, Any] = {"points": POINTS, "functionals": [lambda p: p * fd.dx]}
        return equation_target(equation, prior, NOISE, floor=FLOOR, **observed)

    inflows = [lambda v, q=q: fd.Constant(q) * v * fd.ds(2) for q in fluxes]
    through = [lambda v, q=q: fd.Constant(q) * (v * fd.ds(2) - v * fd.ds(1)) for q in fluxes]
    seen = np.outer(fluxes, [*_at_points(p), mean])
    cases = {
        "Several loads": (target(inflows, bcs=[fd.DirichletBC(space, 0, 1)]), seen),
        "With boundary values": (target(inflows, bcs=[fd.DirichletBC(space, 2, 1)]), seen + 2),
        "With mean zero": (target(through, mean_zero=True), seen - seen[:, -1:]),
    }
    for name, (one, exact) in cases.items():
        yield identity(name, one.forward(np.array([x, x]))[1], exact.ravel())
        yield derivatives(name, one, rng)
    yield identity("The prior is the series'", one.prior.whitened(x), x / SERIES.std)
    no_floor = _at_points(resistance(np.exp(_series(x))))
    found = cases["Several loads"][0].forward(x)[: len(POINTS)]
    yield identity("The same, without the floor", found, no_floor, role="control")
    rocks = level_set_prior(besov_prior(SERIES, 1.5), [-1, 0.5, 2], 0.7, [-0.3, 0.4])
    layered = target(inflows[0], rocks, bcs=[fd.DirichletBC(space, 0, 1)])
    yield derivatives("Level sets of a Besov field", layered, rng)
    left_to_right = np.argsort(layered.field_points[:, 0])
    nodal = layered.solution(x)[np.argsort(layered.solution_points[:, 0])]
    yield identity("Its solution", nodal, resistance(layered.field(x)[left_to_right]))


def _code(fd: Any, space: Any, rng: Generator) -> Iterator[Evidence]:
    from theory_solvers.fem.backend import pyadjoint

    cells, drain = fd.FunctionSpace(space.mesh(), "DG", 0), fd.DirichletBC(space, 0, 1)

    def pressure(theta: Any) -> Any:
        p, v = fd.Function(space), fd.TestFunction(space)
        form = (FLOOR + fd.exp(theta)) * p.dx(0) * v.dx(0) * fd.dx - v * fd.ds(2)
        fd.solve(form == 0, p, drain)
        return p

    def with_its_mean(theta: Any) -> list[Any]:
        p = pressure(theta)
        return [p, fd.assemble(p * fd.dx)]

    with pyadjoint.stop_annotating(), pyadjoint.set_working_tape():
        pyadjoint.continue_annotation()
        control = pyadjoint.Control(theta := fd.Function(cells))
        recorded = pyadjoint.ReducedFunctional(pressure(theta), control)

    x = SERIES.sample(1, rng)[0]
    p = resistance(FLOOR + np.exp(_series(x)))
    exact = np.array([*_at_points(p), np.trapezoid(p, dx=1 / CELLS)])
    for name, forward in {"Firedrake code": with_its_mean, "A ReducedFunctional": recorded}.items():
        target = firedrake_target(forward, cells, SERIES, NOISE, POINTS)
        yield identity(name, target.forward(x), exact[: len(target.data)])
        yield _is_taped(name, target)
        yield derivatives(name, target, rng)
        nodes = target.solution_points[: CELLS + 1, 0]
        yield identity(f"{name}: its solution", target.solution(x)[np.argsort(nodes)], p)


def _steps(fd: Any, space: Any, rng: Generator) -> Iterator[Evidence]:
    """Two steps of one reused solver. Each one's flux is the last one's pressure at the end."""
    cells, p, v = (
        fd.FunctionSpace(space.mesh(), "DG", 0),
        fd.Function(space),
        fd.TestFunction(space),
    )
    log_c, last = fd.Function(cells), fd.Function(space).assign(1)
    form = (FLOOR + fd.exp(log_c)) * fd.TrialFunction(space).dx(0) * v.dx(0) * fd.dx
    drain = fd.DirichletBC(space, 0, 1)
    step = fd.LinearVariationalSolver(
        fd.LinearVariationalProblem(form, last * v * fd.ds(2), p, drain)
    )

    def twice(theta: Any) -> Any:
        log_c.assign(theta)
        for _ in range(2):
            step.solve()
            last.assign(p)
        return p

    x, target = SERIES.sample(1, rng)[0], firedrake_target(twice, cells, SERIES, NOISE, POINTS)
    once = resistance(FLOOR + np.exp(_series(x)))
    _, again = target.forward(np.array([x, x]))
    yield identity("Two steps, run again", again, once[-1] * _at_points(once))
    wide = firedrake_target(twice, cells, torus_prior(1, 1.0, 3, 1.0), NOISE, POINTS[:1])
    for name, one in {"Two steps": target, "Two steps, by adjoints": wide}.items():
        yield derivatives(name, one, rng)
        yield _is_taped(name, one)


def _is_taped(name: str, target: Target) -> Evidence:
    """Differences would take over from a wrong tape, and hide it."""
    title = f"{name}: the tape is used"
    return Values.inside(title, "error of differences", target.derivative_error, 0, 0)


def _norms(fd: Any) -> Iterator[Evidence]:
    """The function x has the squared norms ⅓ and ⅓ + 1, on whichever mesh it is given."""
    from theory_solvers.fem.equation import Equation
    from theory_solvers.fem.norms import solution_norm

    spaces = [fd.FunctionSpace(fd.UnitIntervalMesh(n), "CG", 1) for n in (4, 8, 16)]
    equations = [Equation(space, fd.grad, lambda v: v * fd.dx) for space in spaces]
    for norm, square in (
        (solution_norm(equations, "L2"), 1 / 3),
        (solution_norm(equations, "H1"), 4 / 3),
    ):
        lifted = [
            lift @ e.system.nodes[:, 0] for lift, e in zip(norm.lifts, equations, strict=True)
        ]
        found = np.sum((norm.embed @ np.transpose(lifted)) ** 2, axis=0)
        yield identity(f"The {norm.name} norm of x", found, np.full(3, square))
