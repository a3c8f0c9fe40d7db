"""Coupled samples of a model whose prior is truncated at N, and at the next level N′.

Each draw of the modes up to N is solved three times: alone, and with the shell of modes from N to
N′ added and subtracted. The term linear in the shell then cancels from the weak error.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.random import SeedSequence, default_rng

from solvers.arrays import Array
from solvers.errors import InputError
from theory_checks.evidence.claim import Map

type LogLikelihood = Callable[[Array], Array]

CHUNK = 64  # draws solved at once; bounds the memory
REPLICATES = 24


@dataclass(frozen=True)
class Truncated:
    """A model under the prior N(mean, diag(std²)). Truncation at N keeps the terms of level ≤ N."""

    solve: Callable[[Array], Array]  # (n, dim) → outputs (n, k)
    std: Array
    level: Array
    embed: Callable[[], Any] | None = None  # gives the matrix R with ‖output‖ = |R·output|
    log_likelihood: LogLikelihood | None = None  # of outputs; None studies the prior
    truncated_log_likelihood: LogLikelihood | None = None  # for the level N, if it differs
    mean: Array | float = 0.0

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def embedded(self, outputs: Array) -> Array:
        return outputs if self.embed is None else (self.embed() @ outputs.T).T

    def shell_variances(self, levels: Sequence[int]) -> Array:
        return np.diff([np.sum(self.std[self.level <= n] ** 2) for n in levels])

    def triples(
        self, levels: Sequence[int], n: int, seed: SeedSequence
    ) -> Iterator[tuple[int, Array, Array]]:
        """(shell, outputs (3, m, k), weights (3, m)), with the shell absent, added, subtracted."""
        if np.any(self.shell_variances(levels) <= 0):
            raise InputError(f"the levels {list(levels)} must rise, each adding terms of the prior")
        rng = default_rng([*seed.generate_state(4).tolist(), levels[0]])
        for start in range(0, n, CHUNK):
            x = self.std * rng.standard_normal((min(CHUNK, n - start), len(self.std)))
            low = x * (self.level <= levels[0])
            without = self.solve(self.mean + low)
            for shell, level in enumerate(levels[1:]):
                high = x * (self.level <= level)
                added, subtracted = (self.solve(self.mean + z) for z in (high, 2 * low - high))
                outputs = np.array([without, added, subtracted])
                logs = [self.log_weights(own)[member > 0] for member, own in enumerate(outputs)]
                yield shell, outputs, np.exp(logs)
                low, without = high, added

    def log_weights(self, outputs: Array) -> tuple[Array, Array]:
        """As the lower level of a pair weighs these outputs, and as the upper level does."""
        full, lower = self.log_likelihood, self.truncated_log_likelihood
        upper = np.zeros(len(outputs)) if full is None else full(outputs)
        return upper if lower is None else lower(outputs), upper


@dataclass(frozen=True)
class Plan:
    """`samples` draws in each replicate. With one seed, plans that share a prior share draws."""

    model: Truncated
    levels: Sequence[int]
    samples: int
    replicates: int = REPLICATES


@dataclass(frozen=True)
class Shells:
    """Sums over the draws of each replicate. Axes: replicate, shell, member of the triple."""

    plan: Plan
    weight: Array
    weight_squared: Array
    gap: Array  # of (√w − √w₀)², where w₀ is the weight without the shell
    output: Array  # of w·output, with a further axis
    odd: Array  # of ½(w₊ − w₋)(output₊ − output₋), which has no members

    def first(self, replicates: int) -> "Shells":
        return Shells(self.plan, *(getattr(self, f.name)[:replicates] for f in fields(self)[1:]))

    @property
    def ess(self) -> float:
        return float(np.min(self.weight.sum(axis=0) ** 2 / self.weight_squared.sum(axis=0)))

    def mean(self, shell: int) -> Array:
        """The mean output with this shell left out."""
        return self.output[:, shell, 0].sum(axis=0) / self.weight[:, shell, 0].sum()


def sample_shells(plans: Sequence[Plan], seed: SeedSequence, map: Map = map) -> list[Shells]:
    seeds = seed.spawn(max(plan.replicates for plan in plans))
    found = list(map(partial(_replicate, plans), enumerate(seeds)))
    sums = ([own[i] for own in found[: plan.replicates]] for i, plan in enumerate(plans))
    return [
        Shells(plan, *(np.array(column) for column in zip(*own, strict=True)))
        for plan, own in zip(plans, sums, strict=True)
    ]


def _replicate(plans: Sequence[Plan], task: tuple[int, SeedSequence]) -> list[list[Array]]:
    return [_sums(plan, task[1]) if task[0] < plan.replicates else [] for plan in plans]


def _sums(plan: Plan, seed: SeedSequence) -> list[Array]:
    sums: list[list[Any]] = [[0.0] * (len(plan.levels) - 1) for _ in range(5)]
    for shell, outputs, w in plan.model.triples(plan.levels, max(plan.samples, 1), seed):
        gap = (np.sqrt(w) - np.sqrt(w[0])) ** 2
        odd = (w[1] - w[2]) @ (outputs[1] - outputs[2]) / 2
        terms = (
            w.sum(axis=1),
            (w**2).sum(axis=1),
            gap.sum(axis=1),
            (w[:, None] @ outputs)[:, 0],
            odd,
        )
        for total, term in zip(sums, terms, strict=True):
            total[shell] += term
    return [np.array(total) for total in sums]
