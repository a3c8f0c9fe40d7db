"""Measure the error of ensemble Kalman inversion:  python examples/ensemble_kalman.py

With many particles it is exact for a linear model, and biased for any other.
"""

import numpy as np

import theory_checks as tc

STEPS = 8


def sampler(target, n_draws, rng):
    x, noise = target.sample_prior(n_draws, rng), np.sqrt(STEPS) * target.noise
    for _ in range(STEPS):
        g = target.forward(x)
        joint = np.cov(x, g, rowvar=False)
        cross, outputs = joint[target.dim :, : target.dim], joint[target.dim :, target.dim :]
        innovation = target.data + noise * rng.standard_normal(g.shape) - g
        x = x + innovation @ np.linalg.solve(outputs + np.diag(noise**2), cross)
    return x


if __name__ == "__main__":
    print("Held to the posterior:", tc.validate(sampler, n_draws=4000), sep="\n")
    print("\nAllowed an error:", tc.validate(sampler, n_draws=4000, tolerance=0.3), sep="\n")
