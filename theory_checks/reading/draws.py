"""Draws from a posterior, in one shape. An order of axes that is in doubt is never guessed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from solvers.arrays import Array, finite, numbers
from solvers.errors import InputError, unknown
from theory_checks.reading.draw_sources import Source, source_of

AXES = ("chain", "draw", "dim")
SYNONYMS = {"walker": "chain", "step": "draw", "sample": "draw", "particle": "draw"}


@dataclass(frozen=True)
class Draws:
    x: Array  # (chains, draws, dim)
    log_weights: Array | None = None  # (chains, draws)

    @property
    def size(self) -> int:
        return self.x.shape[0] * self.x.shape[1]

    @cached_property
    def flat(self) -> Array:
        return self.x.reshape(self.size, -1)

    @cached_property
    def weights(self) -> Array:
        """Flat, and summing to 1 over all chains."""
        if self.log_weights is None:
            return np.full(self.size, 1 / self.size)
        return softmax(self.log_weights.ravel())

    @property
    def mean(self) -> Array:
        return self.weights @ self.flat

    @property
    def kish(self) -> float:
        """The number of equal weights that are worth as much as these."""
        return float(1 / (self.weights @ self.weights))

    @property
    def distinct(self) -> float:
        """The same once repeats of a point are merged, as after resampling."""
        key = self.flat @ np.random.default_rng(0).standard_normal(self.x.shape[2])
        merged = np.bincount(np.unique(key, return_inverse=True)[1], self.weights)
        return float(1 / (merged @ merged))

    @cached_property
    def frozen(self) -> bool:
        """Whether some coordinate of some chain never changes."""
        suspects = np.argwhere(self.x[:, 0] == self.x[:, -1])
        return any(np.ptp(self.x[chain, :, i]) == 0 for chain, i in suspects)


def as_draws(
    given: Any,
    dim: int,
    weights: Any = None,
    log_weights: Any = None,
    *,
    axes: str | None = None,
    variable: str | None = None,
    length: int | None = None,
) -> Draws:
    """Read an array, a pair (draws, log_weights), an ArviZ object, a data frame or a file.

    `axes` names the order of an unlabelled array, as in "draw,chain,dim". `length` is the number
    of draws that was asked for, if known. Weights are laid out like the draws, less the axis dim.
    """
    source = source_of(given, dim, variable)
    if getattr(getattr(source.values, "dtype", None), "kind", "") == "c":
        raise InputError("draws holds complex numbers")
    x = finite(source.values, "draws")
    if x.ndim == 1 and dim == 1:
        x = x[:, None]
    if x.ndim not in (2, 3) or x.size == 0:
        raise InputError(
            f"draws has shape {x.shape}; expected (draws, {dim}) or (chains, draws, {dim})"
        )
    stated = source.axes or axes
    order = _parse(stated, x.shape) if stated else _evident(x.shape, dim, length)
    if x.shape[order.index("dim")] != dim:
        raise InputError(f"draws has shape {x.shape} as {', '.join(order)}, but dim is {dim}")
    logs = _log_weights(source, weights, log_weights)
    if logs is not None:
        rest = [name for name in order if name != "dim"]
        if logs.shape != (shape := tuple(x.shape[order.index(name)] for name in rest)):
            raise InputError(f"the weights have shape {logs.shape}; expected {shape}")
        logs = _arranged(logs, rest)
    return Draws(_arranged(x, order), logs)


def _arranged(array: Array, order: list[str]) -> Array:
    array = array.transpose([order.index(name) for name in AXES if name in order])
    return np.ascontiguousarray(array if "chain" in order else array[None])


def _parse(axes: str, shape: tuple[int, ...]) -> list[str]:
    words = [word.lower().removesuffix("s") for word in axes.replace(",", " ").split()]
    order = [SYNONYMS.get(word, word) for word in words]
    for name in set(order) - set(AXES):
        raise unknown("axis", name, [*AXES, *SYNONYMS])
    if sorted(order) != sorted(wanted := AXES[-len(shape) :]):
        raise InputError(
            f"draws has shape {shape}, so axes must name {', '.join(wanted)} once each"
        )
    return order


def _evident(shape: tuple[int, ...], dim: int, length: int | None) -> list[str]:
    """The documented order, unless the shape is better explained by another."""
    head = f"draws has shape {shape} and dim is {dim}"
    if dim not in shape:
        raise InputError(f"{head}; expected (draws, {dim}) or (chains, draws, {dim})")
    if len(shape) == 2:
        if shape[1] != dim or shape[0] == dim:
            raise InputError(f'{head}; say which axis is which: axes="dim,draw" or "draw,dim"')
        return ["draw", "dim"]
    chains, draws, last = shape
    doubtful = chains >= draws if length is None else abs(chains - length) < abs(draws - length)
    if last != dim or doubtful:
        raise InputError(
            f'{head}; say which axis is which, as in axes="chain,draw,dim" or "draw,chain,dim" '
            "(emcee's order)"
        )
    return list(AXES)


def _log_weights(source: Source, weights: Any, log_weights: Any) -> Array | None:
    plain = [w for w in (weights, source.weights) if w is not None]
    logs = [w for w in (log_weights, source.log_weights) if w is not None]
    if len(plain + logs) > 1:
        raise InputError("the draws have two sets of weights; give weights or log_weights, once")
    if plain:
        if ((values := finite(plain[0], "weights")) < 0).any():
            raise InputError("weights must not be negative; logarithms go in log_weights")
        with np.errstate(divide="ignore"):
            logs = [np.log(values)]
    if not logs:
        return None
    values = numbers(logs[0], "log_weights")
    finite(np.where(values == -np.inf, 0, values), "log_weights")
    if not np.isfinite(values).any():
        raise InputError("every weight is zero")
    return values
