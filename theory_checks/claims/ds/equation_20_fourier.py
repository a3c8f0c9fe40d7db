"""Fourier truncation, from the proof of Theorem 14. With D_N the Dirichlet kernel (equation 20)
and L_N = ‖D_N‖₁/π, Lebesgue's lemma and Korneichuk's bound give

sup|u − P^N u| ≤ ½(1 + L_N)(1 + L_N + … + L_N^(d−1))·[u]_t·(π/(N + 1))^t.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Annotated

import numpy as np
from numpy.random import SeedSequence, default_rng
from pydantic import Field as Limits
from scipy import fft

from theory_checks.claims.kit import Hunt, claim, monte_carlo
from theory_checks.claims.kit.settings import Dimensions, Examples, Smoothness
from theory_checks.claims.models.darcy_truncated import shell_sums
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_checks.studies.strategies import Field, holder
from theory_solvers.arrays import Array
from theory_solvers.priors.laplacian import torus_prior

LEVEL = {1: 32, 2: 8, 3: 2}
LEVELS = 2 ** np.arange(3, 9)
OCTAVES = 14


@cache
def kernel_integrals(n: int) -> tuple[float, float]:
    """∫D_N and L_N, by Gauss quadrature between the kernel's zeros."""
    t, w = np.polynomial.legendre.leggauss(20)
    edges = np.pi * np.minimum(np.arange(n + 2) / (n + 0.5), 1)
    x = edges[:-1, None] + np.diff(edges)[:, None] * (t + 1) / 2
    pieces = np.diff(edges) * (np.sin((n + 0.5) * x) / (2 * np.sin(x / 2)) @ w)
    return pieces.sum(), np.abs(pieces).sum() / np.pi


def watson_expansion(n: Array) -> Array:
    """L_N = (4/π²)·ln(2N + 1) + 0.98943…, with a remainder under 0.02/N²."""
    return 4 / np.pi**2 * np.log(2 * n + 1) + 0.98943


def lacunary_error(n: Array, t: float) -> Array:
    """For Σ 2^(−tj) cos 2^j x and N a power of 2: the geometric tail, attained at x = 0."""
    return (2.0 * n) ** -t / (1 - 2**-t)


def projection_error(even: Array, n: int) -> float:
    """sup|u − P^N u| for an even function, given on a grid over [0, π]^d."""
    coefficients = fft.dctn(even, 1)
    coefficients[(slice(n + 1),) * even.ndim] = 0
    return float(np.abs(fft.idctn(coefficients, 1)).max())


def ratio(d: int, t: float, field: Field) -> float:
    """u(x) = field(|x|/π) is periodic, with seminorm at most π^−t. 16 points span a wavelength."""
    n, lebesgue = LEVEL[d], kernel_integrals(LEVEL[d])[1]
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 8 * n + 1)] * d, indexing="ij"), axis=-1)
    left = projection_error(field(grid.reshape(-1, d)).reshape(grid.shape[:-1]), n)
    return left / ((1 + lebesgue) / 2 * sum(lebesgue**j for j in range(d)) * (n + 1) ** -t)


def tail_energy(d: int, s: float, seed: SeedSequence) -> tuple[float, float, float]:
    """E‖u − P²u‖² for the prior truncated at 4: sampled, its error, and the lattice sum."""
    prior, axis = torus_prior(d, s, 4), 2 * np.pi * np.arange(9) / 9
    grid = np.stack(np.meshgrid(*[axis] * d), axis=-1).reshape(-1, d)
    tails = prior.at(grid)(prior.sample(2000, default_rng(seed)) * (prior.level > 2))
    energy = (2 * np.pi) ** d * (tails**2).mean(axis=1)
    exact = (2 * np.pi) ** d * shell_sums(d, (2, 4), 2 * s)[0]
    return energy.mean(), energy.std(ddof=1) / len(energy) ** 0.5, exact


@claim(
    "ds-fourier-projection",
    "Fourier partial sums of a Hölder function converge uniformly",
    source="DS eq. 20, proof of Theorem 14",
    statement=r"For $u \in C^t$, $\|u - P^Nu\|_\infty \le CN^{-t}(\ln N)^d$.",
    tested=r"The kernel's integral and Lebesgue constants; the bound with an explicit constant, "
    r"which is not tight; the rate $t$, which a lacunary series attains exactly; and the energy of "
    r"the prior's dropped modes.",
    covers=["DS eq. 20", "DS Assumption 5"],
    paper={"examples": 1000},
    assembles=False,
)
def fourier_projection(
    seed: SeedSequence,
    *,
    d: Dimensions = (1, 2, 3),
    t: Annotated[float, Limits(ge=0.2, lt=1, description="the Hölder exponent")] = 0.5,
    s: Smoothness = 2.0,
    examples: Examples = 100,
) -> Iterator[Evidence]:
    orders = np.array([4, 16, 64])
    masses, lebesgue = np.transpose([kernel_integrals(n) for n in orders])
    labels = [f"N = {n}" for n in orders]
    yield Values.close("The kernel integrates to π", labels, masses, np.pi, 1e-10, role="paper")
    remainder = 1e-5 + 0.02 / orders**2  # the constant's last digit, and the next term
    yield Values.close(
        "Its Lebesgue constant", labels, lebesgue, watson_expansion(orders), remainder
    )
    hunt = Hunt(seed, examples)
    for dimension in d:
        title = f"The explicit bound, d = {dimension}"
        yield hunt(title, holder(1, t), partial(ratio, dimension, t), d=dimension, role="paper")
    x = np.linspace(0, np.pi, 2**OCTAVES + 1)
    weights = 2 ** (-t * np.arange(OCTAVES + 1))
    weights[-1] /= 1 - 2**-t  # on this grid the last octave stands for all the higher ones
    lacunary = weights @ np.cos(np.outer(2 ** np.arange(OCTAVES + 1), x))

    def convergence(title: str, u: Array) -> Rate:
        return Rate.through(
            LEVELS,
            [projection_error(u, n) for n in LEVELS.tolist()],
            title,
            "$N$",
            r"$\|u - P^N u\|_\infty$",
        )

    rate = convergence("A lacunary series", lacunary)
    yield rate.near(-t, 1e-6)
    yield Values.close(
        "Its error", [f"N = {n}" for n in LEVELS], rate.y, lacunary_error(LEVELS, t), 1e-9
    )
    yield convergence("A step function", np.sign(x - 1)).near(-t, 0.1, role="control")
    energies = [tail_energy(dimension, s, seed.spawn(1)[0]) for dimension in d]
    (mean, error, exact), labels = np.transpose(energies), [f"d = {dimension}" for dimension in d]
    yield monte_carlo("The energy of the prior's modes from 3 to 4", labels, mean, exact, error)
