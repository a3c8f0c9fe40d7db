"""Several modes, walls and many dimensions: the reference is right, or is put right."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.random import default_rng
from scipy.special import logsumexp, softmax

import theory_checks as tc
from theory_checks.validation.faulty import SUBTLE
from theory_checks.validation.verdicts import choosing, references
from theory_solvers.errors import InputError
from theory_solvers.target.model import Linearisation, Model

GRID = np.linspace(-7, 7, 140_001)


class OfTheFirst(Model):
    """f(x·direction), for a batch."""

    def __init__(self, f, direction=(1.0,)):
        self.f, self.direction = f, np.array(direction)

    def linearise(self, x):
        t = x @ self.direction[:, None]
        with np.errstate(invalid="ignore"):
            slope = (self.f(t + 1e-7) - self.f(t - 1e-7)) / 2e-7
        return Linearisation(
            self.f(t),
            lambda v: slope * (v @ self.direction[:, None]),
            lambda w: np.vecdot(slope, w)[:, None] * self.direction,
        )


def on_grid(target):
    """The nodes, their probabilities and the log evidence of a posterior in one dimension."""
    x = target.prior_mean + target.prior_std * GRID[:, None]
    logs = np.nan_to_num(target.log_density(x), nan=-np.inf)
    return x, softmax(logs), logsumexp(logs) - logsumexp(-(GRID**2) / 2)


def exactly(target, keep=lambda x: True):
    x, p, _ = on_grid(target)
    p = p * keep(x[:, 0])
    return lambda t, n, rng: rng.choice(x, n, p=p / p.sum())


@pytest.fixture(scope="module")
def two_modes():
    return tc.make_target(OfTheFirst(np.square), [1], 0.05, prior_mean=0.3, data=[1])


@pytest.fixture(scope="module")
def wall():
    return tc.make_target(OfTheFirst(lambda t: np.where(t > 0.3, t, np.inf)), [1], 1, data=[1])


def test_modes_far_from_the_prior_mean():
    model = OfTheFirst(lambda k: np.sin(k * np.array([0.3, 0.7, 1])))
    data = np.sin(2.5 * np.array([0.3, 0.7, 1]))
    target = tc.make_target(model, [4], 0.02, prior_mean=10, data=data)
    (x, p, log_evidence), found = on_grid(target), tc.reference(target)
    assert found.mean == pytest.approx(p @ x, abs=0.02 * found.std[0])
    assert found.log_evidence == pytest.approx(log_evidence, abs=0.01)


def test_one_folded_direction_among_many():
    line = tc.make_target(OfTheFirst(lambda t: (t - 0.4) ** 2), [1], 0.05, data=[1])
    model = OfTheFirst(line.model.f, np.full(64, 1 / 8))
    found = tc.reference(tc.make_target(model, np.ones(64), 0.05, data=[1]))
    x, p, log_evidence = on_grid(line)
    assert found.mean @ model.direction == pytest.approx(p @ x[:, 0], abs=0.02)
    assert found.log_evidence == pytest.approx(log_evidence, abs=0.01)


def test_the_evidence_of_a_linear_model():
    target = tc.problem("linear-gaussian", dim=1)
    assert tc.reference(target).log_evidence == pytest.approx(on_grid(target)[2], abs=1e-6)


def test_accuracy_on_request(wall):
    assert tc.reference(wall, accuracy=2e-4).error < 2e-4


def test_a_missed_mode_is_named(two_modes):
    tc.validate(exactly(two_modes), two_modes).assert_passed()
    result = tc.validate(exactly(two_modes, lambda x: x > 0), two_modes)
    assert result.verdict == "fail"
    assert "missed mode: the mode at (-0.99" in result.causes[0]


def test_smc_weighs_the_modes(two_modes):
    tc.validate(tc.SAMPLERS["smc"], two_modes).assert_passed()


def test_rto_reaches_the_mass_beyond_a_fold(two_modes):
    """Its equations reach only the side of the fold on which the mode lies."""
    target = two_modes.but(noise=0.7)
    x, p, _ = on_grid(target)
    draws = tc.SAMPLERS["rto"](target, 100, default_rng(0), chains=256, warmup=60)
    assert np.mean(draws < -0.5) == pytest.approx(p[x[:, 0] < -0.5].sum(), abs=0.025)


def test_a_reference_that_lacks_a_mode_is_rebuilt(two_modes):
    half = replace(two_modes, model=OfTheFirst(lambda t: np.where(t > 0, t**2, np.nan)))
    result = tc.validate(exactly(two_modes), two_modes, reference=tc.reference(half))
    assert result.verdict == "pass"
    assert "rebuilt" in str(result)


def test_users_reference_draws(two_modes):
    right, one_sided = exactly(two_modes), exactly(two_modes, lambda x: x > 0)
    whole, half = (sample(two_modes, 100_000, default_rng(1)) for sample in (right, one_sided))
    assert tc.validate(right, two_modes, reference=whole)
    assert tc.validate(one_sided, two_modes, reference=whole).verdict == "fail"
    doubted = tc.validate(right, two_modes, reference=half)
    assert (doubted.verdict, doubted.draws_needed) == ("inconclusive", None)
    with pytest.raises(InputError, match="effective draws"):
        tc.validate(right, two_modes, reference=whole[:20])


def test_a_wall(wall):
    tc.validate(exactly(wall), wall).assert_passed()
    assert "reject a NaN" in tc.validate(SUBTLE["laplace-only"], wall).causes[0]
    assert tc.validate(partial(SUBTLE["wall-redrawn"], chains=32), wall).verdict == "fail"


def test_without_a_reference_a_sampler_can_fail_but_not_pass(two_modes, wall, monkeypatch):
    monkeypatch.setattr(choosing, "find_reference", lambda *_: "none was sought")
    right = tc.validate(exactly(two_modes), two_modes)
    assert (right.verdict, right.draws_needed) == ("inconclusive", None)
    assert "no reference posterior" in str(right)
    assert "barely mix" not in str(right)
    line = tc.make_target(OfTheFirst(np.positive), [1], 0.05, data=[1])
    assert tc.validate(exactly(line.but(noise=0.06)), line).verdict == "fail"
    assert tc.validate(exactly(wall), wall).verdict == "inconclusive"


def test_references_of_named_problems_are_cached(monkeypatch):
    first = tc.reference(tc.problem("darcy-two-modes"))
    monkeypatch.delattr(references, "compute_reference")
    assert np.array_equal(tc.reference(tc.problem("darcy-two-modes")).mean, first.mean)
    assert 0.55 < np.mean(first.draws[:, 1] > 0) < 0.9
