"""A run's folder: results.json, index.html, and each figure and table as files."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from solvers.errors import InputError
from theory_checks.evidence.claim import Map
from theory_checks.evidence.drift import compare
from theory_checks.evidence.results import Results
from theory_checks.reporting.folder import REPORT, claim_folder, publish
from theory_checks.reporting.plates import plates_of


def write_report(
    results: Results,
    out: str | Path,
    *,
    reference: Results | None = None,
    map: Map = map,
    formats: Sequence[str] = ("pdf", "png"),
    title: str = "Theory checks",
    attachments: Mapping[str, bytes] | None = None,
) -> Path:
    """Write the report into the folder `out`, and return the path of its index.html.

    results.json is saved before anything is drawn. The earlier page and its figures stay until
    all the new ones are ready. `map` spreads the drawing over a pool. `attachments` are further
    files, by name.
    """
    if not isinstance(results, Results):
        raise InputError(f"write_report needs a Results, not a {type(results).__name__}")
    attachments = dict(attachments or {})
    out = claim_folder(out, [*REPORT, *attachments])
    files = {"results.json": results.model_dump_json().encode() + b"\n", **attachments}
    publish(out, files)

    from theory_checks.reporting.exhibits import exhibit
    from theory_checks.reporting.figures import Look
    from theory_checks.reporting.page import page

    plates = {claim.id: plates_of({"": claim}) for claim in results.claims}
    make = partial(exhibit, look=Look(tuple(formats)), preview=True)
    made = iter(map(make, [plate for own in plates.values() for plate in own]))
    exhibits = {id: [(plate, next(made)) for plate in own] for id, own in plates.items()}
    for own in exhibits.values():
        for _, one in own:
            files |= one.files
    changes = None
    if reference is not None and any(claim.id in plates for claim in reference.claims):
        # A run of a few claims has not lost the others.
        changes = [change for change in compare(reference, results) if change.claim in plates]
    files["index.html"] = page(results, exhibits, changes, title, list(attachments)).encode()
    publish(out, files, prune=True)
    return out / "index.html"
