"""Costly set-up, kept on disk under a key that includes the source code behind it.

The folder is THEORY_CHECKS_CACHE, or the user's cache folder. It may be deleted between runs.
Each version of the source has a generation of its own, which goes when long unused.
"""

import os
import pickle
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from hashlib import sha256
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from filelock import FileLock
from platformdirs import user_cache_path

from solvers.errors import NEEDS_FIREDRAKE, InputError, MissingDependencyError
from solvers.files import replacing

PACKAGE = Path(__file__).parent
SOURCES = ("fem", "operators", "priors", "problems", "setups.py", "arrays.py", "cache.py")
LIBRARIES = ("firedrake", "petsc4py", "numpy", "scipy", "numba", "pymetis")
HAS_FIREDRAKE = find_spec("firedrake") is not None
KEPT_DAYS = 14
DIGITS = 24

# Set while a claim runs: it must never meet an operator that came from the shipped arrays.
LIVE_ONLY = ContextVar("live_only", default=False)


def cache_folder() -> Path:
    return Path(os.environ.get("THEORY_CHECKS_CACHE") or user_cache_path("theory-checks"))


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:DIGITS]


def source_digest(*paths: Path) -> str:
    """Of these files, and of the code and shipped arrays in these folders."""
    found = (file for path in paths for file in sorted([path, *path.rglob("*")]))
    files = (file for file in found if file.suffix in (".py", ".npz") and file.is_file())
    return digest([sha256(file.read_bytes()).digest() for file in files])


def _setup_digest() -> str:
    return source_digest(*(PACKAGE / name for name in SOURCES))


_IMPORTED = _setup_digest()


@cache
def library_versions() -> list[str]:
    return [found.version for name in LIBRARIES for found in distributions(name=name)]


def generation(kind: str, key: str) -> Path:
    """The folder for the digest `key`, marked as used. A new one displaces those long unused."""
    folder = cache_folder() / kind / key
    is_new = not os.path.isdir(folder)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(folder)
    except OSError as error:
        raise InputError(
            f"cannot write the cache in {cache_folder()} ({error.strerror}): "
            "set THEORY_CHECKS_CACHE to a folder of your own"
        ) from None
    for other in folder.parent.glob("[0-9a-f]" * DIGITS) if is_new else ():
        with suppress(OSError):  # another process may be removing it too
            if time.time() - other.stat().st_mtime > KEPT_DAYS * 86400:
                shutil.rmtree(other)
    return folder


def cached[F: Callable[..., Any]](function: F) -> F:
    """Keep a function's results in memory and on disk. An argument's `repr` must determine it."""
    own_source = source_digest(Path(function.__code__.co_filename))

    @lru_cache(maxsize=24)
    @wraps(function)
    def load_or_build(*arguments: object) -> object:
        folder = generation("operators", digest(_IMPORTED, library_versions(), HAS_FIREDRAKE))
        path = folder / f"{function.__name__}-{digest(own_source, arguments)}"
        with FileLock(f"{path}.lock"):  # a second process waits, then reads
            stored = memoryview(path.read_bytes() if path.exists() else b"")
            if stored[:32] == sha256(stored[32:]).digest():
                return pickle.loads(stored[32:])
            content = pickle.dumps(function(*arguments))
            if _setup_digest() == _IMPORTED:  # or this process may mix old code and new
                with suppress(OSError), replacing(path) as scratch:  # a full disk costs only time
                    scratch.write_bytes(sha256(content).digest() + content)
            return pickle.loads(content)  # the same memory layout, warm or cold

    def without_firedrake(*arguments: object) -> object:
        if LIVE_ONLY.get():
            raise MissingDependencyError(NEEDS_FIREDRAKE)
        return load_or_build(*arguments)

    return cast(F, load_or_build if HAS_FIREDRAKE else without_firedrake)
