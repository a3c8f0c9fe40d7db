"""Kernels of the multifrontal Cholesky factorisation, on one sample in each SIMD lane.

L holds the reciprocals of its diagonal. A workspace entry is zeroed as it is read, so the
workspace is all zeros between factorisations. A matrix that is not positive definite gives NaN.
"""

from typing import Any

import numpy as np

from theory_solvers.arrays import Array
from theory_solvers.operators.compiling import inline, kernel
from theory_solvers.operators.lanes import fma, get, put, splat, sqrt
from theory_solvers.operators.symbolic import Tree


@kernel
def factorise(tree: Tree, entries: Any, c: Array, work: Array, factors: Array) -> None:
    """For each block of samples, assemble the matrix from the coefficient c, and factorise it."""
    for block in range(len(factors)):
        low, values = factors[block], c[block]
        for node in range(len(tree.front)):
            for group in range(entries.of_front[node], entries.of_front[node + 1]):
                _assemble(entries, np.uint64(group), values, work)
            p = tree.first[node + 1] - tree.first[node]
            in_parent = tree.in_parent[tree.row_start[node] : tree.row_start[node + 1]]
            front, panel = work[tree.front[node] :], low[tree.factor[node] :]
            eliminate(front, panel, len(in_parent), p)
            _update(front, panel, p, in_parent, work[tree.parent_front[node] :])


@inline
def _assemble(entries: Any, group: Any, c: Array, work: Array) -> None:
    """Add four entries to their front. Each value of c is read once for four independent sums."""
    s0, s1, s2, s3 = splat_four(work, entries.constant[group])
    for k in range(entries.start[group], entries.start[group + np.uint64(1)]):
        (w0, w1, w2, w3), v = splat_four(work, entries.weight[k]), get(c, entries.point[k])
        s0, s1, s2, s3 = fma(w0, v, s0), fma(w1, v, s1), fma(w2, v, s2), fma(w3, v, s3)
    for r, total in enumerate((s0, s1, s2, s3)):
        place = entries.place[group, r]
        put(work, place, get(work, place) + total)


@inline
def splat_four(like: Array, row: Array) -> Any:
    return splat(like, row[0]), splat(like, row[1]), splat(like, row[2]), splat(like, row[3])


@kernel
def substitute(tree: Tree, factors: Array, vectors: Array) -> None:
    for block in range(len(factors)):
        substitute_one(tree, factors[block], vectors[block])


@inline
def substitute_one(tree: Tree, low: Array, x: Array) -> None:
    """Overwrite a right-hand side, in the order of elimination, with the solution."""
    for node in range(len(tree.front)):
        first, p = tree.first[node], tree.first[node + 1] - tree.first[node]
        for i in range(tree.row_start[node + 1] - tree.row_start[node]):
            row, at = tree.rows[tree.row_start[node] + i], tree.factor[node] + i * p
            total = splat(x, 0.0)
            for k in range(min(i, p)):
                total = fma(get(low, at + k), get(x, first + k), total)
            total = get(x, row) - total
            put(x, row, total * get(low, at + i) if i < p else total)
    for node in range(len(tree.front) - 1, -1, -1):
        first, p = tree.first[node], tree.first[node + 1] - tree.first[node]
        for i in range(tree.row_start[node + 1] - tree.row_start[node] - 1, -1, -1):
            row, at = tree.rows[tree.row_start[node] + i], tree.factor[node] + i * p
            if i < p:
                put(x, row, get(x, row) * get(low, at + i))
            minus = splat(x, 0.0) - get(x, row)
            for k in range(min(i, p)):
                put(x, first + k, fma(get(low, at + k), minus, get(x, first + k)))


@kernel
def substitute_fours(tree: Tree, fronts: Array, factors: Array, vectors: Array) -> None:
    """For right-hand sides in groups of four. In a group, unknown i of side r is at 4i + r."""
    length = 4 * len(tree.order)
    for block in range(len(factors)):
        for start in range(0, vectors.shape[1], length):
            forward_four(tree, fronts, factors[block], vectors[block, start:])
            backward_four(tree, fronts, factors[block], vectors[block, start:])


@inline
def forward_four(tree: Tree, fronts: Array, low: Array, x: Array) -> None:
    """x ← L⁻¹x. Each entry of L is read once for four independent sums."""
    for node in fronts:
        first, p = tree.first[node], tree.first[node + 1] - tree.first[node]
        for i in range(tree.row_start[node + 1] - tree.row_start[node]):
            row, at = tree.rows[tree.row_start[node] + i], tree.factor[node] + i * p
            a = b = c = d = splat(x, 0.0)
            for k in range(min(i, p)):
                a, b, c, d = _add_four(get(low, at + k), x, first + k, a, b, c, d)
            _finish_four(x, row, get(low, at + i) if i < p else splat(x, 1.0), a, b, c, d)


@inline
def backward_four(tree: Tree, fronts: Array, low: Array, x: Array) -> None:
    """x ← L⁻ᵀx."""
    for place in range(len(fronts) - 1, -1, -1):
        node = fronts[place]
        first, p = tree.first[node], tree.first[node + 1] - tree.first[node]
        start, at = tree.row_start[node], tree.factor[node]
        for k in range(p - 1, -1, -1):
            a = b = c = d = splat(x, 0.0)
            for i in range(k + 1, tree.row_start[node + 1] - start):
                entry, row = get(low, at + i * p + k), tree.rows[np.uint64(start + i)]
                a, b, c, d = _add_four(entry, x, row, a, b, c, d)
            _finish_four(x, first + k, get(low, at + k * p + k), a, b, c, d)


@inline
def _add_four(entry: Any, x: Array, row: int, a: Any, b: Any, c: Any, d: Any) -> Any:
    return (
        fma(entry, get(x, 4 * row), a),
        fma(entry, get(x, 4 * row + 1), b),
        fma(entry, get(x, 4 * row + 2), c),
        fma(entry, get(x, 4 * row + 3), d),
    )


@inline
def _finish_four(x: Array, row: int, scale: Any, a: Any, b: Any, c: Any, d: Any) -> None:
    put(x, 4 * row, (get(x, 4 * row) - a) * scale)
    put(x, 4 * row + 1, (get(x, 4 * row + 1) - b) * scale)
    put(x, 4 * row + 2, (get(x, 4 * row + 2) - c) * scale)
    put(x, 4 * row + 3, (get(x, 4 * row + 3) - d) * scale)


@inline
def eliminate(front: Array, panel: Array, m: int, p: int) -> None:
    """The front's first p columns become L's."""
    for i in range(0, m, 4):
        for j in range(0, min(p, i + 4), 2):
            sums = _tile(panel, m, p, i, j, j)
            for r in range(4):
                if j <= i + r < m:
                    _finish(front, panel, p, i + r, j, sums[r], sums[r + 4])


@inline
def _finish(front: Array, panel: Array, p: int, i: int, j: int, left: Any, right: Any) -> None:
    """L[i, j] and L[i, j + 1], given their sums over the columns before j."""
    one = splat(panel, 1.0)
    rest = _take(front, i, j) - left
    if i == j:
        put(panel, i * p + j, one / sqrt(rest))
        return
    entry = rest * get(panel, j * p + j)
    put(panel, i * p + j, entry)
    if j + 1 < p:
        next_row = (j + 1) * p
        rest = _take(front, i, j + 1) - fma(entry, get(panel, next_row + j), right)
        entry = one / sqrt(rest) if i == j + 1 else rest * get(panel, next_row + j + 1)
        put(panel, i * p + j + 1, entry)


@inline
def _update(front: Array, panel: Array, p: int, in_parent: Array, parent: Array) -> None:
    """Add the Schur complement to the parent's front."""
    m = len(in_parent)
    for i in range(p, m, 4):
        for j in range(p, min(i + 4, m), 2):
            sums = _tile(panel, m, p, i, j, p)
            for r in range(4):
                for s in range(2):
                    if j + s <= i + r < m:
                        at = _packed(in_parent[i + r], in_parent[j + s])
                        put(
                            parent,
                            at,
                            get(parent, at) + _take(front, i + r, j + s) - sums[r + 4 * s],
                        )


@inline
def _tile(panel: Array, m: int, p: int, i: int, j: int, length: int) -> Any:
    """Dot products of rows i..i+3 with rows j and j+1; eight sums keep the FMA units busy."""
    i0, i1, i2, i3 = i * p, min(i + 1, m - 1) * p, min(i + 2, m - 1) * p, min(i + 3, m - 1) * p
    j0, j1 = j * p, min(j + 1, m - 1) * p
    s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = splat(panel, 0.0)
    for k in range(length):
        u, v = get(panel, j0 + k), get(panel, j1 + k)
        a, b, c, d = get(panel, i0 + k), get(panel, i1 + k), get(panel, i2 + k), get(panel, i3 + k)
        s0, s1, s2, s3 = fma(a, u, s0), fma(b, u, s1), fma(c, u, s2), fma(d, u, s3)
        t0, t1, t2, t3 = fma(a, v, t0), fma(b, v, t1), fma(c, v, t2), fma(d, v, t3)
    return s0, s1, s2, s3, t0, t1, t2, t3


@inline
def _take(front: Array, i: int, j: int) -> Any:
    value = get(front, _packed(i, j))
    put(front, _packed(i, j), splat(front, 0.0))
    return value


@inline
def _packed(i: int, j: int) -> int:
    return ((i * (i + 1)) >> 1) + j
