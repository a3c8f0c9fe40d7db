"""The one shape of every model here:  (A₀ + Gᵀ diag(w·c) G) u = b."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from solvers.arrays import Array
from solvers.operators.compiling import kernel


@dataclass(frozen=True)
class System:
    """The arrays that Firedrake assembled. The coefficient c is given at `points`.

    Batches of coefficients are (n, points), and of solutions (n, size).
    """

    fixed: Any  # A₀, sparse or dense
    operand: sparse.csr_array  # G: a row for each component at each point, point after point
    weights: Array
    points: Array
    load: Array
    lift: Array  # the Dirichlet values, and zero at the free unknowns
    free: Array
    nodes: Array  # where each unknown lives
    primary: int  # how many unknowns the first field has; in Stokes flow the pressure follows
    gauge: Array | None = None  # if constants solve the homogeneous problem: u ↦ its mean

    @property
    def size(self) -> int:
        return len(self.load)

    @property
    def components(self) -> int:
        return self.operand.shape[0] // len(self.weights)

    def varying(self, c: Array) -> sparse.csr_array:
        """Gᵀ diag(w·c) G for one coefficient."""
        diagonal = sparse.diags_array(np.repeat(self.weights * c, self.components))
        return (self.operand.T @ diagonal @ self.operand).tocsr()

    def action(self, c: Array, u: Array) -> Array:
        """Gᵀ diag(w·c) G u, sample by sample."""
        out = np.zeros((len(u), self.size))
        _action(*self._rows, self.weights, *map(np.ascontiguousarray, (c, u)), out)
        return out

    def density(self, z: Array, u: Array) -> Array:
        """w·(Gz)·(Gu) at each point: the derivative of zᵀA(c)u with respect to c."""
        out = np.empty((len(u), len(self.weights)))
        _density(*self._rows, self.weights, *map(np.ascontiguousarray, (z, u)), out)
        return out

    def magnitude(self, u: Array) -> Array:
        """|Gu| at each point."""
        return np.sqrt(self.density(u, u) / self.weights)

    def seminorm(self, u: Array) -> Array:
        """The L² norm of Gu; for Darcy flow, ‖∇u‖."""
        return np.sqrt(self.density(u, u).sum(axis=1))

    @cached_property
    def _rows(self) -> tuple[Array, Array, Array, int]:
        g = self.operand  # unsigned indices spare Numba its test for negative ones
        return g.indptr.astype(np.uint32), g.indices.astype(np.uint32), g.data, self.components


@kernel
def _action(
    start: Array, index: Array, g: Array, components: int, w: Array, c: Array, u: Array, out: Array
) -> None:
    for sample in range(len(u)):
        x, y = u[sample], out[sample]
        for point in range(len(w)):
            scale = w[point] * c[sample, point]
            for row in range(point * components, (point + 1) * components):
                total = 0.0
                for k in range(start[row], start[row + 1]):
                    total += g[k] * x[index[k]]
                total *= scale
                for k in range(start[row], start[row + 1]):
                    y[index[k]] += g[k] * total


@kernel
def _density(
    start: Array, index: Array, g: Array, components: int, w: Array, z: Array, u: Array, out: Array
) -> None:
    for sample in range(len(u)):
        x, y = z[sample], u[sample]
        for point in range(len(w)):
            total = 0.0
            for row in range(point * components, (point + 1) * components):
                left = right = 0.0
                for k in range(start[row], start[row + 1]):
                    left += g[k] * x[index[k]]
                    right += g[k] * y[index[k]]
                total += left * right
            out[sample, point] = w[point] * total
