"""The named problems. Each module of `named/` builds the problem of its own name."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from solvers.errors import checked_options, unknown
from solvers.posterior.target import Target
from solvers.problems import named

NAMES = [module.name.replace("_", "-") for module in pkgutil.iter_modules(named.__path__)]


def builder(name: str) -> Callable[..., Target]:
    if name not in NAMES:
        raise unknown("problem", name, NAMES)
    build: Callable[..., Target] = import_module(f"{named.__name__}.{name.replace('-', '_')}").build
    return build


def problem(name: str, **options: object) -> Target:
    """The named problem. Keyword arguments override its defaults."""
    build = builder(name)
    return replace(build(**checked_options(build, options, name)), name=name, options=options)
