"""Numba compilation, cached under a key that covers every kernel's source."""

from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from typing import Any
from unittest.mock import patch

import numba
from numba.core.caching import FunctionCache

from solvers.cache import cache_folder, source_digest

# Numba's own key covers a kernel's file, but not the files that it calls into.
FOLDER = cache_folder() / "kernels" / source_digest(Path(__file__).parent)


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, UnpicklingError):  # a truncated file: compile again
            self.flush()
            return None


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing, so that it needs no reference counting."""
    compiled = numba.njit(function, error_model="numpy", _nrt=False)
    with patch.object(numba.config, "CACHE_DIR", str(FOLDER)):
        compiled._cache = _Cache(function)
    return compiled


inline = numba.njit(error_model="numpy", _nrt=False, forceinline=True)
