"""Equation (41):  ‖e^θ₁ − e^θ₂‖ ≤ e^(max sup θᵢ) (1 + c·max‖θᵢ′‖) ‖δ‖  in H¹(0, 1).

Apply the product rule to e^θδ along the segment. Here c = √coth 1 is the sharp constant in
sup|v| ≤ c‖v‖. With differences and the trapezoidal rule, each step holds exactly on a grid.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.kit import Hunt, claim
from theory_checks.claims.kit.settings import Examples, Radius
from theory_checks.claims.models.robin_forward import EMBEDDING, GRID, h1_norm, h1_seminorm
from theory_checks.evidence.bound import Bound
from theory_checks.evidence.results import Evidence
from theory_checks.studies.search import quotient
from theory_checks.studies.strategies import Field, Pair, close_constants, pairs, sobolev
from theory_solvers.arrays import Array


@claim(
    "rsgk-exp-lipschitz",
    "The exponential is locally Lipschitz in H¹",
    source="RSGK equation (41)",
    statement=r"On the ball of radius $M$ in $H^1(0,1)$, $\|e^{\theta_1} - e^{\theta_2}\|_{H^1} "
    r"\le C(M) \|\theta_1 - \theta_2\|_{H^1}$.",
    tested=r"$C = e^{cM}(1 + cM)$ with $c = \sqrt{\coth 1}$. More sharply, $C = e^{\max\theta_i} "
    r"(1 + c \max\|\theta_i'\|)$, which close constants attain.",
    covers=["RSGK eq. 41"],
    paper={"examples": 3000},
    assembles=False,
)
def exp_lipschitz(
    seed: SeedSequence, *, radius: Radius = 3.0, examples: Examples = 200
) -> Iterator[Evidence]:
    hunt = Hunt(seed, examples, paired=True)

    def trial(title: str, constant: Callable[[Array], float], **fields: Any) -> Bound:
        def ratio(pair: Pair) -> float | None:
            first, second = thetas = pair(GRID)
            change = h1_norm(np.exp(second) * np.expm1(first - second))
            return quotient(
                change, constant(thetas) * h1_norm(first - second), np.exp(thetas.max())
            )

        return hunt(title, pairs(sobolev(radius)), ratio, **fields)

    def local(thetas: Array) -> float:
        return float(np.exp(thetas.max()) * (1 + EMBEDDING * h1_seminorm(thetas).max()))

    reach = EMBEDDING * radius
    yield trial("One constant for the ball", lambda _: np.exp(reach) * (1 + reach), role="paper")
    yield trial("The constant of each pair", local, witness=close_constants(0.5, 1e-3))
    title = "Without the factor for the derivative"
    ripples = Pair(Field("ripple", (0, 0.9, 1), radius), Field("ripple", (0.001, 0.9, 1), radius))
    yield trial(title, lambda thetas: np.exp(thetas.max()), witness=ripples, role="control")
