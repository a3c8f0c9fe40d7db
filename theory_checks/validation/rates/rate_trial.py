"""A sampler on a family of posteriors: calls are added until its slope is precise enough."""

import builtins
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from theory_checks.evidence.claim import Map
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Row, Values
from theory_checks.validation.calling.caller import Sampler
from theory_checks.validation.rates.bias import SUSPICIOUS
from theory_checks.validation.rates.families import Family, Problems, family
from theory_checks.validation.rates.level import WANTED_IN_ALL, Level, Subject
from theory_checks.validation.rates.stated import Stated, fitted, unmeasured
from theory_checks.validation.rates.truth import Yardstick
from theory_checks.validation.targets import resolve, standard_set
from theory_solvers.arrays import Array

Against = Literal["dimension", "noise", "mesh", "cost"]

LENGTHS = (1, 4, 16, 64)  # against cost, as multiples of the first that mixes
PARTS = 8  # into which the calls of a level are cut, to be spread over the workers
COST, ERROR = "solves per effective draw", "root mean square error / sd"


def levels_of(against: Against, problem: Problems) -> Family:
    if against != "cost":
        return family(against, problem)
    target = standard_set()[-1] if problem is None else resolve(problem)
    return Family("solves after warm-up", [1.0], [target])


class Measured(NamedTuple):
    rate: Rate
    rightness: Values
    levels: list[Level]

    @property
    def evidence(self) -> list[Evidence]:
        return [self.rate, self.rightness]

    @property
    def solves(self) -> int:
        return sum(level.spent for level in self.levels)


@dataclass
class RateTrial:
    """Measures samplers on one family, whose references they share."""

    against: Against
    family: Family
    seed: int
    budget: int
    map: Map = builtins.map

    def __post_init__(self) -> None:
        self._yardsticks: list[Yardstick] = list(self.map(Yardstick.of, self.family.targets))

    @property
    def title(self) -> str:
        if self.against == "cost":
            return "error against cost"
        return f"cost of an effective draw against {self.against}"

    def measure(
        self, name: str, sampler: Sampler, stated: Stated, axes: str | None = None
    ) -> Measured:
        labels = (
            f"{name}: {self.title}",
            self.family.label,
            ERROR if self.against == "cost" else COST,
        )
        levels = self._levels(name, sampler, axes)
        if self.against == "cost":
            levels = self._lengthened(levels[0])
        for precision in stated.precisions(self._abscissae(levels)):
            # An error is the root of a mean square, and so is twice as precise.
            self._fill(levels, 2 * precision if self.against == "cost" else precision)
            rate = self._rate(levels, stated, labels)
            if rate.outcome != "inconclusive" or rate.doubts:
                break
            for level in levels:
                level.rounds += 1
        return Measured(rate, self._rightness(name, levels), levels)

    def rightness(self, name: str, sampler: Sampler, effective_draws: float) -> Values:
        """The verdict on the draws alone, from so many effective ones at each level."""
        levels = self._levels(name, sampler, None)
        self._fill(levels, np.inf, effective_draws)
        return self._rightness(name, levels)

    def _levels(self, name: str, sampler: Sampler, axes: str | None) -> list[Level]:
        seed = self.seed, crc32(f"{self.against} {name}".encode())
        subjects = [
            Subject(sampler, target, axes, self._yardsticks[index], (*seed, index))
            for index, target in enumerate(self.family.targets)
        ]
        return list(self.map(_started, subjects, [self.budget] * len(subjects)))

    def _lengthened(self, first: Level) -> list[Level]:
        """Calls of growing length, on the one posterior. The budget may narrow their range."""
        reach = np.clip(first.room, LENGTHS[1], LENGTHS[-1])
        lengths = first.length * np.geomspace(1, reach, len(LENGTHS))[1:]
        subject = first.subject
        subjects = [replace(subject, seed=(*subject.seed, step)) for step in range(1, len(LENGTHS))]
        budgets = [self.budget] * len(subjects)
        return [first, *self.map(_started, subjects, budgets, lengths.astype(int).tolist())]

    def _fill(
        self, levels: list[Level], precision: float, effective: float = WANTED_IN_ALL
    ) -> None:
        """Add calls until every level is precise enough, out of budget, or shown to be wrong."""
        while not any(level.wrong for level in levels) or not all(lv.judged for lv in levels):
            jobs = [
                (level, part) for level in levels for part in _parts(level, precision, effective)
            ]
            if not jobs:
                break
            subjects, lengths = zip(*((lv.subject, lv.length) for lv, _ in jobs), strict=True)
            made = self.map(Subject.calls, subjects, lengths, [part for _, part in jobs])
            for (level, _), calls in zip(jobs, list(made), strict=True):
                level.add(calls)
            if self.against == "cost":
                levels[-1].wrong = levels[-1].persists(levels[-2].bias)
            else:
                for level in {id(level): level for level, _ in jobs}.values():
                    level.review()

    def _abscissae(self, levels: list[Level]) -> list[float]:
        return [level.work for level in levels] if self.against == "cost" else self.family.levels

    def _rate(self, levels: list[Level], stated: Stated, labels: tuple[str, str, str]) -> Rate:
        x, calls = self._abscissae(levels), [len(level.calls) for level in levels]
        errors = np.array([level.relative_error for level in levels])
        if self.against == "cost":
            if not x[-1] > 2 * x[0]:
                return stated.judge(unmeasured("its work does not grow with n_draws", *labels))
            y = np.sqrt([level.mean_square for level in levels])
            rate = stated.judge(fitted(x, y, errors / 2, calls, *labels))
            return rate.but(doubts=self._doubts(levels, bias=False))
        # A level that is not resolved gives a lower bound, and weighs little.
        unresolved = np.array([bool(level.doubt()) for level in levels])
        errors = np.where(unresolved, 1.0, errors)
        rate = stated.judge(fitted(x, [level.cost for level in levels], errors, calls, *labels))
        doubts = self._doubts(levels)
        if doubts and _fails_anyway(rate, unresolved):
            return rate.but(note=f"Some costs are lower bounds: {'; '.join(doubts)}.")
        if rate.outcome == "pass":
            doubts += _lagging(rate, levels)
        return rate.but(doubts=doubts)

    def _doubts(self, levels: list[Level], bias: bool = True) -> list[str]:
        pairs = zip(self._places(levels), (level.doubt(bias) for level in levels), strict=True)
        doubts = [f"at {place}, {doubt}" for place, doubt in pairs if doubt]
        for why in dict.fromkeys(level.subject.yardstick.blind_spot for level in levels):
            if why:
                doubts.append(f"a level has no reference ({why}), so that a bias cannot show")
        return doubts

    def _places(self, levels: list[Level]) -> list[str]:
        if self.against == "cost":
            return [f"{level.work:,.0f} solves" for level in levels]
        return [f"{self.family.label} {x:g}" for x in self.family.levels]

    def _rightness(self, name: str, levels: list[Level]) -> Values:
        """Against cost only the longest calls answer: the bias of short ones is part of the
        error."""
        levels = levels[-1:] if self.against == "cost" else levels
        places, rows, faults = self._places(levels), [], []
        for place, level in zip(places, levels, strict=True):
            bias = level.bias
            limit = SUSPICIOUS if level.wrong or not bias.suspicious else None
            rows.append(Row(label=f"bias / s.e. at {place}", value=bias.score, high=limit))
            if level.wrong:
                feature = level.subject.yardstick.name(bias.worst)
                faults.append(f"At {place}, {feature} is off by {bias.worst_size:.2g} sd.")
        reach = max(level.bias.reach for level in levels)
        power = f"A bias of {reach:.2g} sd in one coordinate would have been shown"
        return Values(
            title=f"{name}: right at every level" if len(levels) > 1 else f"{name}: right",
            rows=rows,
            doubts=[] if faults else self._doubts(levels),
            note=" ".join(faults) or f"{power}; against {levels[-1].subject.yardstick.method}.",
        )


def _started(subject: Subject, budget: int, length: int | None = None) -> Level:
    return Level(subject, budget).start(length)


def _parts(level: Level, precision: float, effective: float) -> list[range]:
    first = len(level.calls)
    ends = np.unique(
        np.linspace(first, first + level.wanted_calls(precision, effective), PARTS + 1, dtype=int)
    )
    return [range(start, stop) for start, stop in pairwise(ends)]


def _fails_anyway(rate: Rate, unresolved: Array) -> bool:
    """Whether the slope is out of range, on the side to which higher true costs would move it."""
    if rate.outcome != "fail" or unresolved.all() or not unresolved.any():
        return False
    side = 1 if rate.high is not None and rate.slope > rate.high else -1
    t = side * np.log(rate.x)
    return bool(t[unresolved].min() > t[~unresolved].max())


def _lagging(rate: Rate, levels: list[Level]) -> list[str]:
    """A mean over many coordinates can hide a few slow directions, so the informed ones are
    looked at alone. They are too few for a verdict, but can stand in the way of a pass."""
    squares = [
        lv.squares(lv.subject.yardstick.informed)
        for lv in levels
        if lv.subject.yardstick.informed.any()
    ]
    if len(squares) < len(levels):
        return []
    costs = [max(lv.work * s.mean(), 1e-300) for lv, s in zip(levels, squares, strict=True)]
    errors = [np.sqrt(2 / len(s)) for s in squares]  # as if the directions moved as one
    alone = fitted(rate.x, costs, errors, [len(s) for s in squares], "", "", "")
    hardest = -1 if rate.x_label == "noise" else 1  # the sign of a slope that is worse
    limit = rate.high if hardest > 0 else rate.low
    if limit is None or hardest * (alone.slope - limit) < 2 * alone.slope_error:
        return []
    return [f"in the directions that the data inform, the slope is {alone.slope:.2f}"]
