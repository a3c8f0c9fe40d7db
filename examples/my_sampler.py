"""Plain pCN, as a sampler and as a kernel:  theory-checks validate examples/my_sampler.py:pcn"""

import numpy as np

STEP = 0.6
WARMUP = 200


def propose(target, x, rng):
    noise = target.prior_std * rng.standard_normal(target.dim)
    return target.prior_mean + np.sqrt(1 - STEP**2) * (x - target.prior_mean) + STEP * noise


def pcn(target, n_draws, rng):
    x = target.sample_prior(1, rng)[0]
    here, draws = target.log_likelihood(x), []
    for _ in range(WARMUP + n_draws):
        y = propose(target, x, rng)
        there = target.log_likelihood(y)
        if np.log(rng.random()) < there - here:
            x, here = y, there
        draws.append(x)
    return np.array(draws[WARMUP:])


def pcn_step(target, x, rng):
    y = propose(target, x, rng)
    here, there = target.log_likelihood(np.array([x, y]))
    return y if np.log(rng.random()) < there - here else x
