"""Solves per second against tuned Firedrake, on one core: ./pixiw run bench [NAME…]

Tuned Firedrake reuses its solver object and symbolic factorisation, has its observation matrix
precomputed, is handed the coefficient ready evaluated, and gets the fastest of PETSc's, CHOLMOD's
and MUMPS's factorisations. Our time is `target.forward`, from x to the observations.
Times are processor times. The status is 1 if an answer differs from Firedrake's by more than 1e-8,
or on an exact path by more than 1e-10. A NAME is part of a row's name, or "growth".
"""

import os
import subprocess
import sys
import tracemalloc
from tempfile import TemporaryDirectory
from time import process_time
from unittest.mock import patch

import numpy as np
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits

import theory_checks as tc
from theory_solvers.fem.direct import DirectOperator
from theory_solvers.priors.laplacian import torus_prior
from theory_solvers.problems import assembled, shipped
from theory_solvers.problems.darcy import darcy_model
from theory_solvers.setups import Darcy
from theory_solvers.target.likelihood import Likelihood
from theory_solvers.target.pde import PDEModel
from theory_solvers.target.prior import Prior

WORK = {
    "Robin-Laplace 400×80": ("robin-laplace", {}),
    "Robin-Laplace 400×80, Matérn": ("robin-laplace", {"prior": "matern"}),
    "Robin-Stokes 400×80": ("robin-stokes", {}),
    "Robin-Stokes 400×80, Matérn": ("robin-stokes", {"prior": "matern"}),
    "Darcy 32²": ("darcy-2d", {"mesh": 32, "modes": 8}),
    "Darcy 64²": ("darcy-2d", {"mesh": 64, "modes": 8}),
    "Darcy 128²": ("darcy-2d", {"mesh": 128, "modes": 8}),
    "Darcy 256²": ("darcy-2d", {"mesh": 256, "modes": 8}),
    "Aristoff-Bangerth": ("aristoff-bangerth", {}),
}
BATCH = 1000
FIRST_ANSWER = """
import os, theory_checks as tc
target = tc.problem({problem!r}, **{options!r})
target.forward(target.prior_mean)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(sum(os.times()[:4]), int(peak.split()[1]) * 1024 / 1e9)
"""
rng = np.random.default_rng()  # fresh draws on every run, so none was tuned to
console = Console(width=150)


def seconds(function, inputs, budget=1.5):
    """Mean processor time of one call, after a first call, over the inputs that fit the budget."""
    function(inputs[0])
    start, calls = process_time(), 0
    while calls < 2 or process_time() - start < budget:
        function(inputs[calls % len(inputs)])
        calls += 1
        if process_time() - start > 4 * budget:
            break
    return (process_time() - start) / calls


def tuned(model: PDEModel, x):
    """The best direct solver's time, and its observations at `x`."""
    setup, c = model.operator.setup, model.field(x)
    equation, best = assembled.equation(setup), np.inf
    for package in ["mumps"] if getattr(setup, "stokes", False) else ["petsc", "cholmod", "mumps"]:
        direct = DirectOperator(equation, package)

        def observe(values, direct=direct):
            return model.output @ direct.solve(values[None])[0]

        best = min(best, seconds(observe, c, 0.7))
    return best, np.array([observe(values) for values in c])


def first_answer(problem, options):
    """Processor seconds and peak GB of a new process, up to its first solve."""
    script = FIRST_ANSWER.format(problem=problem, options=options)
    printed = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE)
    return [float(word) for word in printed.stdout.split()[-2:]]


def compare(name):
    """A row for each of the two tables, and whether the answers were right."""
    problem, options = WORK[name]
    (cold, memory), (warm, _) = first_answer(problem, options), first_answer(problem, options)
    target, exact, reference = (
        tc.problem(problem, solver=solver, **options) for solver in ("fast", "exact", "firedrake")
    )
    x = target.sample_prior(BATCH, rng)
    few = x[: 8 if "Stokes" in name else 20]
    theirs, direct = tuned(reference.model, few)
    batch, single = seconds(target.forward, [x]) / BATCH, seconds(target.forward, x)
    gradient = seconds(target.grad_log_likelihood, x) / single
    errors = [
        np.max(np.linalg.norm(t.forward(few) - direct, axis=1) / np.linalg.norm(direct, axis=1))
        for t in (target, exact)
    ]
    speed = [name, show(theirs)]
    for ours in batch, single:
        speed += [show(ours), f"{theirs / ours:,.1f}×"]
    speed += [f"{gradient:.1f}", *(f"{error:.0e}" for error in errors)]
    start = [name, f"{cold:.1f} s", f"{memory:.1f} GB", f"{warm:.1f} s"]
    return speed, start, errors[0] <= 1e-8 and errors[1] <= 1e-10


def compare_all(names):
    speed = Table("work", "Firedrake", "batch", "ratio", "single", "ratio")
    for heading in ("gradient/solve", "error", "exact path's"):
        speed.add_column(heading)
    start, wrong = Table("work", "empty cache", "peak memory", "warm cache"), []
    for name in names:
        with TemporaryDirectory() as folder, patch.dict(os.environ, THEORY_CHECKS_CACHE=folder):
            row, start_row, right = compare(name)
        speed.add_row(*row)
        start.add_row(*start_row)
        wrong += [] if right else [name]
    if names:
        console.print(speed, "From a new process to its first solve:", start)
    return wrong


def growth():
    def darcy(d, mesh, modes=4, batch=16):
        prior = torus_prior(d, 2.0, modes, 1.0)
        model = darcy_model(Darcy(d=d, mesh=mesh), prior, shipped.default_points(d))
        target = tc.Target(model, Prior(0, prior.std), Likelihood(np.zeros(3**d), 1))
        return seconds(target.forward, [prior.sample(batch, rng)], 0.3) / batch

    def likelihood(n_obs):
        target = tc.problem("robin-laplace", n_obs=n_obs)
        return seconds(target.log_likelihood, [target.sample_prior(256, rng)], 0.3) / 256

    def memory(n):
        target = tc.problem("darcy-2d", mesh=32, modes=8)
        x = target.sample_prior(n, rng)
        time = seconds(target.log_likelihood, [x], 0.3) / n
        tracemalloc.start()
        target.log_likelihood(x)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f"{n}: {show(time)} in {peak / 1e6:.1f} MB"

    table = Table("problem", "grows", "time per sample")
    for d, meshes in {1: (256, 1024, 4096, 16384), 2: (16, 32, 64, 128), 3: (4, 8, 16, 32)}.items():
        middle = meshes[2]
        for what, times in (
            ("mesh", {n: darcy(d, n) for n in meshes}),
            (f"modes, at mesh {middle}", {m: darcy(d, middle, modes=m) for m in (2, 4, 8, 16)}),
            (f"batch, at mesh {middle}", {b: darcy(d, middle, batch=b) for b in (1, 4, 64, 256)}),
        ):
            table.add_row(f"Darcy, d = {d}", what, listed(times))
    times = {n: likelihood(n) for n in (100, 1000, 10_000, 100_000)}
    table.add_row("Robin-Laplace likelihood", "observations", listed(times))
    table.add_row("Darcy 32² likelihood", "samples", ", ".join(map(memory, (1000, 10_000))))
    console.print(table)


def show(time):
    return f"{time * 1e6:.0f} µs" if time < 1e-3 else f"{time * 1e3:,.1f} ms"


def listed(times):
    return ", ".join(f"{key}: {show(time)}" for key, time in times.items())


if __name__ == "__main__":
    words = [word.lower() for word in sys.argv[1:]]
    with threadpool_limits(1):
        chosen = [name for name in WORK if not words or any(w in name.lower() for w in words)]
        if words and not chosen and "growth" not in words:
            sys.exit(f"nothing is named {words[0]!r}; choose from: {'; '.join(WORK)}; growth")
        wrong = compare_all(chosen)
        if not words or "growth" in words:
            growth()
    sys.exit(f"wrong answers: {'; '.join(wrong)}" if wrong else 0)
