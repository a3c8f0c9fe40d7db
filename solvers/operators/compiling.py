"""Numba compilation, cached under a key that covers every kernel's source."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any
from unittest.mock import patch

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache

from solvers.cache import generation, source_digest

# Numba's own key covers a kernel's file, but not the files that it calls into.
SOURCE = source_digest(Path(__file__).parent)
FOLDER = generation("kernels", SOURCE)


class _Cache(FunctionCache):
    """Locked, since Numba may give one file name to two signatures that are saved at once."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with FileLock(FOLDER / "lock"):
            try:
                return super().load_overload(signature, context)
            except (EOFError, UnpicklingError):  # a truncated file: compile again
                self.flush()
                return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError), FileLock(FOLDER / "lock"):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing, so that it needs no reference counting."""
    compiled = numba.njit(function, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
    with patch.object(numba.config, "CACHE_DIR", str(FOLDER)):
        compiled._cache = _Cache(function)
    return compiled


inline = numba.njit(
    error_model="numpy",
    _nrt=False,
    forceinline=True,
    no_cpython_wrapper=True,  # only kernels call these, and wrappers take time to compile
    no_cfunc_wrapper=True,
)
