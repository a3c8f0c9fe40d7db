"""Two workers against one, on a single long claim:  ./pixiw run python -m benchmarks.workers"""

import subprocess
from tempfile import TemporaryDirectory
from time import perf_counter

import theory_checks as tc


def run(workers: int, samples: int):
    with TemporaryDirectory() as out:
        command = f"theory-checks run ds-kl-weak-error --workers {workers} --set samples={samples}"
        start = perf_counter()
        subprocess.run([*command.split(), "--out", out], capture_output=True)
        return perf_counter() - start, tc.load_results(f"{out}/results.json").claims[0].evidence


if __name__ == "__main__":
    run(2, 192)  # fills the caches
    (one, serial), (two, spread) = run(1, 15_360), run(2, 15_360)
    print(f"one worker {one:.0f} s, two {two:.0f} s: {one / two:.2f}×; equal: {serial == spread}")
