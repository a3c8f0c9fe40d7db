"""Each command and public function at its usual size, and at ten times that.

    python -m benchmarks.sizes [WORD …]

A WORD keeps the rows that have it in their name. Times are wall-clock seconds on one core, after an
untimed start that fills the caches. A command's time includes starting Python.
"""

import os
import subprocess
import sys
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import theory_checks as tc
from benchmarks.jobs import COMMAND
from benchmarks.validation import importance, kernel
from theory_checks.strategies import bounded
from theory_solvers.estimators import monte_carlo

RESULTS = Path(__file__).parents[1] / "reports/reference/results.json"
rng = np.random.default_rng()  # fresh inputs on every run


def command(*words):
    run = subprocess.run([sys.executable, "-c", COMMAND, *map(str, words)], capture_output=True)
    if run.returncode not in (0, 3):
        sys.exit(f"{words}: {run.stderr.decode()}")


def darcy(k, **options):
    return tc.problem("darcy-1d", **{"modes": 4 * k, **options})


def results(k):
    """So many copies of eight claims."""
    some = tc.load_results(RESULTS).claims[::11][:8]
    claims = [one.model_copy(update={"id": f"{one.id}-{i}"}) for i in range(k) for one in some]
    return tc.Results(claims=claims)


def stored(k):
    Path("results.json").write_text(results(k).model_dump_json())
    return "results.json"


def table(name, header, columns):
    np.savetxt(name, np.column_stack(columns), delimiter=",", header=header, comments="")
    return name


def errors(k):
    h = 0.5 ** np.arange(8)
    series = [h**order for order in rng.uniform(1, 3, 2 * k)]
    return table("errors.csv", ",".join(["h", *(f"error{i}" for i in range(2 * k))]), [h, *series])


def observations(k):
    target = tc.problem("robin-laplace", mesh=(100, 20), n_obs=100 * k)
    return table("surface.csv", "x,value,noise", [target.points, target.data, target.noise])


def draws(k):
    exact = tc.reference("linear-gaussian")
    return rng.multivariate_normal(exact.mean, exact.covariance, 25_000 * k)


def draws_file(k):
    return table("draws.csv", "x0,x1,x2,x3", [draws(k)])


def jax_gradient(k):
    import jax

    target = darcy(k)
    return jax.grad(tc.as_jax(target).log_density)(target.prior_mean)


def highest(field):
    return float(field(np.linspace(0, 1, 100)[:, None]).max())


def linear(k):
    return tc.problem("linear-gaussian", dim=4 * k)


def rate(k):
    x = np.arange(1.0, 8 * k + 1)
    return tc.fit_rate(x, samples=rng.uniform(1, 2, (16, len(x))) / x)


ONE = {"workers": 1}
PCN = partial(tc.SAMPLERS["pcn"], chains=32, warmup=100)
DIMENSIONS = "8 dimensions"
ROWS = {  # what grows, from its usual size; and the job at k times that
    "list": ("nothing", lambda k: command("list")),
    "run": (
        "200 examples",
        lambda k: command("run", "rsgk-forward-lipschitz", f"--set=examples={200 * k}"),
    ),
    "sweep": (
        "2 values",
        lambda k: command(
            "sweep",
            "rsgk-forward-bound",
            "--over=radius=" + ",".join(map(str, np.linspace(1, 4, 2 * k))),
        ),
    ),
    "reproduce": (
        "200 effective draws",
        lambda k: command(
            "reproduce", "figures-laplace", "--set=mesh=100,20", f"--set=ess={200 * k}"
        ),
    ),
    "fit": ("2 series", lambda k: command("fit", errors(k))),
    "plot": ("8 claims", lambda k: command("plot", stored(k))),
    "compare": ("8 claims", lambda k: command("compare", stored(k), "results.json")),
    "infer": (
        "100 rows",
        lambda k: command("infer", "robin-laplace", "--set=mesh=100,20", "--data", observations(k)),
    ),
    "validate --draws": (
        "25,000 rows",
        lambda k: command("validate", "--draws", draws_file(k), "--problem", "linear-gaussian"),
    ),
    "tc.validate": ("4 dimensions", lambda k: tc.validate(PCN, linear(k))),
    "tc.validate_kernel": ("4 dimensions", lambda k: tc.validate_kernel(kernel, linear(k))),
    "tc.validate_draws": ("25,000 draws", lambda k: tc.validate_draws(draws(k), "linear-gaussian")),
    "tc.validate_rate": (
        "4 dimensions",
        lambda k: tc.validate_rate(importance, "cost", linear(k), **ONE),
    ),
    "tc.validate_estimator": (
        DIMENSIONS,
        lambda k: tc.validate_estimator(monte_carlo, darcy(k, noise=0.05), **ONE),
    ),
    "tc.benchmark": (
        "4 dimensions",
        lambda k: tc.benchmark({"pcn": PCN}, linear(k), studies=["efficiency"], beside=(), **ONE),
    ),
    "tc.reference": (DIMENSIONS, lambda k: tc.reference(darcy(k, seed=int(rng.integers(2**31))))),
    "tc.lipschitz_study": (DIMENSIONS, lambda k: tc.lipschitz_study(darcy(k))),
    "tc.stability_study": (DIMENSIONS, lambda k: tc.stability_study(darcy(k))),
    "tc.hellinger_study": (DIMENSIONS, lambda k: tc.hellinger_study(darcy(k))),
    "tc.truncation_study": ("32 dimensions", lambda k: tc.truncation_study(darcy(4 * k))),
    "tc.contraction_study": (DIMENSIONS, lambda k: tc.contraction_study(darcy(k))),
    "tc.discretisation_study": (
        "64 samples",
        lambda k: tc.discretisation_study([darcy(1, mesh=n) for n in (16, 32, 64)], samples=64 * k),
    ),
    "tc.attack": (
        "200 examples",
        lambda k: tc.attack("", bounded(1), highest, 0, examples=200 * k),
    ),
    "tc.problem": ("64 cells", lambda k: darcy(1, mesh=64 * k)),
    "tc.make_target": (
        DIMENSIONS,
        lambda k: tc.make_target(np.sin, np.ones(8 * k), 1).jacobian(np.ones(8 * k)),
    ),
    "tc.as_jax": (DIMENSIONS, jax_gradient),
    "tc.fit_rate": ("8 levels", rate),
    "tc.plot": ("8 levels", lambda k: tc.plot(rate(k), Figure().add_subplot())),
    "tc.write_report": ("8 claims", lambda k: tc.write_report(results(k), "report")),
}


def seconds(job, k):
    start = perf_counter()
    job(k)
    return perf_counter() - start


def main(*words):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| job | what grows | usual | ten times |\n|---|---|--:|--:|")
    with TemporaryDirectory() as folder, chdir(folder), threadpool_limits(1):
        for name, (grows, job) in ROWS.items():
            if not words or any(word in name for word in words):
                _, usual, large = (seconds(job, k) for k in (1, 1, 10))
                print(f"| `{name}` | {grows} | {usual:.2g} | {large:.2g} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
