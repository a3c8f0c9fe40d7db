"""Batched solves with symmetric positive definite matrices that are affine in a coefficient."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from theory_solvers.arrays import Array, batch
from theory_solvers.machine import require_memory
from theory_solvers.operators import multifrontal
from theory_solvers.operators.packing import WIDTH, aligned, layout, pack, unpack
from theory_solvers.operators.symbolic import Tree, analyse, locate

# One right-hand side for each sample, (n, size), to the same shape. That of a `SparseOperator`
# also takes several, (n, loads, size).
type Inverse = Callable[[Array], Array]


class Entries(NamedTuple):
    """entry = constant + Σ weight·c[point], front after front, in groups of four.

    A group shares its points. A front's last group is filled with zeros.
    """

    of_front: Array  # each front's first group
    place: Array  # (groups, 4), in the workspace
    constant: Array  # (groups, 4)
    start: Array  # each group's first term
    point: Array  # (terms,)
    weight: Array  # (terms, 4)


class Cholesky:
    """The matrices whose entries (i, j) = (j, i) are `constant + linear @ c`.

    The unknowns are the `free` ones of `size`; solutions are zero at the others.
    """

    def __init__(
        self, i: Array, j: Array, constant: Array, linear: sparse.csr_array, free: Array, size: int
    ) -> None:
        pattern = sparse.csr_array((np.ones(len(i)), (i, j)), shape=(len(free), len(free)))
        self.tree = analyse(pattern + pattern.T)
        require_memory(self.bytes_per_sample * WIDTH, f"a factorisation of {len(free):,} unknowns")
        self.entries = _in_fours(self.tree, *locate(self.tree, i, j), constant, linear)
        self.unknowns, self.size = free[self.tree.order], size
        self.points = np.arange(linear.shape[1])

    @property
    def bytes_per_sample(self) -> int:
        return 8 * int(self.tree.factor[-1] + self.tree.workspace)

    def factors(self, c: Array) -> Array:
        c, (blocks, width) = batch(c, len(c), len(self.points)), layout(len(c))
        factors = aligned(np.empty, blocks, self.tree.factor[-1], width)
        work = aligned(np.zeros, 1, self.tree.workspace, width)[0]
        multifrontal.factorise(self.tree, self.entries, pack(c, self.points), work, factors)
        return factors

    def factorise(self, c: Array) -> Inverse:
        factors = self.factors(c)

        def inverse(right: Array) -> Array:
            if right.ndim == 3:
                return self._substitute_several(factors, len(c), right)
            return substitute(self.tree, factors, self.unknowns, batch(right, len(c), self.size))

        return inverse

    def _substitute_several(self, factors: Array, n: int, right: Array) -> Array:
        """The last load is repeated to fill a group of four."""
        loads = right.shape[1]
        rows = batch(right.reshape(len(right), -1), n, loads * self.size)
        groups = np.minimum(np.arange(4 * math.ceil(loads / 4)), loads - 1).reshape(-1, 1, 4)
        columns = (groups * self.size + self.unknowns[:, None]).ravel()
        x = pack(rows, columns)
        multifrontal.substitute_fours(self.tree, np.arange(len(self.tree.front)), factors, x)
        return unpack(x, columns, rows.shape).reshape(right.shape)


def substitute(tree: Tree, factors: Array, unknowns: Array, right: Array) -> Array:
    """Solve for the columns `unknowns` of `right`, which are in the order of elimination."""
    x = pack(right, unknowns)
    multifrontal.substitute(tree, factors, x)
    return unpack(x, unknowns, right.shape)


def _in_fours(
    tree: Tree, front: Array, place: Array, constant: Array, linear: sparse.csr_array
) -> Entries:
    """Entries of one cell depend on the same points, so they are grouped by their mean point."""
    pattern = linear != 0
    mean_point = pattern @ np.arange(linear.shape[1]) / np.maximum(pattern.sum(axis=1), 1)
    order, counts = np.lexsort((mean_point, front)), np.bincount(front, minlength=len(tree.front))
    of_front = np.r_[0, np.cumsum((counts + 3) // 4)]
    padding_before = 4 * of_front[:-1] - (np.cumsum(counts) - counts)
    slots = np.arange(len(order)) + padding_before[front[order]]
    shape = 4 * of_front[-1], len(order)
    to_slots = sparse.csr_array((np.ones(len(order)), (slots, order)), shape=shape)
    terms = (to_slots @ linear).tobsr((4, 1))
    return Entries(
        of_front,
        (to_slots @ place).astype(np.int64).reshape(-1, 4),
        (to_slots @ constant).reshape(-1, 4),
        terms.indptr.astype(np.uint32),
        terms.indices.astype(np.uint32),
        terms.data.reshape(-1, 4),
    )
