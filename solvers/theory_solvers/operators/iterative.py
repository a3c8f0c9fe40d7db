"""Conjugate gradients with the SSOR preconditioner, where a factorisation would fill in too much.

Scaled to the diagonal ω, the matrix is (I + U)ᵀ + (I + U) + (ω − 2)I. So with t = (I + U)⁻¹p, the
preconditioned product is t + (I + U)⁻ᵀ(p + (ω − 2)t): two sweeps, and no product with the matrix
(Eisenstat's trick). Iteration goes on to rounding level; a sample that does not get there is
factorised instead.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from theory_solvers.arrays import Array, batch
from theory_solvers.operators.cholesky import Cholesky, Inverse
from theory_solvers.operators.compiling import inline, kernel
from theory_solvers.operators.lanes import any_less, fma, get, put, splat
from theory_solvers.operators.packing import aligned, layout, pack, unpack

OMEGA = 1.6  # the relaxation factor; any in (0, 2) converges
TOLERANCE = 1e-15  # of the preconditioned residual, relative to the first
MAX_STEPS = 500
LANES = 4  # every step reads the whole matrix, and with eight a large one leaves the cache
MAX_CONTRAST = 1e6  # beyond this ratio of coefficients, a small residual may hide a large error


class ConjugateGradients:
    """For the same matrices as `Cholesky`, with the entries i ≤ j sorted by rows."""

    def __init__(
        self, i: Array, j: Array, constant: Array, linear: sparse.csr_array, free: Array, size: int
    ) -> None:
        self.i, self.j, self.constant, self.linear = i, j, constant, linear
        self.free, self.size = free, size
        start = np.searchsorted(i, np.arange(len(free) + 1))  # each row opens with its diagonal
        self.pattern, self.diagonal = (start.astype(np.uint32), j.astype(np.uint32)), start[:-1]
        self.bytes_per_sample = 8 * (len(i) + 5 * len(free))

    @cached_property
    def fallback(self) -> Cholesky:
        return Cholesky(self.i, self.j, self.constant, self.linear, self.free, self.size)

    def factorise(self, c: Array) -> Inverse:
        c, (_, width) = batch(c, len(c), self.linear.shape[1]), layout(len(c), LANES)
        entries = np.array([self.linear @ values for values in c]) + self.constant
        with np.errstate(all="ignore"):
            scale = np.sqrt(OMEGA / entries[:, self.diagonal])
            entries *= scale.take(self.i, axis=1)
            entries *= scale.take(self.j, axis=1)
            extreme = c.max(axis=1) > MAX_CONTRAST * c.min(axis=1)
        entries[extreme] = np.nan  # so that no time goes on them
        upper, unknowns = pack(entries, np.arange(len(self.i)), LANES), np.arange(len(self.free))

        def inverse(right: Array) -> Array:
            if right.ndim == 3:
                return np.stack([inverse(one) for one in right.swapaxes(0, 1)], axis=1)
            right = batch(right, len(c), self.size)
            x = pack(right[:, self.free] * scale, unknowns, LANES)
            work = aligned(np.empty, 4, len(unknowns), width)
            excess = aligned(np.empty, len(x), 1, width)
            _solve(self.pattern, upper, x, work, excess)
            result = unpack(x, self.free, right.shape)
            result[:, self.free] *= scale
            failed = ~(excess.view(float).ravel()[: len(c)] <= 0) & np.isfinite(c).all(axis=1)
            if failed.any():
                result[failed] = self.fallback.factorise(c[failed])(right[failed])
            return result

        return inverse


@kernel
def _solve(pattern: Any, uppers: Array, vectors: Array, work: Array, excess: Array) -> None:
    """Overwrite right-hand sides with solutions. `excess` is |residual|² less its goal."""
    r, p, t, q = work[0], work[1], work[2], work[3]  # residual, direction, and its two products
    zero, tiny, shift = splat(r, 0.0), splat(r, 5e-324), splat(r, OMEGA - 2)
    for block in range(len(vectors)):
        upper, x, square = uppers[block], vectors[block], zero
        for i in range(len(x)):
            value = _forward(pattern, upper, x, i)
            put(r, i, value)
            put(p, i, zero)
            put(x, i, zero)
            square = fma(value, value, square)
        goal, beta = splat(r, TOLERANCE**2) * square, zero
        for _ in range(MAX_STEPS):
            if not any_less(goal, square):
                break
            for i in range(len(x) - 1, -1, -1):
                put(p, i, fma(beta, get(p, i), get(r, i)))
                put(t, i, get(p, i) - _row(pattern, upper, t, i))
                put(q, i, fma(shift, get(t, i), get(p, i)))
            curvature = tiny
            for i in range(len(x)):
                put(q, i, _forward(pattern, upper, q, i) + get(t, i))
                curvature = fma(get(p, i), get(q, i), curvature)
            alpha, before, square = square / curvature, square + tiny, zero
            for i in range(len(x)):
                put(x, i, fma(alpha, get(t, i), get(x, i)))
                put(r, i, get(r, i) - alpha * get(q, i))
                square = fma(get(r, i), get(r, i), square)
            beta = square / before
        put(excess[block], 0, square - goal)


@inline
def _row(pattern: Any, upper: Array, x: Array, i: int) -> Any:
    """(Ux)[i]."""
    (start, columns), total = pattern, splat(x, 0.0)
    for k in range(start[np.uint64(i)] + np.uint32(1), start[np.uint64(i + 1)]):
        total = fma(get(upper, k), get(x, columns[k]), total)
    return total


@inline
def _forward(pattern: Any, upper: Array, x: Array, i: int) -> Any:
    """Step i of x ← (I + U)⁻ᵀx. Returns x[i], which is final."""
    (start, columns), value = pattern, get(x, i)
    for k in range(start[np.uint64(i)] + np.uint32(1), start[np.uint64(i + 1)]):
        put(x, columns[k], get(x, columns[k]) - get(upper, k) * value)
    return value
