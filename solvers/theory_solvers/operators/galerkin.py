"""The kernel of the reduced basis V:  Vᵀ A(c) V a = Vᵀb,  u = Va,  r = A(c)u − b.

It takes one sample in each SIMD lane from c to u and r without leaving the processor's cache.
"""

from typing import Any, NamedTuple

import numpy as np

from theory_solvers.arrays import Array
from theory_solvers.operators.compiling import inline, kernel
from theory_solvers.operators.lanes import fma, get, minimum, put, splat
from theory_solvers.operators.multifrontal import eliminate, splat_four, substitute_one
from theory_solvers.operators.symbolic import Tree
from theory_solvers.operators.system import add_action

ROWS = 8  # sums that `_apply` keeps in registers
SCALARS = 3  # what `solve` writes before u: |r|², |surface|² and min(c, 1)


class Projection(NamedTuple):
    """Each field but the first is an `affine` map."""

    samples: Array  # the points whose c determine the matrix
    matrix: Array  # c[samples] ↦ the lower triangle of VᵀA(c)V row after row, then Vᵀb
    solution: Array  # a ↦ u
    residual: Array  # a ↦ A₀u − b
    surface: Array  # a ↦ the surface values, in an orthonormal basis

    @property
    def workspace(self) -> int:
        """Enough for `solve`."""
        return ROWS * (len(self.matrix) + len(self.residual) + len(self.surface)) + len(
            self.samples
        )


def affine(matrix: Array, constant: Array) -> Array:
    """x ↦ matrix·x + constant, padded and cut into groups of rows as `_apply` reads it."""
    rows = np.pad(np.column_stack([constant, matrix]), ((0, -len(matrix) % ROWS), (0, 0)))
    return np.ascontiguousarray(rows.reshape(-1, ROWS, rows.shape[1]).swapaxes(1, 2))


@kernel
def solve(
    tree: Tree, maps: Projection, term: Any, c: Array, work: Array, factors: Array, out: Array
) -> None:
    """For each block of samples, keep the factors, and write `SCALARS` numbers and u to `out`."""
    r, m = len(tree.order), len(maps.samples)
    sampled, front = work[:m], work[m:]
    residual = front[ROWS * len(maps.matrix) :]
    surface = residual[ROWS * len(maps.residual) :]
    a = front[r * (r + 1) // 2 :]
    for block in range(len(c)):
        values, result = c[block], out[block]
        for k in range(m):
            put(sampled, k, get(values, maps.samples[k]))
        _apply(maps.matrix, sampled, front)
        eliminate(front, factors[block], r, r)
        substitute_one(tree, factors[block], a)
        _apply(maps.solution, a, result[SCALARS:])
        _apply(maps.residual, a, residual)
        add_action(term, values, result[SCALARS:], residual)
        _apply(maps.surface, a, surface)
        least = splat(values, 1.0)
        for k in range(len(values)):
            least = minimum(least, get(values, k))
        put(result, 0, _square(residual, ROWS * len(maps.residual)))
        put(result, 1, _square(surface, ROWS * len(maps.surface)))
        put(result, 2, least)


@inline
def _apply(table: Array, x: Array, out: Array) -> None:
    for group in range(len(table)):
        t = table[group]
        s0, s1, s2, s3 = splat_four(x, t[0])
        s4, s5, s6, s7 = splat_four(x, t[0, 4:])
        for k in range(1, len(t)):
            row, v = t[np.uint64(k)], get(x, k - 1)
            t0, t1, t2, t3 = splat_four(x, row)
            t4, t5, t6, t7 = splat_four(x, row[4:])
            s0, s1, s2, s3 = fma(t0, v, s0), fma(t1, v, s1), fma(t2, v, s2), fma(t3, v, s3)
            s4, s5, s6, s7 = fma(t4, v, s4), fma(t5, v, s5), fma(t6, v, s6), fma(t7, v, s7)
        for row, total in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
            put(out, ROWS * group + row, total)


@inline
def _square(x: Array, length: int) -> Any:
    total = splat(x, 0.0)
    for k in range(length):
        total = fma(get(x, k), get(x, k), total)
    return total
