"""Equations (13) to (18), by Poisson summation:  (1/2π) Σ w_k² cos kz = Σ m(z + 2πn)."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import SeedSequence, default_rng
from scipy.special import gamma, kv

from theory_checks.claims.kit import claim, monte_carlo
from theory_checks.claims.kit.settings import Alpha, Decay, HeldSamples
from theory_checks.claims.models.robin_priors import MORE, SQUARED, variances
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.priors.robin import Family, robin_prior
from theory_solvers.priors.series import TrigonometricSeries

LAGS = np.array([0.1, 0.7, 1.5, 3.0])
LAG_LABELS = [f"lag {z:g}" for z in LAGS]


def matern_kernel(alpha: float, z: Array) -> Array:
    order = alpha - 0.5
    return (np.abs(z) / 2) ** order * kv(order, np.abs(z)) / (np.sqrt(np.pi) * gamma(alpha))


def gaussian_kernel(r: float, z: Array) -> Array:
    return np.exp(-(z**2) / (4 * r)) / np.sqrt(4 * np.pi * r)


def periodised(kernel: Callable[[Array], Array]) -> Array:
    return kernel(LAGS + 2 * np.pi * np.arange(-10, 11)[:, None]).sum(axis=0)


def covariance(prior: TrigonometricSeries, draws: Array | None = None) -> Array:
    """Between x = 0.3 and each lag from it: exact, or the mean over draws."""
    terms = prior.at(0.3 + np.r_[0, LAGS]).transpose(np.eye(len(LAGS) + 1)).T
    values = prior.std[:, None] * terms if draws is None else draws @ terms / np.sqrt(len(draws))
    return values[:, 0] @ values[:, 1:]


@claim(
    "rsgk-prior-covariance",
    "The priors' covariances are periodised Matérn and Gaussian kernels",
    source="RSGK equations (13) to (18)",
    statement=r"The covariance at the lag $z$ is $\sum_n m(z + 2\pi n)$, where $m$ is the Matérn "
    "or the Gaussian kernel.",
    tested=r"With their constants, $m_1 = (|z|/2)^{\alpha-1/2} "
    r"K_{\alpha-1/2}(|z|)/(\sqrt\pi\,\Gamma(\alpha))$ and $m_2 = e^{-z^2/(4r)}/\sqrt{4\pi r}$ "
    "(see rsgk-erratum-gaussian-kernel), for the series and for its draws. The basis of Section "
    "4 is checked too.",
    covers=["RSGK eqs. 13-18"],
    paper=MORE,
    assembles=False,
)
def prior_covariance(
    seed: SeedSequence, *, alpha: Alpha = 2.0, r: Decay = 0.3, samples: HeldSamples = 20_000
) -> Iterator[Evidence]:
    def lost(family: Family, modes: int) -> float:
        """A bound on the variance beyond this wavenumber."""
        if family == SQUARED:
            return 0.0  # it is below rounding
        return float(modes ** (1 - 2 * alpha) / (np.pi * (2 * alpha - 1)))

    rng = default_rng(seed)
    cases: list[tuple[Family, float, Callable[[Array], Array]]] = [
        ("matern", alpha, partial(matern_kernel, alpha)),
        (SQUARED, r, partial(gaussian_kernel, r)),
    ]
    for family, smoothness, kernel in cases:
        exact = periodised(kernel)
        found, room = covariance(robin_prior(family, smoothness, 4000)), 1e-12 + lost(family, 4000)
        yield Values.close(f"The {family} series", LAG_LABELS, found, exact, room, role="paper")
        prior, k = robin_prior(family, smoothness, 32), np.arange(-32, 33)
        variance = variances(family, smoothness, k).sum() / (2 * np.pi)
        error = np.sqrt((variance**2 + exact**2) / samples)
        found, room = covariance(prior, prior.sample(samples, rng)), lost(family, 32)
        title = f"Draws of the {family} prior"
        yield monte_carlo(title, LAG_LABELS, found, exact, error, bias=room)
        k = np.arange(3)
        exact = variances(family, smoothness, k) @ np.cos(2 * np.pi * np.outer(k, LAGS))
        found = covariance(robin_prior(family, smoothness, 2, period=1.0))
        yield Values.close(f"The {family} prior of Section 4", LAG_LABELS, found, exact, 1e-12)
    found = covariance(robin_prior(SQUARED, r, 4000))
    wide = periodised(partial(gaussian_kernel, 2 * r))
    title = "The kernel of a series with variances for deviations"
    yield Values.close(title, LAG_LABELS, found, wide, 1e-12, role="control")
