"""The commands that solve nothing."""

import json
from pathlib import Path

import pytest

from theory_checks.runner.cli import main

ERRORS = str(Path(__file__).parents[3] / "examples" / "errors.csv")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fitted(capsys, *arguments):
    status = main(["fit", *arguments, "--json"])
    return status, json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ([], 0),
        (["--expect", "2"], 0),
        (["--expect", "1"], 1),
        (["--at-least", "1.9"], 0),
        (["--at-least", "2.1"], 1),
    ],
)
def test_the_expectation_changes_the_verdict_and_never_the_fit(capsys, tmp_path, asked, status):
    found, fit = fitted(capsys, ERRORS, "--y", "CENTRAL", *asked)
    assert found == status
    assert fit["slope"] == pytest.approx(2, abs=0.01)
    assert len(fit["left_out"]) == 4
    assert list(tmp_path.iterdir()) == []


def test_each_series_may_have_its_own_slope(capsys):
    status, fit = fitted(capsys, ERRORS, "--expect", "2")
    assert (status, [series["verdict"] for series in fit["series"]]) == (1, ["fail", "pass"])
    assert fitted(capsys, ERRORS, "--expect", "1", "--expect", "2")[0] == 0


def test_a_rate_against_n_is_a_decay_and_a_wide_interval_is_inconclusive(capsys):
    Path("n.csv").write_text("N;error\n10;0,1\n100;0,011\n1000;0,001\n")
    assert fitted(capsys, "n.csv", "--at-least", "0.5")[0] == 0
    assert fitted(capsys, "n.csv", "--expect", "-1", "--margin", "0.01")[0] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", ERRORS, "--y", "centrl"], "the nearest is 'central'"),
        (["fit", ERRORS, "--law", "power"], "unknown law"),
        (["fit", ERRORS, "--margin", "1"], "needs --expect"),
        (["fit", "absent.csv"], "cannot read absent.csv"),
        (["plot", ERRORS], "not a format 1 results.json"),
        (["compare", "absent.json", ERRORS], "cannot read absent.json"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(capsys, arguments, message):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_fit_then_overlay_then_compare(capsys):
    for name, order in (("old", 2.0), ("new", 2.1)):
        Path("e.csv").write_text("h,e\n" + "".join(f"{h},{h**order}\n" for h in (0.4, 0.2, 0.1)))
        assert main(["fit", "e.csv", "--expect", "2", "--out", name]) == 0
    runs = ["old/results.json", "new/results.json"]
    Path("red.mplstyle").write_text("axes.facecolor: fedcba\n")
    assert (
        main(["plot", *runs, "f*", "--style", "red.mplstyle", "--format", "svg", "--out", "p"]) == 0
    )
    drawn = Path("p/figures/fit-1.svg").read_text()
    assert all(part in drawn for part in ("old: 2.000", "new: 2.100", "#fedcba"))
    assert main(["plot", runs[0], "fat"]) == 2
    assert main(["compare", runs[0], runs[0]]) == 0
    assert main(["compare", *runs]) == 1
    assert "slope moved from 2 to 2.1" in capsys.readouterr().out
