"""The inverse Robin problem as a Target for `stability_study`, and its modulus by sine series.

θ = θ₀ + Σ x_j φ_j, where φ_j are the orthonormal cosines on (0, 1). The data are the surface
values, in coordinates where the Euclidean norm is that of L². The prior's deviations give the ball.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import SeedSequence

from theory_checks.claims.models.robin_forward import Forward, Theta
from theory_checks.claims.models.robin_sines import Sines, midpoints
from theory_checks.evidence.results import Evidence
from theory_checks.studies.stability import FILL, Seminorm, stability_study
from theory_solvers.arrays import Array
from theory_solvers.priors.series import DenseBasis
from theory_solvers.target.likelihood import Likelihood
from theory_solvers.target.model import Linearisation, Model
from theory_solvers.target.pde import PDEModel
from theory_solvers.target.prior import Prior
from theory_solvers.target.target import Target

EDGE = 0.1  # the paper's ε
MODES = 64  # at the height 0.2, the data at t = 1e-11 see about 36
SINES = 160
INSIDE = EDGE + (1 - 2 * EDGE) * midpoints(320)
RADIUS = 1.0


def cosines(x: Array) -> Array:
    """(MODES, points)."""
    j = np.arange(MODES)[:, None]
    return np.where(j > 0, np.sqrt(2), 1) * np.cos(np.pi * j * x)


@dataclass(frozen=True)
class Smoothness:
    """A ball of differences θ − θ₀, and the norm in which Lemma 2.4 measures them."""

    deviations: Array
    norm: Seminorm

    @classmethod
    def sobolev(cls) -> Self:
        """The unit ball of H¹, and the sup norm away from the ends."""
        return cls(1 / np.hypot(1, np.pi * np.arange(MODES)), Seminorm(cosines(INSIDE).T, "sup"))

    @classmethod
    def analytic(cls, width: float) -> Self:
        """Functions that are square integrable on |Im z| = width, and L² away from the ends."""
        weight = np.sqrt((1 - 2 * EDGE) / len(INSIDE))
        rows = np.linalg.qr(weight * cosines(INSIDE).T, "r")
        return cls(np.exp(-np.pi * width * np.arange(MODES)), Seminorm(rows))


@dataclass(frozen=True)
class _About(Model):
    """A model whose last coordinate, the multiplier of θ₀, is held at 1."""

    model: PDEModel

    def linearise(self, x: Array) -> Linearisation:
        at = self.model.linearise(np.column_stack([x, np.ones(len(x))]))
        return Linearisation(
            at.value, lambda v: at.jvp(np.pad(v, [(0, 0), (0, 1)])), lambda w: at.vjp(w)[:, :-1]
        )


@dataclass(frozen=True)
class Inverse:
    forward: Forward
    ball: Smoothness
    base: Theta

    @cached_property
    def target(self) -> Target:
        slab, small = self.forward.slab, self.forward.slab.condensed
        in_l2 = np.linalg.qr(slab.l2 @ small.basis, "r")
        basis = DenseBasis(np.vstack([cosines(slab.bottom), self.base(slab.bottom)]))
        output, offset = in_l2 @ small.output, in_l2 @ small.offset
        model = PDEModel(small.operator, basis, output, offset, self.forward.floor)
        return Target(_About(model), Prior(0, self.ball.deviations), Likelihood(0 * offset, 1.0))

    def study(
        self, distances: Sequence[float], seed: SeedSequence | int = 0, samples: int = 0
    ) -> list[Evidence]:
        return stability_study(
            self.target,
            seed=seed,
            radius=RADIUS,
            norm=self.ball.norm,
            distances=distances,
            samples=samples,
        )

    def predicted(self, t: Sequence[float], thicker: float = 1.0) -> Array:
        """The Laplace problem's linearised modulus, with no finite elements and no search.

        By duality, the largest g·δ over |δ| ≤ size and |Jδ| ≤ t is the least, over λ, of
        ((size² + t²/λ²)·gᵀ(I + JᵀJ/λ²)⁻¹g)^½.
        """
        _, singular, right = np.linalg.svd(self._series_jacobian(thicker))
        rows, size = (self.ball.norm.rows * self.ball.deviations) @ right.T, 2 * FILL * RADIUS
        moduli = []
        for distance in t:
            multipliers = distance * np.geomspace(0.03, 30, 25)
            shrunk = 1 / (1 + (singular / multipliers[:, None]) ** 2)
            if self.ball.norm.kind == "sup":
                squares = shrunk @ (rows**2).T
            else:
                squares = np.linalg.eigvalsh((rows * shrunk[:, None]) @ rows.T)[:, -1:]
            bounds = squares * (size**2 + (distance / multipliers[:, None]) ** 2)
            moduli.append(np.sqrt(bounds.min(axis=0).max()))
        return np.array(moduli)

    def _series_jacobian(self, thicker: float) -> Array:
        """In prior deviations."""
        setup, x = self.forward.setup, midpoints(1024)
        sines = Sines(thicker * setup.height, SINES)
        jacobian = sines.jacobian(setup.h, self.forward.floor, self.base(x), cosines(x))
        return jacobian * self.ball.deviations
