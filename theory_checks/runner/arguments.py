"""Arguments that several commands share: NAME=VALUE settings and users' Python files."""

import sys
from ast import literal_eval
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from runpy import run_path
from typing import Any

from solvers.errors import InputError, unknown


def parse_settings(pairs: Iterable[str] | None) -> dict[str, Any]:
    """["s=1.5", "mesh=40,8", "prior=matern"] as {"s": 1.5, "mesh": (40, 8), "prior": "matern"}."""
    settings = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (name and equals and text):
            raise InputError(f"a setting is written NAME=VALUE, not {pair!r}")
        try:
            settings[name] = literal_eval(text)
        except (ValueError, SyntaxError):
            settings[name] = text
    return settings


@cache
def load_file(path: Path) -> dict[str, Any]:
    """The names that a user's Python file defines. It may import the modules beside it."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    sys.path.append(str(path.resolve().parent))
    try:
        return run_path(str(path), run_name=path.stem)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"importing {path} raised {type(error).__name__}: {error}") from error


def load_function(address: str) -> Callable[..., Any]:
    """The function that FILE.py:FUNCTION names."""
    file, colon, name = address.rpartition(":")
    if not colon:
        raise InputError(f"a function is written FILE.py:FUNCTION, not {address!r}")
    functions = {key: value for key, value in load_file(Path(file)).items() if callable(value)}
    if name not in functions:
        raise unknown(f"function in {file}:", name, functions)
    return functions[name]
