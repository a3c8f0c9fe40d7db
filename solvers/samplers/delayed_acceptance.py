"""A pCN proposal must pass min(1, Lc(x′)/Lc(x)), and then min(1, L(x′)Lc(x) / (L(x)Lc(x′))).

Only proposals that pass the coarse likelihood Lc cost a fine solve. The second ratio divides
out the first: without that correction the chain samples prior × Lc × L, and counts the data twice.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from solvers.arrays import Array
from solvers.posterior.target import Target
from solvers.samplers.chain import Kernel, State, accepts, run
from solvers.samplers.pcn import ACCEPTANCE, crank_nicolson


def kernel(target: Target, coarse: Target, corrected: bool = True) -> Kernel:
    def state(x: Array) -> State:
        return x, coarse.log_likelihood(x), target.log_likelihood(x)

    def propose(old: State, step: float, rng: Generator) -> tuple[State, Array]:
        x = crank_nicolson(target, old[0], step, rng)
        rough, fine = coarse.log_likelihood(x), np.full(len(x), -np.inf)
        if (promoted := accepts(rough - old[1], rng)).any():
            fine[promoted] = target.log_likelihood(x[promoted])
        return (x, rough, fine), fine - old[2] - (rough - old[1] if corrected else 0)

    return Kernel(state, propose, ACCEPTANCE)


def sample(
    target: Target,
    n_draws: int,
    rng: Generator,
    *,
    coarse: Target | None = None,
    corrected: bool = True,
    **options: Any,
) -> Array:
    """Two-level delayed acceptance: pCN screened on a coarse mesh, corrected on the fine one.

    `coarse` is `target.coarse` by default. `corrected=False` is wrong, and serves as a control.
    """
    return run(kernel(target, coarse or target.coarse, corrected), target, n_draws, rng, **options)
