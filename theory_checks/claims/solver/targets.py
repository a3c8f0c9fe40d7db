"""The named problems mean what their documentation says: parameters, points, prior and noise."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import SeedSequence, default_rng
from scipy.stats import norm

from theory_checks.claims.kit import claim, identity, monte_carlo
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.problems import problem
from theory_solvers.problems.point_solvers import DIRECT
from theory_solvers.setups import STOKES, Darcy, Robin, formula
from theory_solvers.target.target import Target

SERIES = ("1", "cos(2*pi*x)", "sin(2*pi*x)", "cos(4*pi*x)", "sin(4*pi*x)")
SURFACE = np.array([0.07, 0.31, 0.64, 0.9])
SQUARE = np.array([[0.2, 0.7], [0.55, 0.15], [0.8, 0.6]])
# The eight eigenfunctions of level 1 on the torus, stretched to period 1, and their |k|².
ACROSS = tuple(term.replace("x", "y") for term in SERIES[:3])
PLANE = {
    **{f"{wave}*2**0.5/(2*pi)": 1 for wave in ACROSS[1:]},
    f"{SERIES[1]}*2**0.5/(2*pi)": 1,
    **{f"{SERIES[1]}*{wave}/pi": 2 for wave in ACROSS[1:]},
    f"{SERIES[2]}*2**0.5/(2*pi)": 1,
    **{f"{SERIES[2]}*{wave}/pi": 2 for wave in ACROSS[1:]},
}


def combination(terms: tuple[str, ...], x: Array) -> Callable[[Array], Array]:
    return lambda points: formula(terms)(points) @ x


def densities(name: str, target: Target, x: Array, std: Array, noise: Array) -> Values:
    """Between two points, since constants are left out."""
    likelihood = np.diff(norm.logpdf(target.data, target.forward(x), noise).sum(axis=1))[0]
    prior = np.diff(norm.logpdf(x, 0, std).sum(axis=1))[0]
    found = [
        np.diff(density(x))[0]
        for density in (target.log_likelihood, target.log_prior, target.log_density)
    ]
    room = 1e-8 * (1 + np.abs(target.log_likelihood(x)).max())
    return Values.close(
        f"{name}: against SciPy's normal law",
        ["log likelihood", "log prior", "log density"],
        found,
        [likelihood, prior, likelihood + prior],
        room,
    )


@claim(
    "solver-targets",
    "Each named problem is the documented posterior",
    source="solver",
    statement="A target's forward map is the direct solve for the documented series, at the given "
    "points; its prior and noise are the stated Gaussians.",
    tested="The series are written out afresh, the densities come from SciPy, and the synthetic "
    "noise and prior draws are checked against their law. The control swaps the axes of the "
    "points.",
)
def targets(seed: SeedSequence) -> Iterator[Evidence]:
    rng, noise, k = default_rng(seed), np.array([0.1, 0.2, 0.3, 0.4]), np.array([0, 1, 1, 2, 2])
    top = np.column_stack([SURFACE, np.full(4, Robin.height)])
    for name, setup, prior, variances in (
        ("robin-laplace", Robin(mesh=(100, 20)), "matern", (1 + k**2) ** -1.5),
        ("robin-stokes", STOKES.but(mesh=(40, 8)), "squared-exponential", np.exp(-1.5 * k**2)),
    ):
        options = {
            "mesh": setup.mesh,
            "prior": prior,
            "smoothness": 1.5,
            "floor": 0.3,
            "solver": "exact",
        }
        target = problem(
            name, points=SURFACE, noise=noise, data=np.ones(4 * setup.components), **options
        )
        x = target.sample_prior(2, rng)
        theta = combination(SERIES, x[0])
        direct = DIRECT(setup, lambda points, theta=theta: 0.3 + np.exp(theta(points)), top)  # type: ignore[misc]
        yield identity(f"{name}: the forward map", target.forward(x[0]), direct.ravel(), 1e-9)
        yield densities(name, target, x, variances**0.5, np.repeat(noise, setup.components))
    target = problem(
        "darcy-2d", mesh=32, modes=1, s=1.5, points=SQUARE, noise=0.02, data=np.full(3, 0.05)
    )
    x = target.sample_prior(2, rng)
    u = combination(tuple(PLANE), x[0])
    yield identity(
        "darcy-2d: the forward map", target.forward(x[0]), DIRECT(Darcy(), u, SQUARE), 1e-9
    )
    yield identity(
        "The same, with the axes swapped",
        target.forward(x[0]),
        DIRECT(Darcy(), u, SQUARE[:, ::-1]),
        1e-9,
        role="control",
    )
    yield densities("darcy-2d", target, x, np.array([*PLANE.values()]) ** -0.75, np.array(0.02))

    averaged = problem("darcy-1d", mesh=256, functionals=("1", "x"))
    flat = averaged.forward(np.zeros(averaged.dim))
    yield identity("darcy-1d: ∫p and ∫xp at u = 0", flat, np.array([1 / 12, 1 / 24]), 2 / 256**2)

    n, line = 4000, problem("linear-gaussian")
    many = problem(
        "darcy-1d", points=np.linspace(0.01, 0.99, n), noise=0.03, seed=int(rng.integers(2**31))
    )
    assert many.truth is not None
    standard = {
        "synthetic noise": (many.data - many.forward(many.truth)) / 0.03,
        "prior draws": ((line.sample_prior(n, rng) - line.prior_mean) / line.prior_std)[:, -1],
        "prior transform": (
            (line.prior_transform(rng.random((n, line.dim))) - line.prior_mean) / line.prior_std
        )[:, -1],
    }
    z, error = np.array([*standard.values()]), n**-0.5
    yield monte_carlo("Standardised draws have mean 0", list(standard), z.mean(axis=1), 0, error)
    yield monte_carlo("and deviation 1", list(standard), z.std(axis=1), 1, error / 2**0.5)
