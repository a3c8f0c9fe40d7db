"""Validate BlackJAX's Hamiltonian Monte Carlo:  python examples/validate_blackjax.py"""

from functools import cache

import blackjax
import jax

import theory_checks as tc

CHAINS, WARMUP = 32, 50


@cache
def compiled(target):
    hmc = blackjax.hmc(tc.as_jax(target), 0.25, target.prior_std**2, num_integration_steps=4)

    def chain(keys):
        def step(state, key):
            state, _ = hmc.step(key, state)
            return state, state.position

        # From a prior draw where the likelihood is steep, fixed steps would all be refused.
        return jax.lax.scan(step, hmc.init(target.prior_mean), keys)[1]

    return jax.jit(jax.vmap(chain))


def sampler(target, n_draws, rng):
    keys = jax.random.split(jax.random.key(rng.integers(2**31)), (CHAINS, WARMUP + n_draws))
    return compiled(target)(keys)[:, WARMUP:]


if __name__ == "__main__":
    print(tc.validate(sampler, n_draws=150))
