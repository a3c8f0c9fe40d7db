"""`theory-checks run` on small claims of a user's, in real processes."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import theory_checks as tc
from theory_checks.runner.cli import main

CLAIMS = """
import os, time
from pathlib import Path
import numpy as np
import theory_checks as tc

def mean_square(task):
    n, seed = task
    return np.mean(np.random.default_rng(seed).standard_normal((50, n)).mean(axis=1) ** 2)

@tc.claim("good", "Means converge", paper={"replicates": 60},
          hypotheses={"few": lambda replicates: replicates < 70})
def good(seed, map, *, replicates: int = 40):
    with open("trials.log", "a") as log:
        print("good", file=log)
    sizes = list(map(lambda k: 4**k, range(1, 5)))
    found = list(map(mean_square, [(n, s) for s in seed.spawn(replicates) for n in sizes]))
    fit = tc.fit_rate(sizes, samples=np.reshape(found, (-1, 4)))
    yield tc.Rate.of(fit, "variance", "n", "mean square").near(-1)

@tc.claim("false", "A false claim")
def false(seed, map):
    yield tc.Values.close("one is two", "one", 1, 2, 0.1)

@tc.claim("vague", "An unresolved claim")
def vague(seed, map):
    yield tc.Rate.through([1, 2, 4], [1, 3, 4], "scatter", "x", "y").near(1)

@tc.claim("raises", "A claim with a bug")
def raises(seed, map):
    yield from map(lambda k: 1 / k, [1, 0])

@tc.claim("aborts", "A claim that kills its process")
def aborts(seed, map):
    os.kill(os.getpid(), 9)

@tc.claim("waits", "A claim that waits for a file")
def waits(seed, map):
    while not Path("go").exists():
        time.sleep(0.05)
    yield tc.Values.close("one is one", "one", 1, 1, 0)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(CLAIMS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def stored(out="reports/latest", name="results.json"):
    return {claim.id: claim for claim in tc.load_results(f"{out}/{name}").claims}


def start(*arguments):
    command = ["theory-checks", "run", "mine.py", *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(("id", "status"), [("good", 0), ("false", 1), ("vague", 3), ("raises", 1)])
def test_exit_status(id, status):
    assert main(["run", "mine.py", id, "--workers", "1"]) == status
    assert list(stored()) == [id]


def test_a_crash_loses_no_other_result_and_workers_change_no_evidence():
    assert main(["run", "mine.py", "g*", "aborts", "raises", "false", "--workers", "2"]) == 1
    main(["run", "mine.py", "good", "--workers", "1", "--out", "serial"])
    pooled = stored()
    verdicts = {id: claim.verdict for id, claim in pooled.items()}
    assert verdicts == {"good": "pass", "false": "fail", "raises": "error", "aborts": "error"}
    assert "ZeroDivisionError" in pooled["raises"].error
    assert pooled["good"].evidence == stored("serial")["good"].evidence


def test_the_replay_command_gives_the_same_evidence(capsys):
    main(["run", "mine.py", "good", "--workers", "1", "--seed", "7", "--set", "replicates=80"])
    first = stored()["good"]
    assert "outside the theorem's hypotheses: few" in capsys.readouterr().out
    main([*first.replay.split()[1:], "--workers", "1", "--out", "again"])
    main(["run", "mine.py", "good", "--workers", "1", "--set", "replicates=80", "--out", "other"])
    assert stored("again")["good"].evidence == first.evidence != stored("other")["good"].evidence


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mine.py", "god"], "the nearest is 'good'"),
        (["mine.py", "--set", "replicate=3"], "the nearest is 'replicates'"),
        (["mine.py", "--set", "replicates=many"], "valid integer"),
        (["mine.py", "--set", "replicates"], "NAME=VALUE"),
        (["mine.py", "--profile", "papers"], "the nearest is 'paper'"),
        (["mine.py", "--seed", "-1"], "negative"),
        (["mine.py", "--workers", "0"], "workers"),
        (["mine.py", "--out", "mine.py"], "it is a file"),
        (["mine.py", "--order", "2"], "solver"),
        (["mine.py", "--solver", "mine.py:mean_squar"], "the nearest is 'mean_square'"),
        (["mine.py", "--solver", "mine.py:mean_square"], "none of the chosen claims"),
        (["missing.py"], "no file"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys):
    assert main(["run", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_several_mpi_ranks_are_refused(monkeypatch, capsys):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")
    assert main(["run", "mine.py", "good"]) == 2
    assert "2 MPI ranks" in capsys.readouterr().err


def test_an_interrupted_paper_run_keeps_its_results_and_resumes(folder):
    arguments = "good", "waits", "--profile", "paper", "--workers", "2"
    run = start(*arguments)
    assert "good: pass" in run.stdout.readline()
    os.killpg(run.pid, signal.SIGINT)
    assert "Traceback" not in run.communicate()[0]
    assert run.returncode == 130
    assert list(stored()) == ["good"]
    trials = (folder / "trials.log").read_text()
    (folder / "go").touch()
    assert main(["run", "mine.py", *arguments[:4], "--workers", "1"]) == 0
    assert list(stored()) == ["good", "waits"]
    assert (folder / "trials.log").read_text() == trials
    main(["run", "mine.py", *arguments[:4], "--workers", "1"])
    assert (folder / "trials.log").read_text() != trials  # a finished run leaves nothing to resume


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_the_earlier_report_whole(folder, how):
    main(["run", "mine.py", "vague", "--workers", "1"])
    out = folder / "reports/latest"
    before = {path: path.read_bytes() for path in out.rglob("[!.]*.*")}
    run = start("false", "waits", "--workers", "2")
    wait_for((out / "unfinished.json").exists)
    workers = psutil.Process(run.pid).children()
    run.send_signal(how)
    run.communicate()
    assert {path: path.read_bytes() for path in before} == before
    assert list(stored(name="unfinished.json")) == ["false"]
    wait_for(
        lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)
    )


@pytest.mark.parametrize("spread", [["--theory-workers", "1"], ["-n", "2"]])
def test_pytest_gives_the_same_verdicts_and_evidence(spread):
    command = [sys.executable, "-m", "pytest", "mine.py", "-k", "good or false or vague", "-v"]
    done = subprocess.run(
        [*command, *spread, "--theory-seed", "3", "--theory-out", "tested"],
        capture_output=True,
        text=True,
    )
    main(["run", "mine.py", "good", "false", "vague", "--workers", "1", "--seed", "3"])
    assert done.returncode == 1
    assert "2 failed, 1 passed" in done.stdout
    assert "replay: theory-checks run mine.py false --seed 3" in done.stdout
    assert {id: c.evidence for id, c in stored("tested").items()} == {
        id: c.evidence for id, c in stored().items()
    }


def test_pytest_refuses_a_bad_option():
    command = [sys.executable, "-m", "pytest", "mine.py", "--theory-set", "replicate=3"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "the nearest is 'replicates'" in done.stdout + done.stderr


def test_results_are_strict_json(folder):
    main(["run", "mine.py", "vague", "raises", "--workers", "1"])
    content = json.loads(
        (folder / "reports/latest/results.json").read_text(), parse_constant=pytest.fail
    )
    assert (content["format"], content["profile"], content["seed"]) == (1, "quick", 0)
    assert [claim["verdict"] for claim in content["claims"]] == ["inconclusive", "error"]


def test_list(capsys):
    assert main(["list"]) == main(["list", "ds-kl-*", "darcy-2d"]) == 0
    shown = capsys.readouterr().out
    for text in "rsgk-stability-log", "robin-stokes", "delayed-acceptance", "s = 2.0", "mesh = 64":
        assert text in shown


def test_help_imports_nothing_heavy():
    code = "import sys, theory_checks.runner.cli; print({'numpy', 'firedrake'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
