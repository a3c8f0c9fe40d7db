"""What a sampler is compared with: a computed posterior, a shipped one, or the user's draws."""

import pickle
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from theory_checks.reading.draws import as_draws
from theory_checks.validation.targets import resolve
from theory_checks.validation.verdicts.rounding import unrounded
from theory_solvers import cache, store
from theory_solvers.errors import InputError, checked
from theory_solvers.posterior.draws import Draws
from theory_solvers.posterior.reference import (
    WANTED_ERROR,
    NoReferenceError,
    Reference,
    compute_reference,
)
from theory_solvers.problems import shipped
from theory_solvers.target.target import Target

MOST_CACHED_BYTES = 3 * 10**8
SHIPPED = "a long run of Hamiltonian Monte Carlo"
SHIPPED_COARSENESS = 3.0  # the usual resolution would take a good sampler a quarter of an hour


@checked
def reference(
    target: Target | str, *, accuracy: Annotated[float, Field(ge=1e-5)] | None = None
) -> Reference:
    """The posterior of a target or named problem; `NoReferenceError` if none can be trusted.

    accuracy: the largest standard error allowed in a spread (relative), and in half a mean (in
        posterior deviations). By default 0.003 is aimed for, and 0.02 is accepted.
    """
    found = find_reference(resolve(target), min(accuracy or WANTED_ERROR, WANTED_ERROR))
    if isinstance(found, str):
        raise NoReferenceError(f"there is no trustworthy reference: {found}")
    if accuracy is not None and found.error > accuracy:
        raise NoReferenceError(f"the reference reaches {found.error:.2g}, not {accuracy:g}")
    return found


def find_reference(target: Target, accuracy: float = WANTED_ERROR) -> Reference | str:
    """The reference, or the reason why there is none."""
    return _found(target, accuracy)


def given_reference(target: Target, given: Any) -> Reference:
    """From anything that `validate_draws` reads. A Reference is taken as it is."""
    if isinstance(given, Reference):
        if len(given.mean) != target.dim:
            raise InputError(f"the reference has {len(given.mean)} dimensions, not {target.dim}")
        return given
    try:
        draws, rounding = unrounded(as_draws(given, target.dim))
    except InputError as error:
        raise InputError(f"reference: {error}") from None
    found = Reference.from_draws(target, draws, f"{draws.size:,} reference draws of yours")
    return replace(found, rounding=rounding)


@lru_cache(maxsize=12)
def _found(target: Target, accuracy: float) -> Reference | str:
    recipe = target.recipe
    if recipe is None:
        return _computed(target, accuracy)
    # The densities tell a named problem from one whose parts have been replaced.
    with np.errstate(all="ignore"):
        densities = target.log_density(target.sample_prior(2, 0))
    identity = pickle.dumps((recipe.problem.name, recipe.options, accuracy, densities.tobytes()))
    name = f"references/{cache.digest(cache.source_key(cache.PACKAGE), sha256(identity).digest())}"
    if (content := store.read(name)) is not None:
        return pickle.loads(content)
    is_shipped = recipe.problem.has_shipped_draws(recipe.options)
    found = _shipped(target) if is_shipped else _computed(target, accuracy)
    if isinstance(found, Reference) and _is_worth_keeping(found):
        store.write(name, pickle.dumps(_bare(found)))
    return found


def _computed(target: Target, accuracy: float) -> Reference | str:
    try:
        return compute_reference(target, accuracy)
    except NoReferenceError as error:
        return str(error)


def _shipped(target: Target) -> Reference:
    found = Reference.from_draws(target, Draws(shipped.draws(target.name)), SHIPPED)
    return replace(found, coarseness=SHIPPED_COARSENESS)


def _is_worth_keeping(found: Reference) -> bool:
    return not found.exact and sum(part.x.nbytes for part in found.pool) < MOST_CACHED_BYTES


def _bare(found: Reference) -> Reference:
    """Without what its parts have worked out and remembered."""
    pool = [replace(part) for part in found.pool]
    same = found.replicates is found.pool
    parts = pool if same else [replace(part) for part in found.replicates]
    return replace(found, replicates=parts, pool=pool)
