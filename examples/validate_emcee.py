"""Validate emcee's ensemble sampler:  python examples/validate_emcee.py"""

import emcee
import numpy as np

import theory_checks as tc

WALKERS, WARMUP = 128, 200


def sampler(target, n_draws, rng):
    ensemble = emcee.EnsembleSampler(WALKERS, target.dim, target.log_density, vectorize=True)
    random_state = np.random.RandomState(rng.integers(2**32)).get_state()
    start = emcee.State(target.sample_prior(WALKERS, rng), random_state=random_state)
    ensemble.run_mcmc(start, WARMUP + n_draws)
    return ensemble.get_chain(discard=WARMUP).swapaxes(0, 1)  # emcee has (draws, walkers, dim)


if __name__ == "__main__":
    print(tc.validate(sampler))
