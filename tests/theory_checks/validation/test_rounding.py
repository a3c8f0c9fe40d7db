"""Draws that were saved with few digits."""

import numpy as np
import pytest

import theory_checks as tc
from theory_checks.validation.verdicts.rounding import unrounded
from theory_solvers.posterior.draws import Draws

STD = np.sqrt([0.5, 1.0])
ROUNDINGS = {
    "eighths": lambda x: np.round(8 * x) / 8,
    "one decimal": lambda x: x.round(1),
    "two digits": lambda x: np.char.mod("%.2g", x).astype(float),
}


@pytest.fixture(scope="module")
def target():
    """Its informed direction is an axis, so it meets the grid head on."""
    return tc.make_target(lambda x: x[:1], [1, 1], 1, data=[0])


def exact(seed, n=60_000):
    return STD * np.random.default_rng(seed).standard_normal((n, 2))


@pytest.mark.parametrize("rounded", ROUNDINGS.values(), ids=ROUNDINGS)
def test_rounding_changes_no_verdict(rounded, target):
    assert tc.validate_draws(exact(0), target, reference=rounded(exact(1)))
    assert tc.validate_draws(rounded(exact(0)), target)
    assert tc.validate_draws(rounded(0.95 * exact(0)), target).verdict == "fail"
    assert tc.validate_draws(0.95 * exact(0), target, reference=rounded(exact(1))).verdict == "fail"


def test_too_few_digits_are_refused(target):
    with pytest.raises(tc.InputError, match=r"reference: .* more digits"):
        tc.validate_draws(exact(0), target, reference=np.round(2 * exact(1)) / 2)


def test_spreading_crosses_no_wall_and_leaves_other_draws_alone():
    x = np.column_stack([np.abs(exact(0)[:, 0]).round(1), exact(0)[:, 1]])
    spread = unrounded(Draws(x[None])).draws.flat
    assert spread[:, 0].min() >= 0
    assert len(np.unique(spread[:, 0])) == len(x)
    assert np.array_equal(spread[:, 1], x[:, 1])


def test_repeats_on_a_fine_grid_stay_repeats():
    x = np.repeat(exact(0, 5000).round(2), 3, axis=0)
    spread = unrounded(Draws(x[None])).draws
    assert not np.array_equal(spread.flat, x)
    assert spread.distinct == pytest.approx(Draws(x[None]).distinct)
