"""Independent calls of a sampler, until their scatter is small enough to judge it.

A pilot sets the length of a call. Then calls are added until the errors are small, which is a
rule on their variance and so leaves the test's level nearly as it is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from theory_checks.validation.calling.ahead import Calls
from theory_checks.validation.calling.caller import (
    FIRST_LENGTH,
    LEADING,
    MIXED,
    SHORTEST,
    Call,
    SamplerError,
)
from theory_checks.validation.verdicts.choosing import mended
from theory_checks.validation.verdicts.comparison import Comparison, Criteria, floored
from theory_checks.validation.verdicts.judging import (
    Seen,
    as_plain_weights,
    defect,
    is_restless,
    judged,
)
from theory_checks.validation.verdicts.probe import Probe
from theory_checks.validation.verdicts.result import Trial
from theory_solvers.arrays import Array
from theory_solvers.posterior.draws import resample
from theory_solvers.target.target import Target

PILOT, AIM, MOST_CALLS = 8, 48, 256  # numbers of calls
# Where a draw takes this many solves, most may go to each call's warm-up, so fewer calls are made.
DEAR, FEWER = 4, 16
MOST_GROWTH = 16  # of a call's length, from one pilot to the next
VERY_SHORT = 20  # draws
SOLVES = 512  # that the probe spends on each call
HOPELESS = 3  # budgets that a pass would need, beyond which only gross faults are sought
MEMORY = 0.3  # a correlation at lag 1 under which draws are not called a chain
KEPT, KEPT_NUMBERS = 1024, 2**17  # of each call's draws, for figures and causes
STUCK = 3  # effective draws in a chain that are too few to pass


@dataclass(frozen=True)
class Summary:
    averages: Array
    reread: Array | None  # the same, had its log weights been meant as weights
    sample: Array
    lagged: Array  # the mean, variance and covariance at lag 1 of the leading coordinates
    distinct: float
    chains: int
    length: int
    defect: str
    restless: bool
    solves: int


@dataclass
class Series:
    """The calls at the present length, and what all calls so far have cost."""

    target: Target
    source: Calls
    probe: Probe
    criteria: Criteria
    budget: float
    spent: int = 0

    def __post_init__(self) -> None:
        self.calls: list[Summary] = []

    def add(self, length: int) -> None:
        """One more call. If it changes the probe, the earlier ones are made again."""
        wanted = len(self.calls) + 1
        while len(self.calls) < wanted:
            call, own_target, ours = self.source.next(length)
            target = own_target or self.target
            self.spent += call.solves
            probe = mended(self.probe, target, call.draws, SOLVES // 2, ours)
            if probe.statistics is not self.probe.statistics:
                self.calls, wanted = [], min(wanted, PILOT)
            self.probe = probe
            new = self._summary(target, call, ours)
            if (
                self.calls
                and not call.draws.frozen
                and new.averages[0] == self.calls[0].averages[0]
            ):
                raise SamplerError(
                    "two calls of the sampler gave the same draws; seed it from `rng`"
                )
            self.calls.append(new)

    def _summary(self, target: Target, call: Call, rng: Generator) -> Summary:
        draws, other = call.draws, as_plain_weights(call.draws)
        with np.errstate(all="ignore"):
            averages = self.probe.average(target, draws.flat, draws.weights, SOLVES, rng)
            reread = None
            if other is not None:
                reread = self.probe.average(target, other.flat, other.weights, SOLVES, rng)
            lagged = _lagged(draws.x[:, :, :LEADING])
        kept = min(KEPT, KEPT_NUMBERS // target.dim, draws.size) if len(self.calls) < AIM else 0
        sample = draws.flat[resample(draws.weights, kept, rng)]
        chains, length, _ = draws.x.shape
        traits = defect(draws), is_restless(draws)
        return Summary(
            averages, reread, sample, lagged, draws.ess, chains, length, *traits, call.solves
        )

    @property
    def affordable(self) -> float:
        """How many more calls like these the budget allows."""
        return (self.budget - self.spent) / max(call.solves for call in self.calls)

    @property
    def draws(self) -> int:
        return sum(call.chains * call.length for call in self.calls)

    def compare(self, reread: bool = False) -> Comparison:
        rows = np.array([call.reread if reread else call.averages for call in self.calls])
        centre, n = rows.mean(axis=0), len(rows)
        error = self.probe.linearised(rows, centre).std(axis=0, ddof=1) / np.sqrt(n)
        error = floored(self.probe, error, sum(call.distinct for call in self.calls))
        return Comparison(self.probe, self.criteria, self.probe.values(centre), error, n - 1)

    def mixing(self, found: Comparison) -> float:
        """The effective draws in one chain; infinite if successive draws are nearly independent."""
        means, variances, covariances = np.swapaxes([call.lagged for call in self.calls], 0, 1)
        between = means.var(axis=0)
        if (covariances.mean(axis=0) + between < MEMORY * (variances.mean(axis=0) + between)).all():
            return np.inf
        return found.effective_draws / sum(call.chains for call in self.calls)


def _lagged(x: Array) -> Array:
    centred = x - (mean := x.mean(axis=(0, 1)))
    products = (centred[:, 1:] * centred[:, :-1]).sum(axis=(0, 1)) / (x.shape[0] * x.shape[1])
    return np.array([mean, (centred**2).mean(axis=(0, 1)), products])


def examine(series: Series, length: int | None) -> Trial:
    length = _pilot(series, length)
    while True:
        found = series.compare()
        done = found.resolved or found.overwhelming or len(series.calls) >= MOST_CALLS
        if done or series.probe.unsound or series.affordable < 1:
            break
        series.add(length)
    calls = series.calls
    defects = list(dict.fromkeys(call.defect for call in calls if call.defect))
    doubts = []
    if not defects and (mixing := series.mixing(found)) < STUCK:
        doubts.append(f"the chains barely mix: each is worth {mixing:.1f} independent draws")
    rereadable = all(call.reread is not None for call in calls)
    seen = Seen(
        parts=[call.sample for call in calls if len(call.sample)],
        draws=series.draws,
        solves=series.spent,
        effort=f"{len(calls)} calls, {series.draws:,} draws, {series.spent:,} solves",
        defects=defects,
        doubts=doubts,
        reread=series.compare(reread=True) if rereadable else None,
        restless=all(call.restless for call in calls),
    )
    return judged(series.target, found, seen)


def _pilot(series: Series, fixed: int | None) -> int:
    """Lengthen the calls until about `AIM` would do. Shorter ones are dropped: any bias from
    the start of a chain, or from normalising weights, is largest in them."""
    length = fixed or int(np.clip(series.budget // 100, SHORTEST, FIRST_LENGTH))
    budget, last_draws = series.budget, 0
    series.add(length)
    if not fixed and (cost := series.calls[0].solves) > budget / PILOT:  # even a pilot is too dear
        length, series.calls = max(int(length * budget / (AIM * cost)), VERY_SHORT), []
    while True:
        # Two calls are the least that give an error, so they are made whatever they cost.
        while len(series.calls) < 2 or (len(series.calls) < PILOT and series.affordable >= 1):
            series.add(length)
        if (
            fixed or series.probe.unsound or series.draws < 1.5 * last_draws
        ):  # the second: it ignores n_draws
            return length
        found, last_draws = series.compare(), series.draws
        shortfall = found.shortfall(AIM)
        if shortfall * series.draws > HOPELESS * budget or series.calls[0].defect:
            series.budget = budget / 5
        last = series.calls[-1]
        aim = FEWER if last.solves > DEAR * last.chains * last.length else AIM
        wanted = max(
            0 if found.overwhelming else shortfall * PILOT / aim, MIXED / series.mixing(found)
        )
        if not (growth := min(wanted, series.affordable / (2 * PILOT), MOST_GROWTH)) >= 2:
            return length
        length, series.calls = length * 2 ** int(np.log2(growth)), []
