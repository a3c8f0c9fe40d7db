"""Markov chain samplers. Each module with a function `sample` gives the sampler of its name.

`sample(target, n_draws, rng, **options)` returns an array (chains, n_draws, dim). The options
that all share are those of `chain.run`.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from solvers.arrays import Array

SAMPLERS: dict[str, Callable[..., Array]] = {
    found.name.replace("_", "-"): module.sample
    for found in pkgutil.iter_modules(__path__)
    if hasattr(module := import_module(f"{__name__}.{found.name}"), "sample")
}
