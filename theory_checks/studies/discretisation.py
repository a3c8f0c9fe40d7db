"""Weak and strong error over truncation × mesh, under the prior, with the same draws throughout.

For an output Q and the reference Q*, which has the finest mesh and every term,

    weak error = ‖E(Q − Q*)‖,        strong error = (E‖Q − Q*‖²)^½.

Orders come from differences between neighbouring levels, which no reference biases.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.random import Generator, default_rng
from scipy.linalg import hadamard

from solvers.arrays import Array, finite
from solvers.errors import InputError, checked, unknown
from solvers.posterior.target import Target
from theory_checks.evidence.claim import Map
from theory_checks.evidence.curves import Curve, Curves
from theory_checks.evidence.fitting import fit_jackknife, jackknife_error, root_mean_squares
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.arguments import Count, Seed, Terms
from theory_checks.studies.target_studies import dyadic_terms
from theory_checks.studies.truncation import debiased_norm

if TYPE_CHECKING:
    from solvers.fem.norms import SolutionNorm

Kind = Literal["weak", "strong"]
type Level = tuple[int, int]  # the mesh's place, and the number of terms

REPLICATES = 16
SOLVE_IN_TERMS = 500  # a solve costs about as much as evaluating this many terms on its mesh


@dataclass(frozen=True)
class Discretisation:
    h: Array
    terms: list[int]
    norm: str
    errors: dict[tuple[Kind, Level, Level], tuple[float, Array]]  # each with its jackknife values

    def mesh_rate(self, kind: Kind = "strong") -> Rate:
        """Against h, with every term kept: the slope is the observed order."""
        levels = [(mesh, self.terms[-1]) for mesh in range(len(self.h))]
        return self._rate(kind, levels, self.h[:-1], "mesh size $h$", "mesh")

    def truncation_rate(self, kind: Kind = "strong") -> Rate:
        levels = [(len(self.h) - 1, n) for n in self.terms]
        return self._rate(kind, levels, np.array(self.terms[:-1]), "terms", "truncation")

    def error(self, mesh: int, terms: int, kind: Kind = "strong") -> tuple[float, float]:
        """Against the reference, and its standard error."""
        value, left_out = self._lookup(kind, (mesh, terms), (len(self.h) - 1, self.terms[-1]))
        return value, float(jackknife_error(left_out))

    def reference_error(self, kind: Kind = "strong") -> float:
        """The reference's distance from the limit in h, if the observed order goes on."""
        rate = self.mesh_rate(kind)
        ratio = (self.h[-1] / self.h[-2]) ** rate.slope
        return float(rate.y[-1] * ratio / (1 - ratio)) if ratio < 1 else np.inf

    def cheapest(self, tolerance: float, kind: Kind = "strong", d: int = 2) -> Level | None:
        """The mesh's place and the terms, or None. The error, two standard errors and the
        reference's own error must together meet the tolerance; cost is (terms + 500)/h^d."""
        room = tolerance - self.reference_error(kind)
        levels = product(range(len(self.h)), self.terms)
        meeting = [level for level in levels if np.dot(self.error(*level, kind), [1, 2]) <= room]
        return min(
            meeting,
            key=lambda level: (level[1] + SOLVE_IN_TERMS) / self.h[level[0]] ** d,
            default=None,
        )

    def evidence(self, tolerance: float | None = None, d: int = 2) -> list[Evidence]:
        """All of it as context, for a report."""
        found: list[Evidence] = []
        kinds: tuple[Kind, ...] = "weak", "strong"
        for kind in kinds:
            grid = [
                [self.error(mesh, n, kind)[0] or np.nan for n in self.terms]
                for mesh in range(len(self.h))
            ]
            curves = [
                Curve(label=f"h = {h:.3g}", x=list(self.terms), y=y)
                for h, y in zip(self.h, grid, strict=True)
            ]
            axes = {
                "x_label": "terms",
                "y_label": f"{kind} error ({self.norm})",
                "log_x": True,
                "log_y": True,
            }
            found += [self.mesh_rate(kind), self.truncation_rate(kind)]
            found.append(Curves(title=f"The {kind} error of each pair", curves=curves, **axes))  # type: ignore[arg-type]
            if tolerance is not None:
                best = self.cheapest(tolerance, kind, d)
                rows = {"the reference's own error": self.reference_error(kind)}
                if best is not None:
                    rows |= {
                        "h": self.h[best[0]],
                        "terms": best[1],
                        "error": self.error(*best, kind)[0],
                    }
                title = (
                    f"{'The cheapest' if best else 'No'} pair with {kind} error under {tolerance:g}"
                )
                found.append(Values.inside(title, list(rows), list(rows.values()), role="context"))
        return found

    def _lookup(self, kind: Kind, level: Level, other: Level) -> tuple[float, Array]:
        if kind not in ("weak", "strong"):
            raise unknown("kind of error", kind, ("weak", "strong"))
        if (kind, level, other) not in self.errors:
            raise InputError(f"mesh {level[0]} with {level[1]} terms was not part of the study")
        return self.errors[kind, level, other]

    def _rate(self, kind: Kind, levels: list[Level], x: Array, x_label: str, what: str) -> Rate:
        values, left_out = zip(
            *(self._lookup(kind, *pair) for pair in pairwise(levels)), strict=True
        )
        fit = fit_jackknife(x, np.array(values), np.transpose(left_out))
        return Rate.of(
            fit, f"The {kind} {what} error ({self.norm})", x_label, "change to the next level"
        )


@checked
def discretisation_study(
    targets: Sequence[Target],
    norm: "SolutionNorm | None" = None,
    seed: Seed = 0,
    map: Map = map,
    *,
    terms: Terms = None,
    h: Sequence[float] | None = None,
    samples: Count = 64,
) -> Discretisation:
    """`targets` are one problem on three or more meshes, coarsest first, of sizes `h` (by default
    1, ½, ¼, …). The output is the solution in `norm`, or without one the observations."""
    if not all(isinstance(target, Target) for target in targets):
        raise InputError("targets must be a list of Targets, one for each mesh")
    if not (norm is None or hasattr(norm, "lifts")):
        raise InputError(f"norm must be solution_norm(equations, name), not {norm!r}")
    sizes = finite(0.5 ** np.arange(len(targets)) if h is None else h, "h")
    if len(targets) < 3 or sizes.shape != (len(targets),) or (np.diff([*sizes, 0]) >= 0).any():
        raise InputError("the study needs at least 3 targets, with one positive and falling h each")
    if len({target.dim for target in targets}) > 1 or (norm and len(norm.lifts) != len(targets)):
        raise InputError("the targets must share one prior, and the norm must be for their meshes")
    kept, finest = dyadic_terms(targets[0], terms), len(targets) - 1
    pairs = [(level, (finest, kept[-1])) for level in product(range(len(targets)), kept)]
    pairs += pairwise((mesh, kept[-1]) for mesh in range(len(targets)))
    pairs += pairwise((finest, n) for n in kept)
    operators = None if norm is None else (norm.lifts, norm.embed)
    replicate = partial(_replicate, targets, operators, pairs, kept, max(samples // REPLICATES, 1))
    means, squares = (
        np.array(own)
        for own in zip(*map(replicate, default_rng(seed).spawn(REPLICATES)), strict=True)
    )
    errors: dict[tuple[Kind, Level, Level], tuple[float, Array]] = {}
    for pair, mean, square in zip(pairs, means.swapaxes(0, 1), squares.T, strict=True):
        errors["weak", *pair] = debiased_norm(mean if norm is None else (norm.embed @ mean.T).T)
        strong = root_mean_squares(square)
        errors["strong", *pair] = float(strong[0]), strong[1:]
    return Discretisation(sizes, kept, "observations" if norm is None else norm.name, errors)


def _replicate(
    targets: Sequence[Target],
    operators: tuple[list[Array], Array] | None,
    pairs: list[tuple[Level, Level]],
    kept: list[int],
    n: int,
    rng: Generator,
) -> tuple[Array, Array]:
    """Each pair's mean difference and mean square, over n draws.

    Each draw is solved with its shells' signs set by every row of a Hadamard matrix, which cancels
    the terms that are linear in one shell or in two. They would drown the weak error.
    """
    prior, means, squares = targets[0], np.zeros(()), np.zeros(())
    shell = np.minimum(np.searchsorted(kept, np.arange(prior.dim), "right"), len(kept) - 1)
    signs = hadamard(1 << len(kept).bit_length())[:, 1 + shell]
    for _ in range(n):
        z = signs * (prior.sample_prior(1, rng) - prior.prior_mean)
        outputs = {}
        for mesh, terms in {level for pair in pairs for level in pair}:
            x = prior.prior_mean + z * (np.arange(prior.dim) < terms)
            outputs[mesh, terms] = (
                targets[mesh].forward(x).T
                if operators is None
                else operators[0][mesh] @ targets[mesh].solution(x).T
            )
        changes = [outputs[first] - outputs[second] for first, second in pairs]
        means = means + np.array([change.sum(axis=1) for change in changes])
        squares = squares + np.array(
            [
                np.sum((change if operators is None else operators[1] @ change) ** 2)
                for change in changes
            ]
        )
    return means / (len(signs) * n), squares / (len(signs) * n)
