"""Costly set-up, kept on disk under a key that includes the source code behind it.

The folder is THEORY_CHECKS_CACHE, or the user's cache folder. It may be deleted at any time.
"""

import os
import pickle
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, cast

from filelock import FileLock
from platformdirs import user_cache_path

from solvers.files import replacing

PACKAGE = Path(__file__).parent
LIBRARIES = ("firedrake", "petsc4py", "numpy", "scipy", "numba", "pymetis")


def cache_folder() -> Path:
    return Path(os.environ.get("THEORY_CHECKS_CACHE") or user_cache_path("theory-checks"))


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:24]


def source_digest(*folders: Path) -> str:
    return digest([path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))])


def _setup_digest() -> str:
    return source_digest(*(PACKAGE / name for name in ("fem", "operators", "priors", "problems")))


_IMPORTED = _setup_digest()


@cache
def library_versions() -> list[str]:
    return [found.version for name in LIBRARIES for found in distributions(name=name)]


def cached[F: Callable[..., Any]](function: F) -> F:
    """Keep a function's results in memory and on disk. An argument's `repr` must determine it."""

    @lru_cache(maxsize=24)
    @wraps(function)
    def load_or_build(*arguments: object) -> object:
        folder = cache_folder() / "operators" / digest(_IMPORTED, library_versions())
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{function.__name__}-{digest(arguments)}"
        with FileLock(f"{path}.lock"):  # a second process waits, then reads
            stored = path.read_bytes() if path.exists() else b""
            if stored[:32] == sha256(stored[32:]).digest():
                return pickle.loads(stored[32:])
            content = pickle.dumps(function(*arguments))
            if _setup_digest() == _IMPORTED:  # or this process may mix old code and new
                with replacing(path) as scratch:
                    scratch.write_bytes(sha256(content).digest() + content)
            return pickle.loads(content)  # the same memory layout, warm or cold

    return cast(F, load_or_build)
