"""`theory-checks validate`: does a sampler, a kernel or a file of draws follow the posterior?"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from solvers.errors import InputError
from theory_checks.runner.arguments import load_function, parse_settings

if TYPE_CHECKING:
    from theory_checks.validation.result import Validation


def command(
    sampler: Annotated[
        str | None,
        Argument(
            metavar="[FILE.py:FUNCTION]",
            help="A sampler (target, n_draws, rng), or the name of ours.",
        ),
    ] = None,
    draws: Annotated[
        Path | None, Option(help="Judge stored draws: .npy, .npz, .nc or CSV.")
    ] = None,
    kernel: Annotated[
        bool, Option("--kernel", help="The function is a kernel (target, x, rng).")
    ] = False,
    problem: Annotated[str | None, Option(help="By default, the standard set.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="An option of the problem.")
    ] = None,
    seed: Annotated[int, Option(help="Of the sampler's random numbers.")] = 0,
    tolerance: Annotated[float, Option(help="Error allowed in means (sd) and spreads.")] = 0.0,
    budget: Annotated[
        int | None, Option(help="Most solves for each problem. [default: 3000000]")
    ] = None,
    n_draws: Annotated[
        int | None, Option(help="Length of each call; by default, a pilot's choice.")
    ] = None,
    axes: Annotated[
        str | None, Option(help="Order of the draws' axes, as in draw,chain,dim.")
    ] = None,
    variable: Annotated[str | None, Option(help="Which arrays or columns hold the draws.")] = None,
    profile: Annotated[
        Literal["quick", "paper"] | None, Option(help="paper adds rates, scaling and calibration.")
    ] = None,
    out: Annotated[Path | None, Option(help="Write a report into this folder.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> int:
    """Judge a sampler, or its stored draws, against the posterior."""
    import sys
    from contextlib import redirect_stdout

    import theory_checks as tc
    from solvers.errors import options_of
    from theory_checks.evidence.results import exit_status
    from theory_checks.reporting.folder import REPORT, claim_folder

    if (sampler is None) == (draws is None) or (kernel and draws is not None):
        raise InputError("give either FILE.py:FUNCTION or --draws FILE")
    if problem is None and (draws is not None or settings):
        raise InputError(f"{'--set' if draws is None else '--draws'} needs --problem NAME")
    judge: Any = tc.validate_draws if draws else tc.validate_kernel if kernel else tc.validate
    given = {
        "budget": budget,
        "n_draws": n_draws,
        "axes": axes,
        "variable": variable,
        "profile": profile,
    }
    options = {name: value for name, value in given.items() if value is not None}
    for name in options.keys() - options_of(judge).keys():
        kind = "stored draws" if draws else "a kernel" if kernel else "a sampler"
        raise InputError(f"--{name.replace('_', '-')} does not apply to {kind}")
    if out is not None:
        claim_folder(out, REPORT)  # refuse a bad folder before the work
    with redirect_stdout(sys.stderr):  # whatever the user's code prints
        subject = draws if sampler is None else _function(sampler)
        target = None if problem is None else tc.problem(problem, **parse_settings(settings))
        result = judge(subject, target, seed=seed, tolerance=tolerance, **options)
    print(json.dumps(_plain(result), allow_nan=False) if as_json else result, flush=True)
    if out is not None:
        page = tc.write_report(result.results, out, title=f"Validation of {sampler or draws}")
        print(f"report: {page}", file=sys.stderr if as_json else sys.stdout)
    return exit_status([result.verdict])


def _function(address: str) -> Any:
    from solvers.errors import unknown
    from solvers.samplers import SAMPLERS
    from theory_checks.validation.faulty import FAULTY

    if ":" in address or address.endswith(".py"):
        return load_function(address)
    if address not in (ours := {**SAMPLERS, **FAULTY}):
        raise unknown("sampler (yours is written FILE.py:FUNCTION):", address, ours)
    return ours[address]


def _plain(result: "Validation") -> dict[str, Any]:
    trials = [
        {
            "id": trial.claim.id,
            "verdict": trial.claim.verdict,
            "reasons": trial.reasons,
            "solves": trial.solves,
            "draws": trial.draws,
            "errors": [asdict(error) for error in trial.errors],
        }
        for trial in result.trials
    ]
    return {"verdict": result.verdict, "draws_needed": result.draws_needed, "trials": trials}
