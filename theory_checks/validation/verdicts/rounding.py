"""Draws that were saved with few digits.

On a grid, the mass below a quantile jumps by a whole cell. So each value is spread evenly over its
cell again. Rounding and spreading each add step²/12 to a variance, which counts as an error.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from theory_solvers.arrays import Array
from theory_solvers.errors import InputError
from theory_solvers.posterior.draws import Draws

LOOKED_AT = 8192  # draws; they fill the bulk of any grid that is coarse enough to matter
EVEN = 1e-3  # the relative difference of two gaps that count as equal
CROWD = 4  # cells for each draw; with more, chance takes under a fifth off the distinct draws
WORST_WIDENING = 0.02  # of a spread; `validate` resolves 0.05


class Unrounded(NamedTuple):
    draws: Draws
    error: float  # to add to each statistic's standard error, in its own unit


def unrounded(draws: Draws) -> Unrounded:
    """Draws that lie on no grid come back as they are."""
    rng = np.random.default_rng(0)
    some = rng.choice(draws.flat, min(draws.size, LOOKED_AT), replace=False)
    grids = {i: grid for i, values in enumerate(some.T) if (grid := _grid(values)) is not None}
    if not grids:
        return Unrounded(draws, 0.0)
    x, steps = draws.flat.copy(), np.zeros_like(draws.flat)
    for i, grid in grids.items():
        steps[:, i] = np.interp(x[:, i], *grid)
    cell = np.sqrt(draws.weights @ steps**2)
    labels = np.arange(draws.size) if _is_crowded(draws, cell) else draws.labels
    for i in grids:
        spread = x[:, i] + steps[:, i] * rng.uniform(-0.5, 0.5, len(x))[labels]
        inside = np.clip(spread, x[:, i].min(), x[:, i].max())
        x[:, i] = 2 * inside - spread  # reflected, as the ends may be walls
    found = replace(draws, x=x.reshape(draws.x.shape))
    if (widening := _widening(found, cell**2 / 6)) > WORST_WIDENING:
        raise InputError(
            f"the draws are rounded so coarsely that their spreads are uncertain by {widening:.0%}"
            "; save them with more digits"
        )
    return Unrounded(found, widening / 2)


def _grid(values: Array) -> tuple[Array, Array] | None:
    """Values and the step at each, if most draws lie midway between their neighbours.

    Rounding to significant digits gives each decade a step of its own.
    """
    distinct, counts = np.unique(values, return_counts=True)
    gaps = np.diff(distinct)
    midway = np.isclose(gaps[:-1], gaps[1:], rtol=EVEN, atol=0)
    if counts[1:-1] @ midway <= len(values) / 2:
        return None
    return distinct[1:-1][midway], gaps[1:][midway]


def _is_crowded(draws: Draws, cell: Array) -> bool:
    """Whether the draws outnumber the cells in their bulk, so that they meet by chance. If not,
    equal draws are repeats of one, and must stay equal."""
    if not cell.all():
        return False
    log_cells = np.linalg.slogdet(4 * np.pi * draws.covariance / cell / cell[:, None])[1] / 2
    return bool(log_cells < np.log(CROWD * draws.size))


def _widening(draws: Draws, added: Array) -> float:
    """The relative growth of the spreads along all axes, as the root of their sum of squares."""
    std = np.maximum(draws.std, np.finfo(float).tiny ** 0.25)
    shares = np.sqrt(added) / std
    precision = np.linalg.pinv(draws.covariance / std / std[:, None], hermitian=True)
    return float(np.linalg.norm(shares * precision * shares[:, None]) / 2)
