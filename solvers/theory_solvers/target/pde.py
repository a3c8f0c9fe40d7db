"""x ↦ c = floor + exp(Σ x_j φ_j) ↦ the solution u ↦ output·u + offset, and its derivatives.

Differentiating A(c)u = b gives u̇ = −A⁻¹Gᵀ diag(w·ċ) G u. A is symmetric, so the adjoint
reuses its factors. With several loads, the outputs follow one another, load after load.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from theory_solvers.arrays import Array
from theory_solvers.operators.exact import Operator, SparseOperator
from theory_solvers.operators.responses import Responses
from theory_solvers.priors.series import Basis
from theory_solvers.target.fields import Levels, SeriesField
from theory_solvers.target.model import Linearisation, Model

LARGEST_EXPONENT = 700  # exp leaves the floats at ±709
DENSE_UP_TO = 4096  # entries; a dense product of this size takes less than a sparse one's set-up


@dataclass(frozen=True, eq=False)
class PDEModel(Model):
    operator: Operator
    basis: Basis
    output: Any  # (k, unknowns), dense or sparse
    offset: Array | float = 0.0
    floor: float = 0.0
    whole: Operator | None = None  # for `solution`, if `operator` keeps only part of the mesh
    levels: Levels | None = None  # applied to the series, before exp

    @property
    def chunk(self) -> int:  # type: ignore[override]
        return self.operator.chunk

    @property
    def unknowns(self) -> int:  # type: ignore[override]
        return self.operator.system.size

    def value(self, x: Array) -> Array:
        if self._responses is None:
            return self.linearise(x).value
        return self._responses(self.field(x)) + self.offset

    def linearise(self, x: Array) -> Linearisation:
        system, exponent = self.operator.system, SeriesField(self.basis, self.levels).linearise(x)
        growth = _exp(exponent.value)
        with np.errstate(all="ignore"):
            u, inverse = self.operator.solve_and_keep(growth + self.floor if self.floor else growth)

        def jvp(v: Array) -> Array:
            return -self._observe(inverse(system.action(growth * exponent.jvp(v), u)))

        def vjp(w: Array) -> Array:
            rights = (self._output.T @ w.reshape(-1, self.output.shape[0]).T).T
            adjoint = inverse(rights.reshape(u.shape))
            return -exponent.vjp(growth * system.density(adjoint, u))

        return Linearisation(self._observe(u) + self.offset, jvp, vjp)

    def field(self, x: Array) -> Array:
        return self.floor + _exp(SeriesField(self.basis, self.levels).value(x))

    def solution(self, x: Array) -> Array:
        return (self.whole or self.operator).solve(self.field(x))

    def coordinates(self) -> tuple[Array, Array]:
        system = (self.whole or self.operator).system
        return system.points, system.nodes

    @cached_property
    def _responses(self) -> Responses | None:
        if isinstance(self.operator, SparseOperator) and Responses.serves(self.operator):
            return Responses(self.operator, sparse.csr_array(self.output))
        return None

    @cached_property
    def _output(self) -> Any:
        is_small = sparse.issparse(self.output) and math.prod(self.output.shape) <= DENSE_UP_TO
        return self.output.toarray() if is_small else self.output

    def _observe(self, u: Array) -> Array:
        return (self._output @ u.reshape(-1, u.shape[-1]).T).T.reshape(len(u), -1)


def _exp(exponent: Array) -> Array:
    """In place. A row that would leave the floats is NaN."""
    if not (exponent.min() > -LARGEST_EXPONENT and exponent.max() < LARGEST_EXPONENT):
        exponent[~(np.abs(exponent).max(axis=1) < LARGEST_EXPONENT)] = np.nan
    return np.exp(exponent, out=exponent)
