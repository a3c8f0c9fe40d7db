"""Everything that one plate contributes to a report: its figure, its data and its table."""

from dataclasses import dataclass, field

from theory_checks.reporting.figures import Look, render
from theory_checks.reporting.plates import Plate
from theory_checks.reporting.tables import Column, as_csv, as_latex, as_markdown, table_of


@dataclass
class Exhibit:
    files: dict[str, bytes] = field(default_factory=dict)  # by path in the output folder
    table: list[Column] = field(default_factory=list)  # if it is short enough to be read
    preview: bytes = b""  # a small PNG, for the page
    trouble: str = ""


def exhibit(plate: Plate, look: Look, preview: bool = False) -> Exhibit:
    """A plate that cannot be drawn says why, so that it costs no other plate its place."""
    made, kind = Exhibit(), plate.items[0].kind
    try:
        if not (table := table_of(plate)):
            return made
        if kind in ("rate", "values"):
            made.table = table
            for name, write in (("tex", as_latex), ("md", as_markdown), ("csv", as_csv)):
                made.files[f"tables/{plate.name}.{name}"] = write(table).encode()
        if kind != "values":
            made.files[f"figures/{plate.name}.csv"] = as_csv(table).encode()
            drawn = render(plate, look, preview)
            made.files |= {f"figures/{plate.name}.{name}": drawn[name] for name in look.formats}
            made.preview = drawn["png"] if preview else b""
    except (ValueError, IndexError, ArithmeticError, RuntimeError) as error:
        made.trouble = f"{plate.name} cannot be drawn: {' '.join(str(error).split())[:200]}"
    return made
