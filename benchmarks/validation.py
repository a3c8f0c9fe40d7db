"""How often `validate` passes right samplers and fails faulty ones.

    python -m benchmarks.validation linear-gaussian 300
    python -m benchmarks.validation darcy-1d 20

Further arguments keep only the rows of those names. The exit status is 1 if a right sampler
passes under 95% of the seeds, a faulty one fails under 95%, or over 1% of all right runs fail.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np

import theory_checks as tc
from theory_checks.validation.targets import STANDARD
from theory_solvers.samplers import SAMPLERS

CHAINS = {"pass": 32, "fail": 16}
WARMUP = 100
STORED = {"n_draws": 8000, "chains": 32, "warmup": WARMUP}

type Judge = Callable[..., tc.Validation]


def importance(target, n_draws, rng):
    x = target.sample_prior(4 * n_draws, rng)
    return x, target.log_likelihood(x)


def stored(sampler, target, seed):
    draws = sampler(target, rng=np.random.default_rng(seed), **STORED)
    return tc.validate_draws(draws, target, seed=seed)


def kernel(target, x, rng, contraction=0.8):
    """One step of pCN, which is right if the contraction is √(1 − 0.6²)."""
    y = target.prior_mean + contraction * (x - target.prior_mean)
    y = y + 0.6 * target.prior_std * rng.standard_normal(target.dim)
    there, here = target.log_likelihood(np.array([y, x]))
    return y if np.log(rng.random()) < there - here else x


def rows(target: tc.Target) -> dict[str, tuple[str, Judge]]:
    """For each name, the verdict that is due and the function of a seed that judges it."""
    # Mishandling the prior mean is no fault where that mean is 0.
    shifted = target if target.prior_mean.any() else target.but(prior_mean=target.prior_std / 2)
    # Nor is keeping to a coarse mesh that is accurate.
    poor = tc.problem("darcy-poor-coarse") if target.cost > 1 else target
    elsewhere = {"prior-mean-ignored": shifted, "prior-mean-added": shifted, "coarse-only": poor}
    found = {"importance": ("pass", partial(tc.validate, importance, target))}
    for due, samplers in (("pass", SAMPLERS), ("fail", tc.FAULTY)):
        for name, sampler in samplers.items():
            configured = partial(sampler, chains=CHAINS[due], warmup=WARMUP)
            found[name] = due, partial(tc.validate, configured, elsewhere.get(name, target))
    found["stored-pcn"] = "pass", partial(stored, SAMPLERS["pcn"], target)
    found["stored-spread-small"] = "fail", partial(stored, tc.FAULTY["spread-small"], target)
    found["kernel-pcn"] = "pass", partial(tc.validate_kernel, kernel, target)
    wrong = partial(kernel, contraction=0.4)
    found["kernel-contraction-wrong"] = "fail", partial(tc.validate_kernel, wrong, target)
    return found


def worst(result: tc.Validation, kind: str) -> float:
    return max(abs(error.value - error.truth) for error in result.errors if error.kind == kind)


def main(problem: str, seeds: str, *names: str) -> int:
    target = tc.problem(problem, **STANDARD.get(problem, {}))
    missed, right = False, Counter()
    print("| sampler | due | pass | fail | inconclusive | mean | spread | solves | s | causes |")
    print("|---" * 10 + "|")
    for name, (due, judge) in rows(target).items():
        if names and name not in names:
            continue
        start, verdicts, sizes, causes = process_time(), Counter(), [], Counter()
        for seed in range(int(seeds)):
            result = judge(seed=seed)
            verdicts[result.verdict] += 1
            causes.update(re.sub(r"(\.\d)\d", r"\1…", cause) for cause in result.causes)
            sizes.append((worst(result, "mean"), worst(result, "spread"), result.trials[0].solves))
        mean, spread, solves = np.median(sizes, axis=0)
        counts = " | ".join(str(verdicts[v]) for v in ("pass", "fail", "inconclusive"))
        costs = f"{solves:,.0f} | {(process_time() - start) / int(seeds):.2f} | {dict(causes)}"
        print(f"| {name} | {due} | {counts} | {mean:.2f} | {spread:.1%} | {costs} |", flush=True)
        missed |= verdicts[due] < 0.95 * int(seeds)
        right += verdicts if due == "pass" else Counter()
    print(f"\nRight samplers: {dict(right)}")
    return int(missed or right["fail"] > 0.01 * right.total())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
