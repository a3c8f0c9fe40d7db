"""Means, spreads, correlations, shapes and the log likelihood, against a reference posterior."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from theory_checks.validation.verdicts.probe import Probe, Statistic, bounded
from theory_solvers.arrays import Array
from theory_solvers.posterior.draws import thinned
from theory_solvers.posterior.replicates import Average, Reference
from theory_solvers.target.target import Target

DIRECTIONS = 3
LEADING = 8  # the coordinates whose correlations and shapes are compared
LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])  # the first and the last are the tails
INFORMED = 0.8  # a direction counts as informed if it keeps less than this of its prior variance
# A variance that rests on rare excursions has no reliable error. So where the reference has this
# much mass beyond so many deviations, values are cut off, in it and in the draws alike.
HEAVY_MASS, HEAVY_FROM, CUT_AT = 1e-4, 5.0, 3.0
CHUNK = 2**20  # numbers


class Moments(Probe):
    """Beside the coordinates, it watches the directions that the data narrow most.

    A sampler can be wrong across a thin ridge while every coordinate looks right.
    """

    hints: tuple[Array, ...] = ()  # the points for which its reference was rebuilt, each time

    def __init__(self, target: Target, reference: Reference) -> None:
        self.reference, self.method = reference, reference.method
        self.coarseness, self.prior_variance = reference.coarseness, target.prior_std**2
        scale, dim = target.prior_std, target.dim
        variances, axes = np.linalg.eigh(reference.covariance / scale / scale[:, None])
        narrow = np.flatnonzero(variances < INFORMED)[: min(DIRECTIONS, dim - 1)]
        self.directions = axes[:, narrow] / scale[:, None] / np.sqrt(variances[narrow])
        self.width, leading = dim + len(narrow), min(dim, LEADING)
        self.pairs, self.shaped = np.triu_indices(leading, 1), np.r_[:leading, dim : self.width]
        self.names = [f"coordinate {i}" for i in range(dim)]
        self.names += [f"informed direction {i}" for i in range(len(narrow))]
        z = self.standardised(reference.draws)
        self.cuts = np.quantile(z[:, self.shaped], LEVELS, axis=0)
        self.ordered = np.sort(z[:, self.shaped], axis=0)
        heavy = (np.abs(z) > HEAVY_FROM).mean(axis=0) > HEAVY_MASS
        self.limit = np.where(heavy, CUT_AT, 1e50)
        self._describe(*self._truth())
        shared = reference.rounding * self.column["unit"] * (self.column["kind"] != "support")
        self.truth_error = np.hypot(self.truth_error, shared)

    def standardised(self, x: Array) -> Array:
        """The coordinates and the informed directions, in deviations from the mean."""
        centred = np.clip(x - self.reference.mean, -1e50, 1e50)
        return np.hstack([centred / self.reference.std, centred @ self.directions])

    def features(self, x: Array) -> Array:
        """For each draw, those that need no solve."""
        z, (i, j) = self.standardised(x), self.pairs
        # Rounded draws tie with a quantile, and half of those lay below it before rounding.
        beyond = np.heaviside(self.cuts - z[:, None, self.shaped], 0.5)
        beyond[:, -1] = 1 - beyond[:, -1]
        z = np.clip(z, -self.limit, self.limit)
        return np.hstack([z, z**2, z[:, i] * z[:, j], beyond.reshape(len(x), -1)])

    def average(
        self, target: Target, x: Array, weights: Array, solves: int, rng: Generator
    ) -> Array:
        few, shares = thinned(x, weights, solves, rng)
        log_likelihood = target.log_likelihood(few)
        outside = ~np.isfinite(log_likelihood)
        inside = np.where(outside, self.statistics[-2].truth, bounded(log_likelihood))
        return np.append(self._mean_features(x, weights), [shares @ inside, shares @ outside])

    def values(self, averages: Array) -> Array:
        n, (i, j) = self.width, self.pairs
        mean, rest = averages[..., :n], averages[..., 2 * n + len(i) :]
        spread = np.sqrt(np.maximum(averages[..., n : 2 * n] - mean**2, 1e-8))
        covariance = averages[..., 2 * n : 2 * n + len(i)] - mean[..., i] * mean[..., j]
        correlation = covariance / (spread[..., i] * spread[..., j])
        errors = (mean - self.true_mean) / self.true_spread, spread / self.true_spread
        return np.concatenate([*errors, correlation, rest], axis=-1)

    def allowed(self, mean: float, spread: float) -> Array:
        """Shapes may differ by as much as moving and stretching the posterior would change them."""
        allowed, kind = super().allowed(mean, spread), self.column["kind"]
        allowed[kind == "correlation"] = 2 * spread  # a covariance may err as much as a variance
        allowed[kind == "support"] = mean / np.sqrt(2 * np.pi)
        normal = ndtri(LEVELS)[:, None]
        # The larger of the changes for a normal law and for the reference's own.
        masses = np.exp(-(normal**2) / 2) / np.sqrt(2 * np.pi) * (mean + np.abs(normal) * spread)
        shift = mean + np.abs(self.cuts) * spread
        for moved in (self.cuts - shift, self.cuts + shift):
            ranks = [np.searchsorted(*pair) for pair in zip(self.ordered.T, moved.T, strict=True)]
            change = np.abs(np.transpose(ranks) / len(self.ordered) - LEVELS[:, None])
            masses = np.maximum(masses, change * (shift > 0))
        allowed[np.isin(kind, ["tail", "shape"])] = masses.ravel()
        return allowed

    def _mean_features(self, x: Array, weights: Array) -> Array:
        step = CHUNK // (2 * self.width + self.cuts.size + len(self.pairs[0]))
        starts = range(0, len(x), step)
        return np.sum([weights[i : i + step] @ self.features(x[i : i + step]) for i in starts], 0)

    def _truth(self) -> tuple[Array, float]:
        """The statistics under the reference, and the spread of its log likelihood."""
        rows, spreads, n = [], [], self.width
        for part in self.reference.replicates:
            assert part.log_likelihood is not None
            weights, values = part.weights, bounded(part.log_likelihood)
            rows.append(np.append(self._mean_features(part.flat, weights), [weights @ values, 0]))
            spreads.append(np.sqrt(weights @ (values - weights @ values) ** 2))
        centre = np.mean(rows, axis=0)
        if self.reference.exact:
            reference, (i, j) = self.reference, self.pairs
            correlations = reference.covariance[i, j] / (reference.std[i] * reference.std[j])
            known = np.concatenate([np.repeat([0.0, 1.0], n), correlations])
            centre[: len(known)] = known
        self.true_mean = centre[:n]
        self.true_spread = np.sqrt(centre[n : 2 * n] - centre[:n] ** 2)
        self.truth_error = Average.of(self.linearised(np.array(rows), centre)).error
        if self.reference.exact:
            self.truth_error[: len(known)] = 0
        return self.values(centre), max(float(np.mean(spreads)), 1e-9 * (1 + abs(centre[-2])))

    def _describe(self, truth: Array, likelihood_spread: float) -> None:
        true = iter(truth[2 * self.width :].tolist())
        cut = np.where(self.limit == CUT_AT, f" (cut off at {CUT_AT:g} sd)", "")
        names = [name + remark for name, remark in zip(self.names, cut.tolist(), strict=True)]
        found = [Statistic("mean", f"the mean of {name}", 0.0) for name in names]
        for i, name in enumerate(names):
            found.append(Statistic.of_spread(f"the spread of {name}", parent=i))
        for i, j in np.transpose(self.pairs).tolist():
            label, rho = f"the correlation of coordinates {i} and {j}", next(true)
            found.append(Statistic("correlation", label, rho, unit=1 - rho**2, parent=i, share=0.5))
        places = ["in the lower tail", *(f"below the {p:.0%} quantile" for p in LEVELS[1:-1])]
        for level, place in zip(LEVELS, [*places, "in the upper tail"], strict=True):
            kind, unit = "tail" if "tail" in place else "shape", (level * (1 - level)) ** 0.5
            for i in self.shaped.tolist():
                label = f"the mass {place} of {self.names[i]}"
                found.append(Statistic(kind, label, next(true), unit, parent=i, share=0.8))
        self.statistics = [
            *found,
            Statistic("likelihood", "the mean log likelihood", next(true), likelihood_spread),
            Statistic("support", "the share of draws at which the model breaks down", 0.0),
        ]
