"""Lemmas C.2 and C.3: entropy and small-ball exponents, both close to Σ (L + ln w_k)₊.

That sum tends to 2L²/r for w_k = e^(−r|k|/2), and to (4/3)√(2/r) L^(3/2) for w_k = e^(−rk²/2).
"""

from collections.abc import Callable, Iterator

from theory_checks.claims.kit import claim, formulas
from theory_checks.claims.kit.settings import Decay
from theory_checks.claims.models.robin_boxes import LEVELS, ROUGH_LEVELS, Weights, gaussian_law
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array

L = r"$L = \ln(1/\rho)$"

type Bounds = Callable[[Weights, Array], tuple[Array, Array]]


@claim(
    "rsgk-metric-entropy",
    "Bounded analytic functions have small metric entropy",
    source="RSGK Lemma C.2",
    statement=r"Bounded analytic functions of $m$ variables have $\ln N(\rho) \le C L^{1+m}$ in "
    r"the sup norm, where $L = \ln(1/\rho)$.",
    tested="Covers cannot be counted. In their place, for periodic functions and $m = 1$: a "
    "volume bound from below and a grid from above. For the axes $e^{-r|k|/2}$ both tend to "
    "$2L^2/r$, so the exponent is sharp. For the axes $e^{-rk^2/2}$ they tend to "
    r"$\frac43\sqrt{2/r}\,L^{3/2}$.",
    covers=["RSGK Lemma C.2"],
    assembles=False,
)
@formulas
def metric_entropy(*, r: Decay = 1.0) -> Iterator[Evidence]:
    upper = Weights.exponential(r).entropy(LEVELS)[1]
    rate = Rate.through(LEVELS, upper, "A cover of an analytic ball", L, r"upper bound on $\ln N$")
    yield rate.at_most(2)
    yield from _laws(Weights.entropy, r, r"lower bound on $\ln N$")


@claim(
    "rsgk-small-ball",
    "The squared exponential prior gives small balls enough mass",
    source="RSGK Lemma C.3",
    statement=r"$\phi = -\ln P(\sup|\theta| \le e^{-L}) \le C L^2$ under the squared exponential "
    "prior, and under the prior of Remark 2.",
    tested="On the torus the ball lies between two boxes, whose probabilities are exact. Both "
    r"give $\phi \sim \frac43\sqrt{2/r}\,L^{3/2}$, and $2L^2/r$ for the weights of Remark 2 with "
    "$m = 1$. Restriction to an interval only raises the probability.",
    covers=["RSGK Lemma C.3", "RSGK Remark 2"],
    assembles=False,
)
@formulas
def small_ball(*, r: Decay = 1.0) -> Iterator[Evidence]:
    upper = Weights.squared_exponential(r).small_ball(LEVELS)[1]
    rate = Rate.through(LEVELS, upper, "The small-ball exponent", L, r"upper bound on $\phi$")
    yield rate.at_most(2)
    yield rate.near(1.5)
    yield from _laws(Weights.small_ball, r, r"lower bound on $\phi$")


def _laws(bounds: Bounds, r: float, y_label: str) -> Iterator[Evidence]:
    """Both bounds against each law, then the Matérn weights as a control."""
    level, labels = LEVELS[-1], ["lower bound", "upper bound"]
    laws = {
        r"e^{-rk^2/2}": (Weights.squared_exponential(r), gaussian_law(r, level), 0.05),
        r"e^{-r|k|/2}": (Weights.exponential(r), 2 * level**2 / r, 0.15),
    }
    for name, (weights, law, room) in laws.items():
        ratios = [bound[-1] / law for bound in bounds(weights, LEVELS)]
        title = f"The bounds over the law, for the weights ${name}$ at $L = {level:g}$"
        note = "The upper bound exceeds the law by a term of relative order ln(L)/L."
        yield Values.close(title, labels, ratios, 1, room, note=note)
    lower = bounds(Weights.matern(), ROUGH_LEVELS)[0]
    rate = Rate.through(ROUGH_LEVELS, lower, "Matérn weights give exponential growth", L, y_label)
    yield rate.at_most(2, role="control")
