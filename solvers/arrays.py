"""Array types, and the checks on arrays that come from users."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvers.errors import InputError

type Array = NDArray[Any]


def numbers(value: object, name: str) -> Array:
    """`value` as an array of floats."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":
            raise TypeError("they must be real")
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None


def finite(value: object, name: str) -> Array:
    """`value` as an array of floats, none of them NaN or infinite."""
    array = numbers(value, name)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"{name}{index} is {np.atleast_1d(array)[tuple(index)]}, not finite")
    return array


def batch(values: Array, n: int, length: int) -> Array:
    """`values` as contiguous floats (n, length). Compiled kernels check no bounds, so this does."""
    if values.shape != (n, length):
        raise InputError(f"an array has shape {values.shape}; expected ({n}, {length})")
    return np.ascontiguousarray(values, float)


@cache
def _memory() -> int:
    from psutil import virtual_memory

    return virtual_memory().total


def require_memory(n_bytes: float, request: str) -> None:
    """Refuse a request that needs more memory than the machine has."""
    if n_bytes > (total := _memory()):
        raise InputError(
            f"{request} would need about {n_bytes / 1e9:,.0f} GB; "
            f"this machine has {total / 1e9:,.0f} GB"
        )
