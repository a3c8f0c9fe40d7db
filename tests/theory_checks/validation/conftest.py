import numpy as np
import pytest

import theory_checks as tc


@pytest.fixture(scope="session")
def linear():
    return tc.problem("linear-gaussian")


@pytest.fixture(scope="session")
def darcy():
    return tc.standard_set()[1]


@pytest.fixture(scope="session")
def exact():
    """Independent draws for a linear model, by Kalman's formula, which the reference avoids."""

    def sample(target, n_draws, rng):
        a, variance = target.jacobian(target.prior_mean), target.prior_std**2
        gain = np.linalg.solve((a * variance) @ a.T + target.noise_cov, a * variance)
        x = target.sample_prior(n_draws, rng)
        data = target.data + target.noise * rng.standard_normal((n_draws, len(a)))
        return x + (data - x @ a.T) @ gain

    return sample
