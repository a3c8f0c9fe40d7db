"""Right samplers pass, faulty ones fail, and the result says why."""

import re
import sys
from functools import partial

import numpy as np
import pytest

import theory_checks as tc
from theory_solvers.errors import InputError
from theory_solvers.samplers import SAMPLERS

QUICK = {"chains": 16, "warmup": 100}


@pytest.mark.parametrize("name", SAMPLERS)
def test_our_samplers_pass(name, linear):
    tc.validate(partial(SAMPLERS[name], **QUICK), linear).assert_passed()


@pytest.mark.parametrize("name", ["delayed-acceptance", "rto", "student-pcn"])
def test_our_samplers_pass_on_a_pde(name, darcy):
    tc.validate(partial(SAMPLERS[name], **QUICK), darcy).assert_passed()


CAUSES = {  # None where no hypothesis is true; the other samplers' causes hold only roughly
    "prior-mean-ignored": "the prior mean is ignored",
    "contraction-wrong": r"fit the prior to the power (2\.[89]|3\.[01])\d$",
    "prior-twice": r"fit the prior to the power (1\.9|2\.0)\d$",
    "half-forgotten": r"fit the likelihood to the power (1\.9|2\.0)\d$",
    "still-tempered": r"fit the likelihood to the power 0\.[78]\d$",
    "delayed-uncorrected": "the data count twice$",
    "independence-uncorrected": r"fit the posterior to the power (1\.9|2\.0)\d$",
    "rejections-dropped": "a Metropolis chain that records no rejection",
    "unadjusted-langevin": "a Metropolis chain that records no rejection",
    "one-mean-shifted": "fit the posterior with coordinate 0 moved by",
    "correlations-lost": "uncorrelated",
    "coarse-only": "the posterior of the coarse level$",
    "weights-unlogged": "the log weights are plain weights",
    **dict.fromkeys(["one-spread-large", "tails-cut"]),
}


@pytest.mark.parametrize("name", tc.FAULTY)
def test_faulty_samplers_fail_and_the_cause_is_named(name, linear):
    result = tc.validate(partial(tc.FAULTY[name], **QUICK), linear)
    assert result.verdict == "fail"
    if CAUSES.get(name):
        assert re.search(CAUSES[name], result.causes[0])
    elif name in CAUSES:
        assert result.causes == []


@pytest.mark.parametrize("name", ["rejections-dropped", "one-mean-shifted"])
def test_a_fault_that_looks_like_a_power_is_named_too(name, darcy):
    assert re.search(CAUSES[name], tc.validate(partial(tc.FAULTY[name], **QUICK), darcy).causes[0])


def test_the_standard_set_catches_a_gaussian_approximation(exact):
    result = tc.validate(exact)
    assert [trial.claim.verdict for trial in result.trials] == ["pass", "fail"]
    with pytest.raises(AssertionError, match="darcy-1d: fail"):
        result.assert_passed()


def test_the_fault_is_named_and_measured(exact, linear):
    mean = tc.reference(linear).mean

    def narrow(*call):
        return mean + (exact(*call) - mean) * [1, 1, 1, 0.83]

    result = tc.validate(narrow, linear)
    (error,) = (e for e in result.errors if e.label == "the spread of coordinate 3")
    assert error.wrong
    assert abs(error.value - 0.83) < 4 * error.stderr < 0.08
    assert error.interval[0] < error.value < error.interval[1]
    assert re.search(r"the spread of coordinate 3 is 0\.8\d+ ± 0\.0\d+ of the truth", str(result))
    assert tc.validate(narrow, linear, tolerance=0.25).verdict == "pass"
    assert tc.validate(narrow, linear, tolerance=0.1).verdict == "fail"


def test_intervals_cover_the_truth(exact, linear):
    results = [tc.validate(exact, linear, seed=s, n_draws=100, budget=1000) for s in range(40)]
    covered = [e.interval[0] < e.truth < e.interval[1] for r in results for e in r.errors]
    assert 0.93 < np.mean(covered) < 0.995


def test_a_small_budget_says_what_would_settle_it(exact, linear):
    short = tc.validate(exact, linear, budget=2000)
    assert short.verdict == "inconclusive"
    assert short.trials[0].solves <= 2000
    assert f"{short.draws_needed:,} draws would settle it" in str(short)
    assert tc.validate(exact, linear, n_draws=short.draws_needed // 32)


def test_copies_of_one_walker_count_once(exact, linear):
    def copies(*call):
        return np.tile(exact(*call), (20, 1, 1))

    assert tc.validate(copies, linear, n_draws=100, budget=20_000).verdict == "inconclusive"


def test_chains_stuck_at_exact_draws_do_not_pass(exact, linear):
    def stuck(target, n_draws, rng):
        return np.repeat(exact(target, 2000, rng)[:, None], n_draws, axis=1)

    result = tc.validate(stuck, linear, n_draws=10, axes="chain,draw,dim")
    assert result.verdict == "inconclusive"
    assert "stuck" in str(result)


def test_weights_are_used(linear):
    def importance(target, n_draws, rng, power=1.0):
        x = target.sample_prior(n_draws, rng)
        return x, power * target.log_likelihood(x)

    assert tc.validate(importance, linear)
    assert tc.validate(partial(importance, power=0.5), linear).verdict == "fail"


def test_solves_are_counted(exact, linear):
    def costly(target, n_draws, rng):
        target.grad_log_density(target.sample_prior(500, rng))  # a forward and an adjoint solve
        return exact(linear, n_draws, rng)

    assert tc.validate(costly, linear, n_draws=100, budget=10_000).trials[0].solves == 10_000


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        (lambda t, n, rng: 1 / 0, r"raised ZeroDivisionError \(test_verdicts.py, line"),
        (lambda t, n, rng: np.full((n, 4), np.nan), "nan, not finite"),
        (lambda t, n, rng: sys.exit(0), "raised SystemExit"),
        (lambda t, n, rng: None, "None"),
        (lambda t, n, rng: rng.random((n, 3)), r"shape \(250, 3\)"),
        (lambda t, n, rng: rng.random((4, n)), "say which axis is which"),
        (lambda t, n, rng: rng.random((n, 16, 4)), "emcee's order"),
        (lambda t, n, rng: t.data.fill(0), "change its input"),
        (lambda t, n, rng: setattr(t, "data", 0), "change its input"),
        (lambda t, n, rng: t.sample_prior(n, 0), "the same draws"),
        (np.zeros((9, 4)), "validate_draws"),
    ],
)
def test_a_broken_contract_is_named(sampler, message, linear):
    with pytest.raises(InputError, match=message):
        tc.validate(sampler, linear)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"problem": "linear-gausian"}, "nearest is 'linear-gaussian'"),
        ({"problem": 3}, "a name or a Target"),
        ({"tolerence": 0.1}, "nearest is 'tolerance'"),
        ({"tolerance": -1}, "tolerance"),
        ({"budget": 0}, "budget"),
        ({"profile": "long"}, "profile"),
        ({"problem": tc.problem("linear-gaussian", dim=5000)}, "the limit is 2048"),
    ],
)
def test_bad_options(options, message, exact):
    with pytest.raises(InputError, match=message):
        tc.validate(exact, **options)


def test_calls_made_ahead_change_no_number(monkeypatch):
    monkeypatch.setattr("theory_checks.validation.calling.ahead.PATIENCE", 0)
    sampler = partial(tc.SAMPLERS["laplace-pcn"], chains=4, warmup=20)
    one, two = (tc.validate(sampler, "linear-gaussian", workers=n) for n in (1, 2))
    assert one.errors == two.errors
    assert one.trials[0].solves == two.trials[0].solves
