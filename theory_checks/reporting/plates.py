"""Which items of evidence share a figure and a table."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import ClaimResult, Evidence


@dataclass(frozen=True)
class Plate:
    """One figure. A layer is the items that judge one set of points, under its legend label."""

    name: str
    layers: dict[str, list[Evidence]]

    @property
    def items(self) -> list[Evidence]:
        return [item for layer in self.layers.values() for item in layer]


def grouped(evidence: Iterable[Evidence]) -> list[list[Evidence]]:
    """Rates fitted to the same points go together; every other item stands alone."""
    groups: dict[object, list[Evidence]] = {}
    for index, item in enumerate(evidence):
        key = repr((item.x, item.y, item.law, item.left_out)) if isinstance(item, Rate) else index
        groups.setdefault(key, []).append(item)
    return list(groups.values())


def plates_of(runs: Mapping[str, ClaimResult]) -> list[Plate]:
    """The plates of one claim, with the runs of it laid over each other, matched by title."""
    layers: dict[object, dict[str, list[Evidence]]] = {}
    for label, claim in runs.items():
        seen: Counter[object] = Counter()
        for group in grouped(claim.evidence):
            key = (group[0].kind, group[0].title, getattr(group[0], "law", None))
            seen[key] += 1
            layers.setdefault((key, seen[key]), {})[label] = group
    return [Plate(f"{claim.id}-{n}", found) for n, found in enumerate(layers.values(), start=1)]
