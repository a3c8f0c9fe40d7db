"""Array types, and the checks on arrays that come from users."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvers.errors import InputError

type Array = NDArray[Any]


def numbers(value: object, name: str) -> Array:
    """`value` as an array of floats."""
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None


def finite(value: object, name: str) -> Array:
    """`value` as an array of floats, none of them NaN or infinite."""
    array = numbers(value, name)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"{name}{index} is {np.atleast_1d(array)[tuple(index)]}, not finite")
    return array


def require_memory(n_bytes: float, request: str) -> None:
    """Refuse a request that needs more memory than the machine has."""
    from psutil import virtual_memory

    if n_bytes > (total := virtual_memory().total):
        raise InputError(
            f"{request} would need about {n_bytes / 1e9:,.0f} GB; "
            f"this machine has {total / 1e9:,.0f} GB"
        )
