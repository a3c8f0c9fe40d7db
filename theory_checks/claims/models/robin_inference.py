"""The inference of Theorem 3.1: the priors (7) to (9) on the torus of side 2π, restricted to the
bed (0, 1), and β = m + e^θ with m > 0."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator, SeedSequence

from theory_checks.claims.models.robin_priors import shrinkage
from theory_checks.claims.models.robin_sines import Sines, midpoints
from theory_checks.evidence.claim import Map
from theory_checks.evidence.rate import Rate
from theory_checks.studies.contraction import Experiment, contraction_study, one_observation
from theory_solvers.arrays import Array
from theory_solvers.posterior.laplace import laplace
from theory_solvers.priors.robin import Family, rescaling, robin_prior
from theory_solvers.priors.series import TrigonometricSeries
from theory_solvers.problems.slab import Slab
from theory_solvers.setups import Robin
from theory_solvers.target.likelihood import Likelihood
from theory_solvers.target.model import LinearModel
from theory_solvers.target.target import Target

NOISE = 0.1
SIZES = np.logspace(2, 12, 6)
INTERIOR = np.linspace(0.1, 0.9, 81)
KINK = 0.5  # where the truth is least smooth: the middle of the interior
AMPLITUDE = 2.0  # of the truth, which then stays between 0 and 2
SINES, QUADRATURE = 120, 2048  # of the reference Jacobian
NEGLIGIBLE = 80  # r·k² beyond which the squared exponential prior's deviation is below 1e-17


@dataclass(frozen=True)
class InferenceSetting:
    """One prior, and a truth that is barely as smooth as the theorem asks."""

    name: str
    family: Family
    smoothness: float
    modes: int
    setup: Robin
    floor: float

    @cached_property
    def prior(self) -> TrigonometricSeries:
        if self.family == "matern":
            return robin_prior(self.family, self.smoothness, self.modes)
        needed = math.ceil(math.sqrt(NEGLIGIBLE / self.smoothness))
        return robin_prior(self.family, self.smoothness, min(self.modes, needed))

    @cached_property
    def truth(self) -> Array:
        """Σ w_k·(1 + k²)^−0.275·cos k(x − ½), whose norm in H^α or 𝒜_r is only just finite. All its
        waves crest together, so under the Matérn prior it is like |x − ½|^(α − 0.45) there."""
        k, sine = self.prior.level, self.prior.index[:, 0] % 2 == 0
        phase = np.where(sine & (k > 0), np.sin(k * KINK), np.cos(k * KINK))
        return AMPLITUDE * self.prior.std * (1.0 + k**2) ** -0.275 * phase

    @cached_property
    def target(self) -> Target:
        """One observation in the white-noise limit."""
        slab = Slab(self.setup)
        in_l2 = np.linalg.qr(slab.l2 @ slab.condensed.basis, "r")
        model = slab.model(self.prior, self.floor)
        return one_observation(model, self.prior.std, NOISE, self.truth, in_l2)

    @cached_property
    def _on_interior(self) -> Array:
        return self.prior.at(INTERIOR)(np.eye(self.prior.dim))

    def norm(self, differences: Array) -> Array:
        """The theorem's, for this prior."""
        return self._size(differences @ self._on_interior)

    def norm_in_beta(self, differences: Array) -> Array:
        true = self.truth @ self._on_interior
        return self._size(np.exp(true) * np.expm1(differences @ self._on_interior))

    def _size(self, gap: Array) -> Array:
        if self.family == "matern":
            return np.abs(gap).max(axis=-1)
        return np.sqrt(np.trapezoid(gap**2, INTERIOR))

    def study(
        self,
        seed: SeedSequence,
        map: Map,
        samples: int,
        norm: Callable[[Array], Array] | None = None,
        sizes: Array = SIZES,
    ) -> list[Rate]:
        return contraction_study(
            self.target,
            seed,
            map,
            repeats=sizes.tolist(),
            replicates=samples,
            norm=norm or self.norm,
            rescale=partial(rescaling, self.family, self.smoothness),
        )

    def by_sines(self) -> Experiment:
        """The Laplace problem linearised at the truth, with neither our elements nor our κ_N."""
        sines = Sines(self.setup.height, SINES)
        terms = self.prior.at(midpoints(QUADRATURE))(np.eye(self.prior.dim))
        jacobian = sines.jacobian(self.setup.h, self.floor, self.truth @ terms, terms)
        target = one_observation(LinearModel(jacobian), self.prior.std, NOISE, self.truth)
        kappa = partial(shrinkage, self.family, self.smoothness)
        return Experiment(target, SIZES.tolist(), lambda n: float(kappa(np.array(n))))

    def error_at_random_points(self, n: int, rng: Generator) -> float:
        """The mode's error in the data space, from n observations at uniform points, as in (5)."""
        kappa = partial(rescaling, self.family, self.smoothness)
        slab, experiment = Slab(self.setup), Experiment(self.target, SIZES.tolist(), kappa)
        limit = experiment.posterior(n, None)
        seen = slab.at(rng.uniform(size=n)) @ slab.condensed.basis
        data = seen @ limit.model.value(self.truth[None])[0] + rng.normal(0, NOISE, n)
        peak = laplace(replace(limit, likelihood=Likelihood(data, NOISE, seen)), self.truth)
        return float(experiment.data_error(peak.mode))
