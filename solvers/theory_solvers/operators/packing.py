"""Between batches of rows (n, k) and blocks of packs (blocks, k), with one sample in each lane."""

import math
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features

from theory_solvers.arrays import Array
from theory_solvers.operators.compiling import kernel
from theory_solvers.operators.lanes import packs

WIDTH = 8 if get_host_cpu_features().get("avx512f") else 4  # lanes; no answer depends on it
PACKS = {1: np.dtype(float), 4: packs(4), 8: packs(8)}


def layout(n: int, lanes: int = WIDTH) -> tuple[int, int]:
    """How many blocks hold n samples, and how many lanes each has."""
    return (1, 1) if n == 1 else (math.ceil(n / lanes), lanes)


def aligned(allocate: Any, blocks: int, length: int, width: int) -> Array:
    """An array of packs, none of which straddles two cache lines."""
    if width == 1:
        return allocate((blocks, length))
    raw = allocate((blocks * length + 1) * width)
    start = -raw.ctypes.data % (8 * width) // 8
    return raw[start : start + blocks * length * width].view(PACKS[width]).reshape(blocks, length)


def pack(rows: Array, columns: Array, lanes: int = WIDTH) -> Array:
    """rows[:, columns]. Spare lanes repeat the last sample."""
    blocks, width = layout(len(rows), lanes)
    packed = aligned(np.empty, blocks, len(columns), width)
    _gather(np.ascontiguousarray(rows, float), columns, width, packed.view(float))
    return packed


def unpack(packed: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """Rows that have these values in `columns`, and zeros elsewhere."""
    rows = np.zeros(shape)
    _scatter(packed.view(float), columns, packed.itemsize // 8, rows)
    return rows


@kernel
def _gather(rows: Array, columns: Array, width: int, out: Array) -> None:
    for sample in range(len(out) * width):
        row, block, lane = rows[min(sample, len(rows) - 1)], out[sample // width], sample % width
        for k in range(len(columns)):
            block[np.uint64(k * width + lane)] = row[np.uint64(columns[k])]


@kernel
def _scatter(packed: Array, columns: Array, width: int, rows: Array) -> None:
    for sample in range(len(rows)):
        row, block, lane = rows[sample], packed[sample // width], sample % width
        for k in range(len(columns)):
            row[np.uint64(columns[k])] = block[np.uint64(k * width + lane)]
