"""Whole jobs, in wall-clock time, against a released version in the same environment.

    python -m benchmarks.jobs COMMIT [JOB …]

Each version starts each job with an empty cache. Some jobs are then repeated, warm. Firedrake's own
compiled kernels stay on disk, except for the catalogue, whose first run is that of a new machine.
`plot` redraws the released version's reference results, which both can read.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).parents[1]
COMMAND = "import sys; from theory_checks.runner.cli import main; sys.exit(main())"
SOLVE = "import theory_checks as tc; t = tc.problem('robin-stokes'); t.forward(t.prior_mean)"
JOBS = {
    "catalogue": [COMMAND, "run", "--out", "out"],
    "validate": [COMMAND, "validate", "student-pcn", "--problem", "robin-laplace"],
    "plot": [COMMAND, "plot", "results.json", "--out", "out"],
    "first-stokes": [SOLVE],
}
WARMED = "catalogue", "validate"
FIREDRAKE_CACHES = "PYOP2_CACHE_DIR", "FIREDRAKE_TSFC_KERNEL_CACHE_DIR", "XDG_CACHE_HOME"


def seconds(job, source, results):
    with TemporaryDirectory() as folder:
        shutil.copy(results, folder)
        paths = {
            "PYTHONPATH": os.pathsep.join([str(source), str(source / "solvers")]),
            "THEORY_CHECKS_CACHE": f"{folder}/cache",
        }
        if job == "catalogue":
            paths |= {name: f"{folder}/{name}" for name in FIREDRAKE_CACHES}
        for _ in range(2 if job in WARMED else 1):
            command, start = [sys.executable, "-c", *JOBS[job]], perf_counter()
            subprocess.run(
                command, cwd=folder, env=os.environ | paths, check=True, capture_output=True
            )
            yield perf_counter() - start


def main(commit, *jobs):
    with TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", commit], cwd=ROOT, check=True, capture_output=True
        )
        subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
        results = Path(folder, "reports/reference/results.json")
        print(f"| job | {commit} | now | ratio |\n|---|--:|--:|--:|")
        for job in jobs or JOBS:
            runs = [list(seconds(job, source, results)) for source in (Path(folder), ROOT)]
            for name, then, now in zip((job, f"{job}, warm"), *runs, strict=False):
                print(f"| {name} | {then:.1f} s | {now:.1f} s | {then / now:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
