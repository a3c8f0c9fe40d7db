import numpy as np
import pytest
from numpy.random import default_rng
from scipy.signal import lfilter

import theory_checks as tc


@pytest.fixture(scope="module")
def draws(exact, linear):
    return exact(linear, 40_000, default_rng(0))


def test_independent_draws(draws, linear):
    tc.validate_draws(draws, linear).assert_passed()
    shifted = draws + 0.1 * draws.std(axis=0) * [0, 1, 0, 0]
    assert "the mean of coordinate 1 is off by 0." in str(
        result := tc.validate_draws(shifted, linear)
    )
    assert result.verdict == "fail"


def test_too_few_draws_say_how_many_would_do(draws, linear):
    short = tc.validate_draws(draws[:1000], linear)
    assert short.verdict == "inconclusive"
    assert tc.validate_draws(draws[: short.draws_needed], linear)


def test_errors_grow_with_the_autocorrelation(draws, linear):
    mean = tc.reference(linear).mean
    chain = mean + lfilter([(1 - 0.95**2) ** 0.5], [1, -0.95], draws - mean, axis=0)
    result = tc.validate_draws(chain, linear)
    assert result.verdict == "inconclusive"
    errors = [error.stderr for error in result.errors if error.kind == "mean"]
    assert np.mean(errors) == pytest.approx((1.95 / 0.05 / len(chain)) ** 0.5, rel=0.2)


def test_repeats_add_nothing(draws, linear):
    resampled = default_rng(1).choice(draws[:300], 40_000)
    assert tc.validate_draws(resampled, linear).verdict == "inconclusive"
    assert tc.validate_draws(np.tile(draws[:1000], (32, 1, 1)), linear).verdict == "inconclusive"
    assert not tc.validate_draws(np.tile(draws[0], (1000, 1)), linear)


def test_weights(linear):
    x = linear.sample_prior(100_000, 0)
    logs = linear.log_likelihood(x)
    assert tc.validate_draws(x, linear, log_weights=logs)
    assert tc.validate_draws(x, linear, weights=np.exp(logs))
    assert tc.validate_draws(x, linear).verdict == "fail"
