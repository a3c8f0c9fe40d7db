"""What truncating a prior at N does to means, covariances and the posterior as a whole.

Each error compares a level with the next, and is fitted against N + ½.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence
from scipy.sparse.linalg import LinearOperator, eigsh

from solvers.arrays import Array
from theory_checks.evidence.claim import Map
from theory_checks.evidence.fitting import Fit, fit_jackknife, fit_rate
from theory_checks.evidence.rate import Rate
from theory_checks.studies.shells import Shells, Truncated, sample_shells

LEAST_ESS = 200


def abscissae(levels: Sequence[int]) -> Array:
    return np.array(levels[:-1]) + 0.5


def truncation_rate(fit: Fit, title: str, y_label: str, ess: float = np.inf, **fields: Any) -> Rate:
    doubts = [f"the effective sample size is only {ess:.0f}"] * (not ess >= LEAST_ESS)
    return Rate.of(fit, title, r"$N + \frac{1}{2}$", y_label, doubts=doubts, **fields)


def debiased_norm(replicates: Array) -> tuple[float, Array]:
    """‖E m‖ from independent estimates m (replicates, k), and the same with each one left out.

    Only products of different replicates enter, so noise does not bias the square upward.
    """
    n, gram = len(replicates), replicates @ replicates.T
    np.fill_diagonal(gram, 0)
    left_out = (gram.sum() - 2 * gram.sum(axis=1)) / ((n - 1) * (n - 2))
    return float(np.sqrt(max(gram.sum() / (n * (n - 1)), 0))), np.sqrt(np.maximum(left_out, 0))


def weak_error(shells: Shells) -> Fit:
    """The norm of the change in the mean output."""
    found = []
    for shell in range(len(shells.levels) - 1):
        weight, output = shells.weight[:, shell], shells.output[:, shell]
        after = _linearised(output[:, 1:].sum(axis=1), weight[:, 1:].sum(axis=1))
        change = after - _linearised(output[:, 0], weight[:, 0])
        found.append(debiased_norm(shells.model.embedded(change)))
    errors, left_out = zip(*found, strict=True)
    return fit_jackknife(abscissae(shells.levels), np.array(errors), np.transpose(left_out))


def undebiased_error(shells: Shells, antithetic: bool) -> Fit:
    """The mean norm of single replicates' estimates: an upper bound on the weak error, which
    with few draws is all noise."""
    means = shells.output / shells.weight[..., None]
    change = means[:, :, 1 : 2 + antithetic].mean(axis=2) - means[:, :, 0]
    norms = np.linalg.norm(shells.model.embedded(change.reshape(-1, change.shape[-1])), axis=1)
    return fit_rate(abscissae(shells.levels), samples=norms.reshape(change.shape[:2]))


def hellinger_error(shells: Shells) -> Fit:
    """The Hellinger distance between the two posteriors, each with the prior in its tail."""

    def distance(weight: Array, gap: Array) -> Array:
        before, after = np.sqrt(weight[..., :1]), np.sqrt(weight[..., 1:])
        squared = (gap[..., 1:] - (before - after) ** 2) / (2 * before * after)
        return np.sqrt(squared.mean(axis=-1))

    return _jackknifed(shells.levels, distance, shells.weight, shells.gap)


def covariance_error(
    model: Truncated,
    levels: Sequence[int],
    samples: int,
    seeds: Sequence[SeedSequence],
    map: Map = map,
) -> tuple[Fit, float]:
    """The operator norm of the change in the outputs' covariance, and the effective sample size.

    Draws from the first seed choose each shell's leading direction, and the others measure the
    change along it. Unlike a sample eigenvalue, this has no upward bias; it is a lower bound.
    """
    (directions,) = map(partial(_directions, model, levels, 6 * samples), seeds[:1])

    def moments(x: Array) -> Array:
        outputs = model.solve(x)
        along = outputs @ directions.T
        return np.column_stack([along, along**2, *model.log_weights(outputs)])

    columns = (lambda m: m[:, -1]), (lambda m: m[:, -2])
    projected = Truncated(moments, model.std, model.level, None, *columns, mean=model.mean)
    shells, count = sample_shells(projected, levels, samples, seeds[1:], map), len(levels) - 1
    own = np.arange(count)
    first, second = (
        np.stack([shells.output[:, i, :, i + shift] for i in own], 1) for shift in (0, count)
    )

    def change(*sums: Array) -> Array:
        before = [total[..., 0] for total in sums]
        after = [total[..., 1:].sum(axis=-1) for total in sums]
        variances = [squares / w - (values / w) ** 2 for w, values, squares in (before, after)]
        return np.abs(variances[1] - variances[0])

    return _jackknifed(levels, change, shells.weight, first, second), shells.ess


def second_order_change(model: Truncated, low: int, high: int, step: float = 0.02) -> Array:
    """Σ ½·std²·∂²(output) over a shell, at the prior mean: the weak error's leading term, with
    no sampling noise."""
    terms = np.flatnonzero((model.level > low) & (model.level <= high))
    centre, total = model.solve(model.mean + np.zeros((1, len(model.std)))), np.zeros(())
    for some in np.array_split(terms, -(-len(terms) // 32)):
        x = step * (some[:, None] == np.arange(len(model.std)))
        curvature = model.solve(model.mean + x) + model.solve(model.mean - x) - 2 * centre
        total = total + model.std[some] ** 2 @ curvature / (2 * step**2)
    return total


def _linearised(output: Array, weight: Array) -> Array:
    """Replicates whose mean is Σ output / Σ weight, and whose spread gives that ratio's error."""
    mean = output.sum(axis=0) / weight.sum()
    return mean + (output - np.outer(weight, mean)) / weight.mean()


def _jackknifed(levels: Sequence[int], statistic: Callable[..., Array], *sums: Array) -> Fit:
    totals = [own.sum(axis=0) for own in sums]
    left_out = statistic(*(total - own for total, own in zip(totals, sums, strict=True)))
    return fit_jackknife(abscissae(levels), statistic(*totals), left_out)


def _directions(model: Truncated, levels: Sequence[int], n: int, seed: SeedSequence) -> Array:
    """For each shell, the functional of unit norm whose variance changes most in `n` draws."""
    directions = []
    for shell in range(len(levels) - 1):
        _, chunks, weights = zip(*model.triples(levels[shell : shell + 2], n, seed), strict=True)
        outputs, w = np.concatenate(chunks, axis=1), np.concatenate(weights, axis=1)
        w[0], w[1:] = w[0] / w[0].sum(), w[1:] / w[1:].sum()
        outputs[0] -= w[0] @ outputs[0]
        outputs[1:] -= np.tensordot(w[1:], outputs[1:], 2)
        rows, signed = outputs.reshape(3 * n, -1), (w * [[-1], [1], [1]]).ravel()
        r = np.eye(rows.shape[1]) if model.embed is None else model.embed()

        def change(v: Array, rows: Array = rows, signed: Array = signed, r: Any = r) -> Array:
            return r @ (signed * (rows @ (r.T @ v)) @ rows)

        operator = LinearOperator((r.shape[0],) * 2, change, dtype=float)
        start = r @ rows[-1]
        directions.append(
            r.T @ eigsh(operator, 1, v0=start, tol=1e-2, ncv=min(8, len(start)))[1][:, 0]
        )
    return np.array(directions)
