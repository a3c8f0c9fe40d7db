"""Darcy flow as the claims about DS Section 3 see it: pressures, norms and their constants."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import gamma, pi
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy
from numpy.random import SeedSequence

from solvers.arrays import Array
from solvers.operators.system import System
from solvers.problems import assembled
from solvers.setups import Darcy
from theory_checks.evidence.bound import Bound
from theory_checks.studies.search import attack

F, G = "1 + 2*x", ("x*x", "x*y", "-z")
MOMENTS = ("1", "cos(pi*x)", "cos(pi*y)", "cos(pi*z)")
DRIVEN = "x - 2*y*y"


@dataclass(frozen=True)
class Flow:
    """Log permeabilities u are batches of values at the quadrature points."""

    setup: Darcy
    direct: bool = False

    @classmethod
    def forced(cls, d: int, mesh: int, phi: str = "0") -> "Flow":
        return cls(Darcy(d, cells(d, mesh), f=F, g=G[:d], phi=phi))

    @cached_property
    def system(self) -> System:
        return assembled.system(self.setup)

    def sample(self, case: Callable[[Array], Array]) -> Array:
        """A Field or a Pair on this mesh."""
        points = self.system.points
        return np.atleast_2d(case((points + 1) / 2 if self.setup.domain == "ball" else points))

    def pressure(self, u: Array) -> Array:
        operator = assembled.Direct(self.setup) if self.direct else assembled.operator(self.setup)
        return operator.solve(np.exp(u))

    def norm(self, values: Array, q: float) -> Array:
        """The L^q norms of values at the quadrature points."""
        if q == np.inf:
            return np.abs(values).max(axis=-1)
        return (np.abs(values) ** q @ self.system.weights) ** (1 / q)

    @cached_property
    def data_norm(self) -> float:
        """Q = ‖f + ∇·g‖₋₁ + ‖∇φ‖, with the discrete dual norm and harmonic extension."""
        zero = np.zeros((1, len(self.system.weights)))
        forced = Flow(self.setup.but(phi="0")).pressure(zero)
        return float(self.system.seminorm(np.vstack([forced, self.pressure(zero) - forced])).sum())

    def representers(self, functionals: Array) -> Array:
        """Of functionals (k, unknowns), in the inner product ∫∇p·∇q."""
        ones = np.ones((len(functionals), len(self.system.weights)))
        return assembled.operator(self.setup).factorise(ones)(functionals)

    @cached_property
    def moments(self) -> Array:
        """The functionals ∫p and ∫p·cos(πx) along each axis."""
        return assembled.functionals(self.setup, MOMENTS[: self.setup.d + 1])

    def gram_norm(self, functionals: Array) -> float:
        """ℓ, the top eigenvalue of the representers' Gram matrix."""
        return float(np.linalg.eigvalsh(functionals @ self.representers(functionals).T)[-1])

    def attack(
        self,
        title: str,
        cases: SearchStrategy[Any],
        ratio: Callable[["Flow", Array], float | None],
        seed: SeedSequence,
        **options: Any,
    ) -> Bound:
        """Search for the largest `ratio(flow, u)`, and solve the worst case again in Firedrake."""
        direct = replace(self, direct=True)
        return attack(
            title,
            cases,
            lambda case: ratio(self, self.sample(case)),
            seed.spawn(1)[0],
            direct=lambda case: ratio(direct, self.sample(case)),
            d=self.setup.d,
            **options,
        )


def cells(d: int, mesh: int) -> int:
    return (8 * mesh, mesh, max(mesh // 4, 2))[d - 1]


def equal_ball(setup: Darcy) -> float:
    """R, the radius of the ball with the domain's volume."""
    d = setup.d
    return 1.0 if setup.domain == "ball" else float(gamma(d / 2 + 1) ** (1 / d) / pi**0.5)
