"""The priors on a user's mesh, and those that are not Gaussian, have the stated laws."""

from collections.abc import Iterator

import numpy as np
from numpy.random import SeedSequence, default_rng
from scipy import stats
from scipy.optimize import brentq

from theory_checks.claims.kit import claim, identity
from theory_checks.evidence.results import Evidence
from theory_solvers.arrays import Array
from theory_solvers.priors.laplacian import torus_prior
from theory_solvers.priors.transforms import Hierarchical
from theory_solvers.target.fields import besov_prior, level_set_prior, uniform_prior

TERMS, LENGTH = 4, 2.0
COARSE, FINE = 200, 3000  # cells; those of the second are merged
PLANE_CELLS = 32, 64  # each is two triangles, and they are merged too
MERGED = 5e-3  # relative, in each variance; the midpoint rule errs by about 2e-3
EIGENFUNCTIONS = 1e-3  # relative; on 200 cells the midpoint rule errs by under 3e-4


@claim(
    "solver-mesh-priors",
    "Priors on a mesh have the covariances of their operators",
    source="solver",
    statement=r"On $(0, L)$, `laplacian_prior` has the functions $\cos(k\pi x/L)$ and deviations "
    r"$k^{-s}$. `kernel_prior` has the Karhunen-Loève expansion of its kernel.",
    tested=r"The covariance of four terms against closed forms; for the kernel $e^{-r}$, also on a "
    "mesh so fine that its cells are merged. The control has another smoothness.",
)
def mesh_priors(seed: SeedSequence) -> Iterator[Evidence]:
    from theory_solvers.fem.backend import fd
    from theory_solvers.fem.eigenfunctions import kernel_prior, laplacian_prior

    x, k = default_rng(seed).uniform(0, LENGTH, 12), np.arange(1, TERMS + 1)[:, None]

    def covariance(rows: Array) -> Array:
        return rows.T @ rows

    def drawn(prior: object) -> Array:
        return covariance(prior.at(x[:, None])(np.diag(prior.std)))  # type: ignore[attr-defined]

    found = drawn(laplacian_prior(fd.IntervalMesh(COARSE, LENGTH), 1.5, TERMS, deviation=0.7))
    cosines = 0.7 * np.sqrt(2 / LENGTH) * np.cos(k * np.pi * x / LENGTH)
    yield identity("The Laplacian's", found, covariance(k**-1.5 * cosines), EIGENFUNCTIONS)
    rougher = covariance(k**-1.0 * cosines)
    yield identity("The same, against s = 1", found, rougher, EIGENFUNCTIONS, role="control")
    exact = covariance(np.array([exponential_term(j, x) for j in range(TERMS)]))
    for cells in COARSE, FINE:
        prior = kernel_prior(fd.IntervalMesh(cells, LENGTH), lambda r: np.exp(-r), TERMS)
        yield identity(f"The kernel's, on {cells} cells", drawn(prior), exact, EIGENFUNCTIONS)
    plane = kernel_prior(fd.RectangleMesh(*PLANE_CELLS, 1, LENGTH), lambda r: np.exp(-(r**2)), 8)
    products = np.outer(gaussian_variances(1), gaussian_variances(LENGTH))
    ratios = plane.std**2 / np.sort(products.ravel())[::-1][:8]
    yield identity("A Gaussian kernel's variances in the plane", ratios, np.ones(8), MERGED)


def gaussian_variances(length: float) -> Array:
    """The eigenvalues of the kernel exp(−r²) on an interval, by Gauss-Legendre quadrature."""
    t, w = np.polynomial.legendre.leggauss(24)
    x, root = length * t / 2, np.sqrt(length * w / 2)
    return np.linalg.eigvalsh(np.outer(root, root) * np.exp(-((x - x[:, None]) ** 2)))


def exponential_term(j: int, x: Array) -> Array:
    """√λ_j·φ_j for the kernel e^−r on (0, L):  λ = 2/(1 + ω²) and φ ∝ cos(ωx − arccot ω), where
    ωL = jπ + 2 arccot ω."""
    omega = brentq(lambda w: w * LENGTH - j * np.pi - 2 * np.arctan2(1, w), 0, 100)
    variance = 2 / (1 + omega**2)
    return np.sqrt(2 * variance / (LENGTH + variance)) * np.cos(omega * x - np.arctan2(1, omega))


@claim(
    "solver-prior-transforms",
    "The priors that are not Gaussian have their stated laws",
    source="solver",
    statement="Uniform and Besov coefficients have those laws, and the variances of the Gaussian "
    "series. Hierarchical and level-set fields follow their formulas.",
    tested="Each coefficient is SciPy's quantile of its law, at the normal coordinate's "
    "probability. The control is the Gaussian series itself.",
    assembles=False,
)
def prior_transforms(seed: SeedSequence) -> Iterator[Evidence]:
    series, rng = torus_prior(1, 1.0, 2, 1.0), default_rng(seed)
    z, points = 1.5 * rng.standard_normal((8, series.dim)), rng.random((5, 1))
    gaussian = series.at(points)
    laws = {"Uniform": (uniform_prior(series), stats.uniform(-1, 2))}
    laws |= {f"Besov, q = {q}": (besov_prior(series, q), stats.gennorm(q)) for q in (1, 1.5)}
    for name, (prior, law) in laws.items():
        quantiles = np.sign(z) * law.isf(stats.norm.sf(np.abs(z))) / law.std()
        yield identity(name, prior.at(points).value(z), gaussian(series.std * quantiles))
        yield identity(f"{name}: its coordinates are standard", prior.coordinates.whitened(z), z)
    u, found = gaussian(series.std * z), besov_prior(series).at(points).value(z)
    yield identity("Besov, against the Gaussian series", found, u, role="control")
    with_amplitude = np.column_stack([z[:, ::-1][:, 0], z])
    exact = np.exp(0.5 * with_amplitude[:, :1]) * series.std * z
    yield identity("Hierarchical", Hierarchical(series.std, 0.5)(with_amplitude), exact)
    values, thresholds = np.array([-1, 0.5, 2.5]), np.array([-0.3, 0.4])
    sharp = values[np.searchsorted(thresholds, u)]
    smooth = values[0] + stats.logistic.cdf(u[..., None], thresholds, 0.7 / 2) @ np.diff(values)
    for width, exact in (0, sharp), (0.7, smooth):
        field = level_set_prior(series, values, width, thresholds).at(points)
        yield identity(f"Level sets of width {width}", field.value(series.std * z), exact)
