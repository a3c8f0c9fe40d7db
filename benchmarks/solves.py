"""Solves per second against tuned Firedrake, on one core: ./pixiw run bench [NAME…]

Tuned Firedrake reuses its solver object and symbolic factorisation, has its observation matrix
precomputed, is handed the coefficient ready evaluated, and gets the fastest of PETSc's, CHOLMOD's
and MUMPS's factorisations. Our time is `target.forward`, from x to the observations.
"""

import resource
import sys
from time import perf_counter, process_time

import numpy as np
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits

import theory_checks as tc
from solvers.fem.direct import DirectOperator
from solvers.posterior.pde import PDEModel
from solvers.priors.laplacian import torus_prior
from solvers.problems import assembled, shipped
from solvers.problems.darcy import darcy_model
from solvers.setups import Darcy

# name: problem, options, the ratios aimed at for a batch and for one at a time
WORK = {
    "Robin-Laplace 400×80": ("robin-laplace", {}, 2000, 500),
    "Robin-Laplace 400×80, Matérn": ("robin-laplace", {"prior": "matern"}, 2000, 500),
    "Robin-Stokes 400×80": ("robin-stokes", {}, 5000, 2000),
    "Darcy 32²": ("darcy-2d", {"mesh": 32, "modes": 8}, 15, 4),
    "Darcy 64²": ("darcy-2d", {"mesh": 64, "modes": 8}, 10, 2),
    "Darcy 128²": ("darcy-2d", {"mesh": 128, "modes": 8}, 6, 2),
    "Darcy 256²": ("darcy-2d", {"mesh": 256, "modes": 8}, 3, 1),
    "Aristoff-Bangerth": ("aristoff-bangerth", {}, 15, 4),
}
BATCH = 1000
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


def compare(names):
    table = Table("work", "set-up", "Firedrake", "batch", "ratio", "aim", "single", "ratio", "aim")
    for heading in ("gradient/solve", "error", "exact path's"):
        table.add_column(heading)
    for name in names:
        problem, options, batch_aim, single_aim = WORK[name]
        start = perf_counter()
        target = tc.problem(problem, **options)
        setup = perf_counter() - start
        x = target.sample_prior(BATCH, rng)
        few = x[: 5 if "Stokes" in name else 20]
        theirs, direct = tuned(tc.problem(problem, solver="firedrake", **options).model, few)
        batch, single = seconds(target.forward, [x]) / BATCH, seconds(target.forward, x)
        errors = [
            np.max(np.linalg.norm(t.forward(few) - direct, axis=1) / np.linalg.norm(direct, axis=1))
            for t in (target, tc.problem(problem, solver="exact", **options))
        ]
        table.add_row(
            *(name, f"{setup:.1f} s", show(theirs)),
            *(show(batch), f"{theirs / batch:,.1f}×", f"{batch_aim:,}×"),
            *(show(single), f"{theirs / single:,.1f}×", f"{single_aim:,}×"),
            f"{seconds(target.grad_log_likelihood, x) / single:.1f}",
            *(f"{error:.0e}" for error in errors),
        )
    console.print(table)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


def growth():
    def darcy(d, mesh, modes=4, batch=16):
        prior = torus_prior(d, 2.0, modes, 1.0)
        model = darcy_model(Darcy(d=d, mesh=mesh), prior, shipped.default_points(d))
        target = tc.Target(model, 0, prior.std, np.zeros(3**d), 1)
        return seconds(target.forward, [prior.sample(batch, rng)], 0.3) / batch

    def likelihood(n_obs):
        target = tc.problem("robin-laplace", n_obs=n_obs)
        return seconds(target.log_likelihood, [target.sample_prior(256, rng)], 0.3) / 256

    table = Table("problem", "grows", "time per sample")
    for d, meshes in {1: (256, 1024, 4096, 16384), 2: (16, 32, 64, 128), 3: (4, 8, 16, 24)}.items():
        middle = meshes[2 if d < 3 else 1]
        for what, times in (
            ("mesh", {n: darcy(d, n) for n in meshes}),
            (f"modes, at mesh {middle}", {m: darcy(d, middle, modes=m) for m in (2, 4, 8, 16)}),
            (f"batch, at mesh {middle}", {b: darcy(d, middle, batch=b) for b in (1, 4, 64, 1024)}),
        ):
            table.add_row(f"Darcy, d = {d}", what, listed(times))
    times = {n: likelihood(n) for n in (100, 1000, 10_000, 100_000)}
    table.add_row("Robin-Laplace likelihood", "observations", listed(times))
    console.print(table)


def show(time):
    return f"{time * 1e6:.0f} µs" if time < 1e-3 else f"{time * 1e3:,.1f} ms"


def listed(times):
    return ", ".join(f"{key}: {show(time)}" for key, time in times.items())


if __name__ == "__main__":
    words = [word.lower() for word in sys.argv[1:]]
    with threadpool_limits(1):
        compare([name for name in WORK if not words or any(w in name.lower() for w in words)])
        if not words or "growth" in words:
            growth()
