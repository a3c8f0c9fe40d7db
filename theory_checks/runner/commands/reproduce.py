"""`theory-checks reproduce [PART…]`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from solvers.errors import unknown
from theory_checks.runner.options import Options


def command(
    parts: Annotated[
        list[str] | None,
        Argument(
            metavar="[PART]...",
            help="figures (the default), contraction, coverage or all; or one set-up of a part, "
            "as in figures-laplace or coverage-stokes.",
        ),
    ] = None,
    seed: Annotated[int, Option(help="The seed of the data and the chains.")] = 0,
    out: Annotated[Path, Option(help="The report's folder.")] = Path("reports/reproduce"),
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="mesh, ess, pcn, replicates or data_sets."),
    ] = None,
    workers: Annotated[int | None, Option(help="Processes; by default, one a core.")] = None,
) -> int:
    """Redraw the Robin experiments of RSGK Section 4, or go beyond them."""
    from rich.console import Console

    from theory_checks.evidence.claim import Claim
    from theory_checks.evidence.results import exit_status
    from theory_checks.runner.replay import replay
    from theory_checks.runner.session import Session, summarise
    from theory_checks.studies.section4.trials import TRIALS

    chosen: dict[str, Claim] = {}
    for part in parts or ["figures"]:
        found = {
            id: t for id, t in TRIALS.items() if part == "all" or f"{id}-".startswith(f"{part}-")
        }
        if not found:
            raise unknown("part", part, ["all", *(id.partition("-")[0] for id in TRIALS), *TRIALS])
        chosen |= found
    options = Options(seed=seed, out=out, set=settings, workers=workers)
    with closing(Session(list(chosen.values()), options)) as session:
        typed = replay("reproduce")
        session.jobs = {id: replace(job, replay=typed) for id, job in session.jobs.items()}
        try:  # Stokes takes longest, so it starts first
            for result in session.trials(sorted(chosen, key=lambda id: "stokes" not in id)):
                print(
                    result.explain() if result.verdict != "pass" else f"{result.id}: pass",
                    flush=True,
                )
        except KeyboardInterrupt:
            print(f"interrupted; what was finished is in {session.finish(interrupted=True)}")
            return 130
        summarise(Console(), session.results(), session.finish())
    if len(session.refused) == len(chosen):
        return 2
    return exit_status(result.verdict for result in session.finished.values())
