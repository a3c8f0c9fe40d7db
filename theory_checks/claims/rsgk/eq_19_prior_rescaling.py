"""Equations (19) to (21): the prior for N observations is the law of κ_N θ, with κ_N √N δ_N = 1."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence, default_rng

from theory_checks.claims.kit import claim, monte_carlo
from theory_checks.claims.kit.settings import Alpha, Decay, HeldSamples
from theory_checks.claims.models.robin_priors import IN_H1, MORE, SQUARED, shrinkage, variances
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.priors.robin import Family, contraction_rate, rescaling, robin_prior
from theory_solvers.problems import problem


@claim(
    "rsgk-prior-rescaling",
    "The priors shrink with the number of observations",
    source="RSGK equations (19) to (21)",
    statement=r"Draws are multiplied by $\kappa_N = N^{-1/(4\alpha+2)}$ (Matérn) or $1/\ln N$ "
    r"(squared exponential), so that $\kappa_N \sqrt N \delta_N = 1$.",
    tested=r"The rescaled problem's log prior is $-\|\theta\|_{\mathcal H}^2/(2\kappa_N^2)$, its "
    r"draws have $\kappa_N^2$ times the variance, and the identity holds. The effect on the error "
    "shows in the worst bias of rsgk-posterior-mean-rate. Section 3.1.3 takes "
    r"“$\alpha > 1$ and $r > 0$ such that” the priors give $H^1$ full mass. That condition means "
    r"$\alpha > 3/2$, as Section 3.1.1 says.",
    covers=["RSGK eqs. 19-21"],
    paper=MORE,
    hypotheses=IN_H1,
)
def prior_rescaling(
    seed: SeedSequence, *, alpha: Alpha = 2.0, r: Decay = 1.0, samples: HeldSamples = 20_000
) -> Iterator[Evidence]:
    rng, sizes, k = default_rng(seed), np.array([10, 100, 1000]), np.array([0, 1, 1, 2, 2])
    labels, error = [f"N = {n}" for n in sizes], np.sqrt(2 / (samples * len(k)))

    def spread(title: str, draws: list[Array], expected: Array) -> Values:
        ratio = np.mean(np.square(draws) / expected[:, None], axis=(1, 2))
        return monte_carlo(title, labels, ratio, 1, error)

    priors: dict[Family, float] = {"matern": alpha, SQUARED: r}
    for family, smoothness in priors.items():
        kappa, w2 = shrinkage(family, smoothness, sizes), variances(family, smoothness, k)
        options = {"prior": family, "smoothness": smoothness, "mesh": (50, 10), "solver": "exact"}
        build = partial(problem, "robin-laplace", rescale=True, **options)
        targets = [build(n_obs=n, data=np.zeros(n)) for n in sizes.tolist()]
        weight = [-2 * target.log_prior(np.sqrt(w2 / len(k))) for target in targets] * kappa**2
        title = rf"The {family} prior's weight, times $\kappa_N^2$"
        yield Values.close(title, labels, weight, 1, 1e-12, role="paper")
        product = [
            rescaling(family, smoothness, n) * contraction_rate(family, smoothness, n)
            for n in sizes
        ]
        title = rf"$\kappa_N \sqrt N \delta_N$ for the {family} prior"
        yield Values.close(
            title, labels, product * np.sqrt(sizes), 1, 1e-12, role="paper", formula=True
        )

        expected = np.outer(kappa**2, w2)
        title = rf"The variance of {family} draws, over $\kappa_N^2 w_k^2$"
        yield spread(title, [target.sample_prior(samples, rng) for target in targets], expected)
        plain = robin_prior(family, smoothness, 2, period=1.0)
        wrong = [plain.scaled(np.sqrt(factor)).sample(samples, rng) for factor in kappa]
        title = rf"With $\kappa_N$ applied to the {family} variance"
        yield spread(title, wrong, expected).but(role="control")
