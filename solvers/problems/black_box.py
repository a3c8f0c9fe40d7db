"""Solvers seen from outside, by their values at points: ours, or a user's function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from solvers.arrays import Array
from solvers.errors import InputError, unknown
from solvers.problems import assembled
from solvers.problems.slab import Slab
from solvers.setups import Darcy, Formula, Robin, formula

type Function = Callable[[Array], Array]  # of points (m, d)

EQUATIONS = ("darcy", "robin-laplace", "robin-stokes")


class Solver(Protocol):
    @property
    def ours(self) -> bool:
        """Ours takes any setup. A user's takes the unit square or the slab, and sets its degree."""

    def order_on(self, setup: Darcy | Robin) -> float:
        """The order of its error at points."""

    def __call__(self, setup: Darcy | Robin, coefficient: Function, points: Array) -> Array:
        """The solution (m,), or velocity (m, 2), at `points`. The coefficient is u, or β."""


@dataclass(frozen=True)
class OwnSolver:
    """By the exact fast path, or directly in Firedrake."""

    direct: bool = False
    ours = True

    def order_on(self, setup: Darcy | Robin) -> float:
        return setup.degree + 1

    def __call__(self, setup: Darcy | Robin, coefficient: Function, points: Array) -> Array:
        if isinstance(setup, Robin) and not self.direct and (points[:, 1] == setup.height).all():
            slab = Slab(setup)
            bottom = np.column_stack([slab.bottom, np.zeros_like(slab.bottom)])
            values = slab.at(points[:, 0]) @ slab.surface(coefficient(bottom)[None])[0]
        else:
            direct = self.direct or (isinstance(setup, Robin) and setup.stokes)
            operator = assembled.Direct(setup) if direct else assembled.operator(setup)
            c = coefficient(operator.system.points)[None]
            u = operator.solve(np.exp(c) if isinstance(setup, Darcy) else c)[0]
            values = assembled.evaluation(setup, points) @ u
        return values if len(values) == len(points) else values.reshape(len(points), -1)


OURS, DIRECT = OwnSolver(), OwnSolver(direct=True)


@dataclass(frozen=True)
class DarcyProblem:
    """−∇·(eᵘ∇p) = f on the unit square, and p = φ on its boundary."""

    u: Function
    f: Function
    phi: Function


@dataclass(frozen=True)
class RobinProblem:
    """On (0, length) × (0, height): load `h` on top, coefficient `beta` below, source `f`."""

    beta: Function
    h: Function
    f: Function
    length: float
    height: float

    def theta(self, points: Array) -> Array:
        return np.log(self.beta(points))


@dataclass(frozen=True)
class ExternalSolver:
    """`function(problem, n, points)`, which solves on about n cells a side."""

    function: Callable[..., Any]
    equation: str
    order: float
    name: str
    ours = False

    def order_on(self, setup: Darcy | Robin) -> float:
        return self.order

    def __post_init__(self) -> None:
        if self.equation not in EQUATIONS:
            raise unknown("equation", self.equation, EQUATIONS)
        if not 0.5 <= self.order <= 8:
            raise InputError(f"the order must be from 0.5 to 8, not {self.order:g}")

    def __call__(self, setup: Darcy | Robin, coefficient: Function, points: Array) -> Array:
        problem: DarcyProblem | RobinProblem
        shape: tuple[int, ...] = (len(points),)
        if isinstance(setup, Darcy):
            if setup != Darcy(mesh=setup.mesh, degree=setup.degree, f=setup.f, phi=setup.phi):
                raise InputError("a user's Darcy solver is asked only about the unit square")
            n, problem = setup.mesh, DarcyProblem(coefficient, formula(setup.f), formula(setup.phi))
        else:
            none: Formula = ("0", "0") if setup.stokes else "0"
            data = formula(setup.h), formula(setup.f or none), setup.length, setup.height
            n, problem = setup.mesh[0], RobinProblem(coefficient, *data)
            shape += (2,) * setup.stokes
        try:
            values = np.array(self.function(problem, n, points.copy()), dtype=float)
        except Exception as error:
            raise InputError(f"{self.name} raised {type(error).__name__}: {error}") from error
        if values.shape != shape:
            raise InputError(f"{self.name} returned shape {values.shape}; expected {shape}")
        return values
