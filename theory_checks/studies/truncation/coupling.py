"""Coupled draws from a posterior, and from the same posterior with its prior truncated at N.

The tail is the terms beyond the first N. One standard normal ξ is carried to a draw from each
posterior, and the whole one is also drawn with the sign of ξ's tail reversed. Everything that is
odd in the tail then cancels from the difference of their means, and the noise left is as small as
the difference itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

from theory_solvers.arrays import Array
from theory_solvers.posterior.laplace import Laplace
from theory_solvers.posterior.modes import find_modes
from theory_solvers.posterior.transport import Transport, Trial, about_modes, from_prior, modes_from
from theory_solvers.target.model import Linearisation, Model
from theory_solvers.target.target import Target

PILOT = 128
DEPTH = 12.0  # in log mass; a lighter mode is left out


@dataclass(frozen=True)
class TruncatedModel(Model):
    """It ignores the tail. So its posterior is the truncated one, with the prior in the tail."""

    whole: Model
    terms: int
    mean: Array

    @property
    def chunk(self) -> int:  # type: ignore[override]
        return self.whole.chunk

    def value(self, x: Array) -> Array:
        return self.whole.value(self._cut(x))

    def jacobian(self, x: Array) -> Array:
        return self.whole.jacobian(self._cut(x)) * self._kept

    def linearise(self, x: Array) -> Linearisation:
        at, kept = self.whole.linearise(self._cut(x)), self._kept
        return Linearisation(at.value, lambda v: at.jvp(v * kept), lambda w: at.vjp(w) * kept)

    @property
    def _kept(self) -> Array:
        return np.arange(len(self.mean)) < self.terms

    def _cut(self, x: Array) -> Array:
        return np.where(self._kept, x, self.mean)


def truncated(target: Target, terms: int) -> Target:
    model = TruncatedModel(target.model, terms, target.prior_mean)
    return replace(target, model=model, recipe=None, coarsen=None)


class Side(NamedTuple):
    """Weighted draws from one of the two posteriors."""

    x: Array
    output: Array  # the model's
    log_likelihood: Array
    log_weights: Array

    def joined(self, other: "Side") -> "Side":
        """Half of each."""
        both = Side._make(map(np.concatenate, zip(self, other, strict=True)))
        return both._replace(log_weights=both.log_weights - np.log(2))


class Pair(NamedTuple):
    level: int  # its place among the levels
    whole: Side
    cut: Side


@dataclass(frozen=True)
class Coupling:
    """A transport for the whole posterior, and one for each count of `terms`.

    Without `data` it is the prior that is truncated, and all weights are equal.
    """

    terms: Sequence[int]
    whole: Transport
    cut: Sequence[Transport]
    data: bool = True
    doubts: Sequence[str] = ()

    @classmethod
    def from_prior(cls, target: Target, terms: Sequence[int], data: bool) -> Self:
        return cls(terms, Transport(target), [Transport(truncated(target, n)) for n in terms], data)

    @classmethod
    def of_posterior(cls, target: Target, terms: Sequence[int], rng: Generator) -> Self:
        xi = rng.standard_normal((PILOT, target.dim))
        levels = [truncated(target, n) for n in terms]
        if all(from_prior(level, xi) for level in (target, *levels)):
            return cls.from_prior(target, terms, data=True)
        # A mode that one level lacks would pass for an error, so each gets those that any has
        # found.
        own, *found = (_modes(level, rng) for level in (target, *levels))
        whole = _about(target, own, [peak for some in found for peak in some], xi)
        cut = [
            _about(*level, whole.transport.peaks, xi) for level in zip(levels, found, strict=True)
        ]
        # Draws cancel only if both sides are made in the same way.
        transports = [
            replace(trial.transport, curved=True)
            if whole.transport.curved and not whole.doubts() and trial.ess > PILOT / 2
            else trial.transport
            for trial in cut
        ]
        doubts = list(dict.fromkeys(why for trial in (whole, *cut) for why in trial.doubts()))
        return cls(terms, whole.transport, transports, doubts=doubts)

    def pairs(self, xi: Array) -> Iterator[Pair]:
        """Level after level. Each costs two solves for each ξ, and the first a third."""
        whole = self._side(self.whole, xi)
        for level, (terms, cut) in enumerate(zip(self.terms, self.cut, strict=True)):
            mirrored = np.where(np.arange(xi.shape[1]) < terms, xi, -xi)
            yield Pair(level, whole.joined(self._side(self.whole, mirrored)), self._side(cut, xi))

    def log_ratios(self, pair: Pair) -> tuple[Array, Array]:
        """ln(whole/truncated posterior), up to a constant, at the draws of each."""
        whole, cut = pair.whole.log_likelihood, pair.cut.log_likelihood
        with np.errstate(all="ignore"):
            if not self.whole.peaks:  # the draws of both are the same points
                return whole - np.tile(cut, 2), whole[: len(cut)] - cut
            return (
                whole - self.cut[pair.level].target.log_likelihood(pair.whole.x),
                self.whole.target.log_likelihood(pair.cut.x) - cut,
            )

    def _side(self, transport: Transport, xi: Array) -> Side:
        target, (x, log_ratio) = transport.target, transport.points(xi)
        with np.errstate(all="ignore"):
            output = np.concatenate([target.model.value(some) for some in _chunks(x, target.model)])
            if not self.data:
                return Side(x, output, np.zeros(len(x)), log_ratio)
            log_likelihood = np.nan_to_num(target.likelihood(output), nan=-np.inf, neginf=-np.inf)
        # Where the model breaks down there is no weight, and the output must not spoil the sums.
        output = np.where(np.isfinite(log_likelihood)[:, None], output, 0)
        return Side(x, output, log_likelihood, log_ratio + log_likelihood)


class Sums(NamedTuple):
    """Over one replicate's draws from one posterior, with weights that sum to 1."""

    log_mass: float
    mean: Array
    squared_weight: float

    @classmethod
    def of(cls, log_weights: Array, values: Array) -> Self:
        log_mass = float(logsumexp(log_weights))
        weights = np.exp(log_weights - log_mass) if np.isfinite(log_mass) else 0 * values[:, 0]
        return cls(log_mass, weights @ values, float(weights @ weights))

    @classmethod
    def merged(cls, parts: Sequence["Sums"]) -> Self:
        log_masses, means, squares = map(np.array, zip(*parts, strict=True))
        whole = cls.of(log_masses, means)
        shares = np.nan_to_num(np.exp(log_masses - whole.log_mass))
        return whole._replace(squared_weight=float(shares**2 @ squares))


def _modes(target: Target, rng: Generator) -> list[Laplace]:
    modes = find_modes(target, rng)
    return [modes.heaviest, *modes.others]


def _about(target: Target, own: list[Laplace], others: Sequence[Laplace], xi: Array) -> Trial:
    starts = [peak.mode for peak in (*others, *own)]
    return about_modes(target, modes_from(target, starts, DEPTH) or own[:1], xi)


def _chunks(x: Array, model: Model) -> list[Array]:
    return np.split(x, range(model.chunk, len(x), model.chunk))
