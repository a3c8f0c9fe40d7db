"""The reduced basis's certificate:  error ≤ ‖output·A₁^−½‖·‖A₁^−½‖·|r|/α,  relative to the surface.

On ordinary draws the basis is so good that a wrong certificate would change no answer.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng
from scipy import linalg

from theory_checks.claims.kit import claim
from theory_checks.evidence.bound import Bound
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.operators.condensed import Condensed
from theory_solvers.operators.reduced import ReducedOperator
from theory_solvers.priors.bed import BedPrior
from theory_solvers.problems.slab import Slab, reduced
from theory_solvers.setups import Robin

SETUP = Robin(mesh=(100, 20))  # Stokes flow gets a basis only on meshes too fine for dense checks
PRIORS = {
    "Matérn, with a floor": BedPrior("matern", 1.0, 2, floor=0.05),
    "Squared exponential, with a mean": BedPrior("squared-exponential", 1.0, 2, level=1.0),
}
PROMISED = 3e-9
DRAWS, ROUGH_DRAWS = 200, 12
AGREEMENT = 1e-6


def certificate(small: Condensed, c: Array, u: Array) -> tuple[float, float]:
    """The bound without its factor 1/α, and α; from dense matrices."""
    system = small.operator.system
    a0, g = system.fixed, system.operand.toarray()
    a1, a = (a0 + (g.T * system.weights * k) @ g for k in (1, c))
    values, axes = linalg.eigh(a1)
    root = axes / np.sqrt(values)
    mu = linalg.eigvalsh(a0, a1)[0]
    gain = linalg.norm(small.output @ root, 2) * linalg.norm(root, 2)
    relative = linalg.norm(a @ u - system.load) / linalg.norm(small.surface(u))
    return gain * relative, min(1, mu + (1 - mu) * c.min())


@claim(
    "solver-reduced-basis",
    "The reduced basis certifies its own error",
    source="solver",
    statement="The residual bounds the relative error of the surface values. A sample whose bound "
    "exceeds 3e-9 is solved exactly, and nine prior draws in ten are not.",
    tested="On coefficients far rougher than the basis has seen, the bound against its formula "
    "in dense matrices, and against the true error. The control leaves out the coercivity.",
)
def reduced_basis(seed: SeedSequence) -> Iterator[Evidence]:
    rng = default_rng(seed)
    for name, prior in PRIORS.items():
        slab, series, operator = Slab(SETUP), prior.series(SETUP.length), reduced(SETUP, prior)
        is_reduced = isinstance(operator, ReducedOperator)
        yield Values.inside(f"{name}: a basis is found", "bases", float(is_reduced), 1, 1)
        if not isinstance(operator, ReducedOperator):
            continue
        c = prior.floor + np.exp(prior.level + series.at(slab.bottom)(series.sample(DRAWS, rng)))
        usual = np.quantile(operator.attempt(c)[2], 0.9)
        yield Values.inside(f"{name}: prior draws", "90% quantile of the bound", usual, 0, PROMISED)

        yield from _when_rough(name, slab, operator, c[:ROUGH_DRAWS], rng)


def _when_rough(
    name: str, slab: Slab, operator: ReducedOperator, c: Array, rng: Generator
) -> Iterator[Evidence]:
    def roughened(least: float, most: float) -> Array:
        return c * np.exp(np.geomspace(least, most, len(c))[:, None] * rng.standard_normal(c.shape))

    def errors(c: Array, u: Array) -> Array:
        exact = slab.surface(c)
        return linalg.norm(slab.condensed.surface(u) - exact, axis=1) / linalg.norm(exact, axis=1)

    rough = roughened(1e-3, 1)
    rough[0] /= 2 * rough[0].min()  # so that α < 1 on every seed
    rough[1] *= 2 / rough[1].min()  # and α = 1
    u, _, bounds = operator.attempt(rough)
    plain, alpha = np.transpose(list(map(partial(certificate, slab.condensed), rough, u)))
    for title, formula, role in (
        ("the bound is its formula", plain / alpha, "sharp"),
        ("the same, without α", plain, "control"),
    ):
        gap = np.abs(bounds / formula - 1).max()
        yield Values.inside(f"{name}: {title}", "worst difference", gap, 0, AGREEMENT, role=role)
    ratios = errors(rough, u) / bounds
    yield Bound(title=f"{name}: the error over its bound", ratios=ratios.tolist(), role="sharp")
    marginal = roughened(1e-10, 1e-4)  # some are certified, and some are not
    returned = errors(marginal, operator.solve(marginal)).max()
    yield Values.inside(f"{name}: what is returned", "worst error", returned, 0, PROMISED)
