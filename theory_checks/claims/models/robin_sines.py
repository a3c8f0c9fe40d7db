"""The Robin-Laplace problem by sine series, a reference that owes nothing to finite elements.

In the basis √2 sin(k_j x), k_j = jπ, with A = diag(k tanh kH) and S = diag(sech kH), the bottom
trace is (A + β)⁻¹Sh, and the top trace is diag(tanh(kH)/k)h + S(A + β)⁻¹Sh.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import dst

from theory_solvers.arrays import Array
from theory_solvers.setups import Formula, formula


def midpoints(cells: int) -> Array:
    return (np.arange(cells) + 0.5) / cells


@dataclass(frozen=True)
class Sines:
    height: float
    terms: int = 4096

    @cached_property
    def k(self) -> Array:
        return np.pi * np.arange(1, self.terms + 1)

    @cached_property
    def stiffness(self) -> Array:
        """The diagonal of A."""
        return self.k * np.tanh(self.k * self.height)

    @cached_property
    def log_damping(self) -> Array:
        """The logarithms of the diagonal of S."""
        return np.log(2) - np.logaddexp(self.k * self.height, -self.k * self.height)

    @cached_property
    def coupling(self) -> Array:
        """The diagonal of SA⁻¹S: c_j = 2/(k_j sinh 2k_jH)."""
        return np.exp(2 * self.log_damping) / self.stiffness

    def gain(self, b: float) -> Array:
        """n_j(b): top trace over flux, for the constant β = b."""
        return (self.k**2 + b * self.stiffness) / (self.k**2 * (self.stiffness + b))

    def coefficients(self, flux: Formula) -> Array:
        x = midpoints(16 * self.terms)
        return dst(formula(flux)(x[:, None]))[: self.terms] / (np.sqrt(2) * len(x))

    def at(self, x: Array) -> Array:
        """The basis at the points: (terms, points)."""
        return np.sqrt(2) * np.sin(np.outer(self.k, x))

    def top(self, beta: Callable[[Array], Array], h: Array) -> Array:
        """The coefficients of the top trace. β meets only the first 120 sines: S kills the rest."""
        low, x = Sines(self.height, min(self.terms, 120)), midpoints(2048)
        s, robin = np.exp(low.log_damping), low._robin(beta(x), low.at(x))
        trace = self.stiffness / self.k**2 * h
        trace[: low.terms] += s * np.linalg.solve(robin, s * h[: low.terms])
        return trace

    def jacobian(self, flux: Formula, floor: float, theta: Array, changes: Array) -> Array:
        """𝒢′(θ)δ = −S(A + β)⁻¹·e^θ·δ·u for β = floor + e^θ, where u = (A + β)⁻¹Sh is on the bed.

        θ, and each δ in the rows of `changes`, are given at `midpoints`.
        """
        basis, s, growth = self.at(midpoints(len(theta))), np.exp(self.log_damping), np.exp(theta)
        robin = self._robin(floor + growth, basis)
        u = np.linalg.solve(robin, s * self.coefficients(flux)) @ basis
        return -s[:, None] * np.linalg.solve(robin, basis * growth * u @ changes.T / len(theta))

    def _robin(self, beta: Array, basis: Array) -> Array:
        """A + β, by the midpoint rule."""
        return np.diag(self.stiffness) + basis * beta @ basis.T / len(beta)
