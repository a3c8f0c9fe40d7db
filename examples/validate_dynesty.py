"""Validate the weighted draws of dynesty:  python examples/validate_dynesty.py"""

import dynesty

import theory_checks as tc


def sampler(target, n_draws, rng):
    nested = dynesty.NestedSampler(
        target.log_likelihood, target.prior_transform, target.dim, nlive=n_draws, rstate=rng
    )
    nested.run_nested(dlogz=0.5, print_progress=False)
    return nested.results.samples, nested.results.logwt


if __name__ == "__main__":
    print(tc.validate(sampler, n_draws=500))
