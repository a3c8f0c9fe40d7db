"""The examples of samplers run as scripts, on one problem and with a tolerance to keep it short."""

from pathlib import Path
from runpy import run_path

import pytest

import theory_checks as tc

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("library", "n_draws"), [("emcee", 300), ("blackjax", 50), ("dynesty", 40)]
)
def test_other_libraries(library, n_draws, monkeypatch, capsys):
    validate = tc.validate

    def briefly(sampler, **options):
        return validate(sampler, "linear-gaussian", n_draws=n_draws, tolerance=0.4)

    monkeypatch.setattr(tc, "validate", briefly)
    run_path(str(EXAMPLES / f"validate_{library}.py"), run_name="__main__")
    assert "linear-gaussian: pass" in capsys.readouterr().out


def test_ensemble_kalman_is_exact_only_for_a_linear_model(capsys):
    run_path(str(EXAMPLES / "ensemble_kalman.py"), run_name="__main__")
    strict, tolerant = capsys.readouterr().out.split("Allowed an error")
    assert "linear-gaussian: pass" in strict
    assert "darcy-1d: fail" in strict
    assert "verdict: pass" in tolerant


def test_plain_pcn():
    example, options = run_path(str(EXAMPLES / "my_sampler.py")), {"tolerance": 0.25}
    assert tc.validate(example["pcn"], "linear-gaussian", **options)
    assert tc.validate_kernel(example["pcn_step"], "linear-gaussian", **options)
