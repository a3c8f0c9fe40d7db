"""`theory-checks run [ID…] [FILE.py…]`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from solvers.errors import InputError
from theory_checks.runner.options import DECLARED, Options

INTERRUPTED = 130


def _option(name: str) -> Any:
    return Option(f"--{name}", metavar=DECLARED[name]["metavar"], help=DECLARED[name]["help"])


def command(
    claims: Annotated[
        list[str] | None,
        Argument(metavar="[ID]... [FILE.py]...", help="Ids or globs; files of your own claims."),
    ] = None,
    profile: Annotated[str, _option("profile")] = Options.profile,
    seed: Annotated[int, _option("seed")] = Options.seed,
    out: Annotated[Path, _option("out")] = Options.out,
    set: Annotated[list[str] | None, _option("set")] = None,
    workers: Annotated[int | None, _option("workers")] = None,
    scheduler: Annotated[str | None, _option("scheduler")] = None,
    reference: Annotated[Path | None, _option("reference")] = None,
    solver: Annotated[str | None, _option("solver")] = None,
    equation: Annotated[str | None, _option("equation")] = None,
    order: Annotated[float | None, _option("order")] = None,
) -> int:
    """Put claims on trial (all of ours by default), and write a report."""
    options = Options(
        profile, seed, out, set, workers, scheduler, reference, solver, equation, order
    )
    from rich.console import Console

    from theory_checks.evidence.results import exit_status
    from theory_checks.runner.registry import select
    from theory_checks.runner.session import Session, summarise

    session, interrupted = Session(select(claims or ()), options), False
    with closing(session):
        try:
            for count, result in enumerate(session.trials(session.jobs), 1):
                print(f"[{count}/{len(session.jobs)}] {result.id}: {result.verdict}", flush=True)
                session.save_progress()
        except KeyboardInterrupt:
            interrupted = True
        report = session.finish(interrupted)
    judged = [one for id, one in session.finished.items() if id not in session.refused]
    status = exit_status(one.verdict for one in judged)
    for result in session.finished.values() if status == 1 else judged:
        if result.verdict != "pass":
            print(f"\n{result.explain()}")
    summarise(Console(), session.results(), report)
    if interrupted:
        return INTERRUPTED
    if session.refused and status != 1:
        raise InputError(f"{session.refused[0]}: {session.finished[session.refused[0]].error}")
    return status
