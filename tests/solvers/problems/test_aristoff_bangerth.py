"""Against the files in MCMC-Laplace/testing of github.com/dealii/code-gallery, and z_hat.txt,
the measurements in its mcmc-laplace.cc. THEORY_CHECKS_ARISTOFF_BANGERTH names their folder."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import theory_checks as tc

pytestmark = pytest.mark.published


def published(name):
    folder = os.environ.get("THEORY_CHECKS_ARISTOFF_BANGERTH")
    assert folder, "set THEORY_CHECKS_ARISTOFF_BANGERTH to the folder of the published files"
    return np.loadtxt(Path(folder) / f"{name}.txt")


def test_the_recipe_gives_the_published_measurements():
    measurements = published("z_hat")
    assert_allclose(tc.problem("aristoff-bangerth").data, measurements, rtol=1e-10)


@pytest.mark.parametrize("solver", ["fast", "firedrake"])
@pytest.mark.parametrize("vector", range(10))
def test_the_published_vectors(vector, solver):
    x = np.log(published(f"input.{vector}"))
    target = tc.problem("aristoff-bangerth", solver=solver)
    z, likelihood, prior = (
        published(f"output.{vector}.{name}") for name in ("z", "loglikelihood", "logprior")
    )
    assert_allclose(target.forward(x), z, rtol=0, atol=1e-10 * z.max())
    assert_allclose(target.log_likelihood(x), likelihood, rtol=1e-10)
    # Theirs is a density in a = eˣ, and vanishes at x = 0; ours is one in x.
    assert_allclose(target.log_prior(x) - target.log_prior(0 * x) - x.sum(), prior, atol=1e-9)
