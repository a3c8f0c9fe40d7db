"""An estimator at growing efforts: its error against its counted cost, and its bias."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike

from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Row, Values
from theory_checks.validation.calling.caller import SamplerError, blaming
from theory_checks.validation.calling.counting import Counter
from theory_checks.validation.rates.bias import SUSPICIOUS, Bias, bias_of, variance_of_mean
from theory_checks.validation.rates.estimand import Estimand, MeshLimit, mesh_limit
from theory_checks.validation.rates.stated import Stated, fitted, unmeasured
from theory_solvers.arrays import Array
from theory_solvers.errors import InputError
from theory_solvers.target.target import Target

type Estimator = Callable[[Target, int, Generator], ArrayLike]

FIRST_EFFORT, GROWTH, LAST_EFFORT = 32, 4, 2**25
SPAN = 1000  # of the costs
LEAST_CALLS, FIRST_CALLS, MOST_CALLS = 8, 16, 256
CLEARANCE = 4  # the reference's error is this far below the smallest error that it measures
RESOLUTION = 0.1  # posterior deviations; the bias that must be visible, as for `validate`
FALL = 1.5  # of a bias, as the cost grows 16-fold, if it falls at least like cost^−0.15
LABELS = "counted solves", "root mean square error / sd"


class Measured(NamedTuple):
    rate: Rate
    bias: Values
    level_rates: list[Rate]
    solves: int

    @property
    def evidence(self) -> list[Evidence]:
        shown = [self.rate] if self.rate.x or self.rate.expected else []
        return [*shown, self.bias, *self.level_rates]


class Error(NamedTuple):
    """A root mean square, in posterior deviations."""

    value: float
    relative_error: float


class Estimate(NamedTuple):
    value: Array
    work: float
    solves: int
    coarser: bool  # it solved on a coarser mesh than the target's


@dataclass
class Rung:
    """The calls with one effort."""

    n: int
    calls: list[Estimate] = field(default_factory=list)

    @property
    def work(self) -> float:
        return float(np.mean([call.work for call in self.calls]))


def estimate(estimator: Estimator, target: Target, n: int, seed: tuple[int, ...]) -> Estimate:
    counter = Counter()
    with blaming("the estimator"):
        value = np.asarray(estimator(counter.watch(target), n, default_rng(seed)), dtype=float)
    if not np.isfinite(value).all():
        raise SamplerError(f"with n = {n} the estimate is not finite; `efforts` sets the n")
    coarser = min(counter.by_cost, default=target.cost) < target.cost
    return Estimate(value.ravel(), counter.work(target), counter.total, coarser)


@dataclass
class EstimatorTrial:
    """Measures estimators of one quantity, whose true value they share."""

    estimand: Estimand
    efforts: tuple[int, ...] | None
    seed: int
    budget: int
    limit: MeshLimit | None = None

    def measure(self, name: str, estimator: Estimator, stated: Stated) -> Measured:
        add = partial(self._add, partial(estimate, estimator, self.estimand.target), name)
        rungs = self._ladder(add)
        add(rungs, [FIRST_CALLS] * len(rungs))
        multilevel = any(call.coarser for rung in rungs for call in rung.calls)
        if multilevel and self.limit is None:
            self.limit = mesh_limit(self.estimand)
        limit = self.limit if multilevel else None
        for precision in stated.precisions([max(rung.work, 1e-9) for rung in rungs]):
            self._refine(rungs, limit)
            made = [len(rung.calls) for rung in rungs]
            errors = [self._error(rung, limit).relative_error for rung in rungs]
            add(rungs, np.multiply(made, np.square(errors) / max(precision, 1e-9) ** 2).tolist())
            self._refine(rungs, limit)
            rate = self._rate(name, rungs, limit, stated)
            bias = self._bias(name, rungs, limit)
            if bias.outcome == "inconclusive":
                add(rungs[-3:], [2 * len(rung.calls) for rung in rungs[-3:]])
            elif rate.outcome != "inconclusive" or rate.doubts:
                break
        solves = sum(call.solves for rung in rungs for call in rung.calls)
        return Measured(rate, bias, limit.rates if limit else [], solves)

    def _add(
        self, call: Callable[..., Estimate], name: str, rungs: list[Rung], totals: list[float]
    ) -> None:
        """Bring each rung to so many calls, as far as the budget allows."""
        jobs = []
        for rung, total in zip(rungs, totals, strict=True):
            if rung.calls:
                affordable = max(self.budget / max(rung.calls[0].solves, 1), LEAST_CALLS)
                total = min(total, affordable, MOST_CALLS)
            jobs += [(rung, index) for index in range(len(rung.calls), int(np.ceil(total)))]
        seeds = [(self.seed, crc32(name.encode()), rung.n, index) for rung, index in jobs]
        made = self.estimand.map(call, [rung.n for rung, _ in jobs], seeds)
        for (rung, _), found in zip(jobs, list(made), strict=True):
            if found.value.size != (size := len(self.estimand.varying)):
                raise SamplerError(
                    f"the estimator gave {found.value.size} numbers, but the quantity has {size}"
                )
            rung.calls.append(found)

    def _ladder(self, add: Callable[[list[Rung], list[float]], None]) -> list[Rung]:
        """One call at each effort. The first efforts are dropped while a fixed cost, such as a
        warm-up, is most of theirs: it would steepen the curve."""
        if self.efforts is not None:
            if len(rungs := [Rung(n) for n in sorted(set(self.efforts))]) < 3:
                raise InputError("efforts needs 3 or more different values")
            add(rungs, [1] * len(rungs))
            return rungs
        rungs = [Rung(FIRST_EFFORT)]
        while True:
            add(rungs[-1:], [1])
            steps = [b.work > 0.6 * GROWTH * a.work for a, b in pairwise(rungs)]
            kept = rungs[steps.index(True) if any(steps) else 0 :]
            # Where no solve is counted, n itself is all that says how long a call takes.
            solves = rungs[-1].calls[0].solves
            dearest = max(solves, rungs[-1].n) * GROWTH * LEAST_CALLS > self.budget
            spanned = any(steps) and kept[-1].work >= SPAN * kept[0].work
            if len(rungs) >= 3 and (spanned or dearest or rungs[-1].n >= LAST_EFFORT):
                return kept if len(kept) >= 3 else rungs[-3:]
            rungs.append(Rung(GROWTH * rungs[-1].n))

    def _refine(self, rungs: list[Rung], limit: MeshLimit | None) -> None:
        """The reference's own error is in the one measured, so it may take more than one step."""
        points = 0
        while points < (points := self.estimand.points):
            smallest = min(self._error(rung, limit).value for rung in rungs)
            self.estimand.refine(smallest / CLEARANCE, self.budget)

    def _truth(self, limit: MeshLimit | None) -> Array:
        return self.estimand.rows + (0 if limit is None else limit.rows)

    def _errors(self, rung: Rung, limit: MeshLimit | None) -> Array:
        values = self.estimand.scaled(np.array([call.value for call in rung.calls]))
        return np.clip(values - self._truth(limit).mean(axis=0), -1e50, 1e50)

    def _error(self, rung: Rung, limit: MeshLimit | None) -> Error:
        squares = np.maximum((self._errors(rung, limit) ** 2).mean(axis=1), 1e-200)
        spread = squares.std(ddof=1) / squares.mean()
        return Error(float(np.sqrt(squares.mean())), float(spread / 2 / np.sqrt(len(squares))))

    def _rate(self, name: str, rungs: list[Rung], limit: MeshLimit | None, stated: Stated) -> Rate:
        title, work = f"{name}: error against cost", [rung.work for rung in rungs]
        if not 0 < 2 * min(work) < work[-1]:
            return stated.judge(unmeasured("its solves on the target do not grow", title, *LABELS))
        y, errors = np.transpose([self._error(rung, limit) for rung in rungs])
        calls = np.array([len(rung.calls) for rung in rungs])
        # A skewed sample that comes out low understates its spread, so the rungs pool theirs.
        pooled = np.sqrt(np.mean(errors**2 * calls) / calls)
        rate = stated.judge(fitted(work, y, np.maximum(errors, pooled), calls, title, *LABELS))
        doubts = []
        if (span := work[-1] / work[0]) < SPAN:
            doubts.append(
                f"the costs span {np.log10(span):.1f} decades, not 3; raise budget or efforts"
            )
        blur = np.sqrt(variance_of_mean(self._truth(limit)).mean())
        if np.hypot(blur, limit.uncertainty if limit else 0) > y.min() / 2:
            cure = "budget" if blur > y.min() / 3 else "the target's mesh"
            doubts.append(f"the reference is too rough for an error of {y.min():.2g}; raise {cure}")
        elif limit is not None and rate.outcome != "pass" and self._at_floor(rungs[-1], limit):
            doubts.append("the error has reached that of the target's own mesh; refine it")
        return rate.but(doubts=doubts, note="Against the limit of fine meshes." if limit else "")

    def _at_floor(self, rung: Rung, limit: MeshLimit) -> bool:
        """Whether the estimates are right for the finest mesh, whose error is much of theirs."""
        mesh_error = np.sqrt((limit.rows.mean(axis=0) ** 2).mean())
        right = not self._bias_at(rung, None).suspicious
        return bool(right and mesh_error > self._error(rung, limit).value / 2)

    def _bias_at(self, rung: Rung, limit: MeshLimit | None) -> Bias:
        truth = self._truth(limit)
        return bias_of(self._errors(rung, limit), truth - truth.mean(axis=0))

    def _bias(self, name: str, rungs: list[Rung], limit: MeshLimit | None) -> Values:
        """A bias at the largest effort is a fault unless it is still falling, as where the mesh is
        refined with n. It is compared with the bias at a sixteenth of the cost."""
        title, last = f"{name}: bias", self._bias_at(rungs[-1], limit)
        if limit is not None and last.suspicious:
            on_its_mesh = self._bias_at(rungs[-1], None)
            if not on_its_mesh.suspicious or last.size < 2 * limit.uncertainty:
                last = on_its_mesh  # no estimator can go beyond the finest mesh that it is given
        if not last.suspicious:
            row = Row(label="bias / s.e. at the largest effort", value=last.score, high=SUSPICIOUS)
            shown = f"a bias of {last.reach:.2g} sd would have been shown"
            if last.reach > RESOLUTION:
                return Values(title=title, rows=[row], doubts=[f"only {shown}; raise efforts"])
            return Values(title=title, rows=[row], note=f"{shown.capitalize()}.")
        cheaper = [
            rung for rung in rungs if 15 * rung.work <= rungs[-1].work and rung is not rungs[-1]
        ]
        earlier = self._bias_at(cheaper[-1] if cheaper else rungs[0], limit)
        ratio = earlier.size / max(last.size, 1e-300)
        error = np.hypot(earlier.size_error, ratio * last.size_error) / max(last.size, 1e-300)
        label = f"factor by which the bias fell, to {last.size:.2g} sd"
        row = Row(label=label, value=ratio, stderr=error, low=FALL)
        doubts = []
        if abs(ratio - FALL) < 2 * error:
            doubts.append("there is a bias, and more calls would tell whether it falls")
        elif ratio > FALL and last.size > RESOLUTION:
            doubts.append("the bias falls, but is still large; raise efforts")
        return Values(title=title, rows=[row], doubts=doubts)
