"""From a comparison to a trial: the verdict's evidence, its reasons, and what to do next."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtrit

from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Row, Values
from theory_checks.validation.verdicts.causes import likely_cause
from theory_checks.validation.verdicts.comparison import RESOLUTION, Comparison
from theory_checks.validation.verdicts.distance import sliced_wasserstein
from theory_checks.validation.verdicts.moments import Moments
from theory_checks.validation.verdicts.pictures import draws_figures, errors_figure
from theory_checks.validation.verdicts.result import Error, Trial, claim_result
from theory_solvers.arrays import Array
from theory_solvers.posterior.draws import Draws
from theory_solvers.target.target import Target

TITLES = {
    "mean": "Errors of the means, in posterior deviations",
    "spread": "Spreads, as ratios to the truth",
    "correlation": "Correlations",
    "tail": "Mass beyond the reference's 5% and 95% quantiles",
    "shape": "Mass below the reference's quartiles",
    "likelihood": "Log likelihood",
    "support": "Draws outside the posterior's support",
}
SHOWN = 5
SAFETY = 1.5  # on the draws that would settle a verdict, since their estimate is itself noisy
LONG_RUN_FREEDOM = 31.0  # a run of that length would have at least 32 calls
STUCK = "a chain is stuck: one of its coordinates never moves"
COPIED = "the chains are copies of one; give each its own random numbers"
NOT_LOGARITHMS = "the log weights are plain weights: read as such, they fit the posterior"


@dataclass(frozen=True)
class Seen:
    """What is known of the draws beside their statistics. A defect or a doubt prevents a pass."""

    parts: list[Array]  # equally weighted draws, in nearly independent parts
    draws: int
    solves: int
    effort: str
    defects: list[str]  # which more draws would not cure
    doubts: list[str]
    reread: Comparison | None = None  # of the draws, `as_plain_weights`
    notes: list[str] = field(default_factory=list)
    restless: bool = False  # see `is_restless`


def defect(draws: Draws) -> str:
    x = draws.x
    if draws.independent or x.shape[1] == 1:
        return ""
    if draws.frozen:
        return STUCK
    return COPIED if len(x) > 1 and (x[:, -1] == x[0, -1]).all() and (x == x[0]).all() else ""


def is_restless(draws: Draws) -> bool:
    """Whether they could be chains, none of which ever stays where it is."""
    moved = (draws.x[:, 1:] != draws.x[:, :-1]).any(axis=2)
    return draws.log_weights is None and bool(moved.all())


def as_plain_weights(draws: Draws) -> Draws | None:
    """The draws, if their log weights could be weights and were meant so."""
    logs = draws.log_weights
    if logs is None or logs.min() < 0 or np.ptp(logs) == 0:
        return None
    with np.errstate(divide="ignore"):
        return replace(draws, log_weights=np.log(logs))


def judged(target: Target, found: Comparison, seen: Seen) -> Trial:
    probe, errors, sample = found.probe, _errors(found), np.vstack(seen.parts)
    lasting = [*seen.defects, *filter(None, [probe.unsound, probe.blind_spot])]
    doubts, needed = [*lasting, *seen.doubts], None
    cause = COPIED if COPIED in seen.defects else None
    if found.wrong.any():
        cause = _cause(target, found, seen, sample) or cause
        reasons = [f"likely cause: {cause}"] if cause else []
        reasons += [*_differences(found, errors), *(doubt for doubt in doubts if doubt != cause)]
    else:
        if not found.resolved and not lasting:
            needed, advice = _advice(found, seen.draws)
            doubts.append(advice)
        kinds = probe.column["kind"]
        worst = [errors[np.argmax(np.where(kinds == kind, found.gap, -1))] for kind in RESOLUTION]
        reasons = [*(doubts or [_success(found)]), *(f"at worst, {error}" for error in worst)]
    labels = [f"smallest fault of a {kind} that would have been shown" for kind in RESOLUTION]
    resolution = Values.inside("Resolution", labels, _reach(found), doubts=doubts)
    evidence: list[Evidence] = [*_tables(found), resolution, errors_figure(found)]
    distance = None
    if isinstance(probe, Moments):
        distance = sliced_wasserstein(probe.reference, seen.parts)
        title, labels = "Sliced Wasserstein distance, in deviations", ["distance", "noise floor"]
        evidence += draws_figures(found, probe, sample)
        evidence.append(Values.inside(title, labels, distance, role="context"))
        if found.wrong.any() or any(found.criteria.tolerance):
            reasons.append(str(distance))
    basis = f"{seen.effort}; against {probe.method}"
    remarks = [*([f"Likely cause: {cause}"] if cause else []), basis, *seen.notes]
    claim = claim_result(
        "posterior",
        target,
        target.name,
        evidence,
        statement="The draws follow the posterior.",
        tested=" ".join(f"{remark[0].upper()}{remark[1:]}." for remark in remarks),
    )
    reasons += [*(f"note: {note}" for note in seen.notes), f"({basis})"]
    return Trial(claim, errors, reasons, seen.solves, seen.draws, needed, cause, distance)


def _cause(target: Target, found: Comparison, seen: Seen, sample: Array) -> str | None:
    other = seen.reread
    if other is not None and not other.wrong.any():
        worst = np.argmax(found.excess)
        if other.gap[worst] + 2 * other.stderr[worst] < found.gap[worst]:
            return NOT_LOGARITHMS
    return likely_cause(target, found, sample, seen.restless)


def _differences(found: Comparison, errors: list[Error]) -> list[str]:
    order = np.argsort(-found.gap / found.probe.column["unit"] * found.wrong, kind="stable")
    wrong = [str(errors[i]) for i in order[: found.wrong.sum()]]
    more = [f"and {len(wrong) - SHOWN} more differences"] if len(wrong) > SHOWN else []
    return [*wrong[:SHOWN], *more]


def _reach(found: Comparison) -> list[float]:
    return [found.reach[found.probe.column["kind"] == kind].max() for kind in RESOLUTION]


def _shown(found: Comparison) -> str:
    mean, spread = _reach(found)
    return (
        f"a mean off by {mean:.2g} sd or a spread off by {100 * spread:.3g}% would have been shown"
    )


def _success(found: Comparison) -> str:
    mean, spread = found.criteria.tolerance
    if mean or spread:
        return f"shown to be within the tolerance of {mean:g} sd and {100 * spread:g}%"
    return f"no significant difference; {_shown(found)}"


def _advice(found: Comparison, draws: int) -> tuple[int | None, str]:
    """The draws that would settle the verdict, and the same in words."""
    column, unresolved = found.probe.column, found.unresolved
    if (tolerated := unresolved & (found.allowed > 0)).any():
        worst = np.flatnonzero(tolerated)[
            np.argmax(found.bound[tolerated] / found.allowed[tolerated])
        ]
        sizes = f"{found.bound[worst]:.2g}, and the tolerance allows {found.allowed[worst]:.2g}"
        rough = f"{column['label'][worst]} may be off by {sizes}"
    elif (column["kind"][unresolved] == "tail").all():
        rough = "the mass in the tails is not resolved"
    else:
        rough = f"only {_shown(found)}"
    factor = found.shortfall(max(LONG_RUN_FREEDOM, float(np.min(found.freedom))))
    if not factor < 1e12:
        cure = "the reference is too rough for any number of draws to settle it"
        return None, f"{rough}; {cure}: give a more accurate one, or a wider tolerance"
    needed = int(float(f"{draws * SAFETY * max(factor, 1):.2g}"))
    return needed, f"{rough}; about {needed:,} draws would settle it"


def _errors(found: Comparison) -> list[Error]:
    half = stdtrit(found.joint_freedom, 0.975) * found.stderr
    columns = (c.tolist() for c in (found.value, found.stderr, half, found.wrong))
    return [
        Error(s.kind, s.label, value, stderr, (value - h, value + h), s.truth, wrong)
        for s, value, stderr, h, wrong in zip(found.probe.statistics, *columns, strict=True)
    ]


def _tables(found: Comparison) -> list[Values]:
    rows: dict[str, list[Row]] = {}
    rooms = (found.allowed + found.threshold * found.stderr).tolist()
    columns = found.probe.statistics, found.value.tolist(), found.stderr.tolist(), rooms
    for s, value, stderr, room in zip(*columns, strict=True):
        ends = {"low": s.truth - room, "high": s.truth + room} if room < np.inf else {}
        row = Row(label=s.label, value=value, stderr=stderr, reference=s.truth, **ends)
        rows.setdefault(s.kind, []).append(row)
    doubts = [found.probe.unsound] if found.probe.unsound else []
    return [
        Values(
            title=TITLES[kind],
            rows=some,
            role="context" if some[0].low is None else "sharp",
            doubts=doubts,
        )
        for kind, some in rows.items()
    ]
