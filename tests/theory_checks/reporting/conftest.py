import numpy as np
import pytest

from theory_checks.evidence.bound import Bound, Picture
from theory_checks.evidence.curves import Curve, Curves
from theory_checks.evidence.fitting import fit_rate
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import ClaimResult, Results
from theory_checks.evidence.values import Values
from theory_checks.reporting.report import write_report

AWKWARD = r"=50% <img src=/leak> & $5_a^b \input{/leak} #{"


@pytest.fixture(scope="session")
def awkward():
    """A user's text, with markup for HTML, LaTeX and spreadsheets."""
    return AWKWARD


@pytest.fixture(scope="session")
def rate():
    x = 2.0 ** np.arange(2, 8)
    samples = x**-2 * np.random.default_rng(0).normal(1, 0.2, (16, 6))
    return Rate.of(
        fit_rate(x, samples=samples), "weak error", r"modes $N + \tfrac12$", "‖θ − θ₀‖ in L²"
    )


@pytest.fixture(scope="session")
def report(tmp_path_factory, rate):
    """A folder with every kind of evidence, a crash, and drift."""
    s = np.linspace(0, 1, 5)
    worst = [Picture(label=AWKWARD, x=s, y=s, values=np.arange(25))]
    curves = [Curve(label=AWKWARD, x=s, y=s, low=s - 1, high=s + 1, panel=p) for p in "ab"]
    claim = ClaimResult(
        id="demo",
        title=AWKWARD,
        statement=r"So $\frac{a}{b} \le \text{<img src=/leak>}$. <script>document.title=1</script>",
        replay="theory-checks run demo --seed 0",
        evidence=[
            rate.near(-2),
            rate.at_most(-0.5),
            Values.close(
                AWKWARD,
                [AWKWARD, r"β ≤ 10⁻³, $\|θ\| \le 1$, $\input{/leak}$"],
                [1e-9, np.nan],
                0,
                1,
            ),
            Bound(title="bound", ratios=s, worst=worst, example=AWKWARD),
            Curves(title="curves", x_label=AWKWARD, y_label="y", curves=curves),
        ],
    )
    crashed = ClaimResult(id="crashed", error=AWKWARD)
    reference = Results(claims=[crashed.model_copy(update={"error": None})])
    out = tmp_path_factory.mktemp("report")
    write_report(Results(claims=[claim, crashed]), out, reference=reference)
    return out
