"""Batched solves with symmetric positive definite matrices that are affine in a coefficient."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from solvers.arrays import Array, require_memory
from solvers.operators import multifrontal
from solvers.operators.compiling import kernel
from solvers.operators.lanes import packs
from solvers.operators.symbolic import analyse, locate

type Inverse = Callable[[Array], Array]  # one right-hand side for each sample: (n, size) → same

WIDTH = 4
PACKS = {width: packs(width) for width in (1, WIDTH)}


class Entries(NamedTuple):
    """entry = constant + Σ weight·c[point], front after front."""

    of_front: Array
    place: Array
    constant: Array
    start: Array
    point: Array
    weight: Array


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
        node, place = locate(self.tree, i, j)
        order = np.lexsort((place, node))
        linear = linear[order]
        self.entries = Entries(
            np.searchsorted(node[order], np.arange(len(self.tree.front) + 1)),
            place[order],
            constant[order],
            linear.indptr.astype(np.int64),
            linear.indices.astype(np.int32),
            linear.data,
        )
        self.unknowns, self.points, self.size = free[self.tree.order], np.arange(linear.shape[1]), size

    @property
    def bytes_per_sample(self) -> int:
        return 8 * int(self.tree.factor[-1] + self.tree.workspace)

    def factorise(self, c: Array) -> Inverse:
        n, width = len(c), 1 if len(c) == 1 else WIDTH
        factors = _aligned(np.empty, -(-n // width), self.tree.factor[-1], width)
        work = _aligned(np.zeros, 1, self.tree.workspace, width)[0]
        multifrontal.factorise(self.tree, self.entries, _pack(c, self.points, width), work, factors)

        def inverse(right: Array) -> Array:
            x, result = _pack(right, self.unknowns, width), np.zeros((n, self.size))
            multifrontal.substitute(self.tree, factors, x)
            _scatter(x.view(float), self.unknowns, width, result)
            return result

        return inverse


def _aligned(allocate: Any, blocks: int, length: int, width: int) -> Array:
    """An array of packs, none of which straddles two cache lines."""
    if width == 1:
        return allocate((blocks, length), PACKS[1])
    raw = allocate((blocks * length + 1) * width)
    start = -raw.ctypes.data % (8 * width) // 8
    return raw[start : start + blocks * length * width].view(PACKS[width]).reshape(blocks, length)


def _pack(rows: Array, columns: Array, width: int) -> Array:
    packed = _aligned(np.empty, -(-len(rows) // width), len(columns), width)
    _gather(np.ascontiguousarray(rows), columns, width, packed.view(float))
    return packed


@kernel
def _gather(rows: Array, columns: Array, width: int, out: Array) -> None:
    for sample in range(len(out) * width):  # spare lanes repeat the last sample
        row, lane = rows[min(sample, len(rows) - 1)], out[sample // width, sample % width :]
        for k in range(len(columns)):
            lane[np.uint64(k * width)] = row[np.uint64(columns[k])]


@kernel
def _scatter(packed: Array, columns: Array, width: int, rows: Array) -> None:
    for sample in range(len(rows)):
        row, lane = rows[sample], packed[sample // width, sample % width :]
        for k in range(len(columns)):
            row[np.uint64(columns[k])] = lane[np.uint64(k * width)]
