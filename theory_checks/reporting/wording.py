"""What evidence is called in legends, captions and the page, so that all three agree."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Literal, NamedTuple

from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.reporting.bends import only_an_average, slope_range

type Whose = Literal["paper", "sharp", "expected", "our threshold", "printed", "corrected"]


class Guide(NamedTuple):
    """A slope that a rate is held to."""

    whose: Whose
    slope: float
    value: str  # as in "≤ −1.5"

    @property
    def option(self) -> str:
        """The word that chooses it, among a figure's `guides`."""
        if self.whose in ("paper", "printed"):
            return "paper"
        return "threshold" if self.whose == "our threshold" else "sharp"

    def __str__(self) -> str:
        return f"{self.whose} {self.value}"


def signed(value: float, spec: str = ".3g") -> str:
    return format(value, f"z{spec}").replace("-", "−")


def guides_of(rates: Iterable[Rate]) -> list[Guide]:
    """Those of rates that share their points."""
    rates, guides = list(rates), []
    for rate in rates:
        slope, margin = rate.predicted, ""
        if slope is None and rate.low is not None and rate.high is not None:
            slope, margin = (rate.low + rate.high) / 2, f" ± {(rate.high - rate.low) / 2:.2g}"
        if slope is None:
            continue
        relation = ""
        if (rate.low is None) != (rate.high is None):
            relation = "≤ " if rate.low is None else "≥ "
        guides.append(Guide(_whose(rate, rates), slope, f"{relation}{signed(slope)}{margin}"))
    return list(dict.fromkeys(guides))


def _whose(rate: Rate, together: list[Rate]) -> Whose:
    if rate.our_threshold:
        return "our threshold"
    if rate.role == "erratum":
        return "printed" if rate.refuted else "corrected"
    if rate.role == "paper":
        return "paper"
    if rate.role == "sharp" and any(other.role == "paper" for other in together):
        return "sharp"
    return "expected"


def slope_of(rate: Rate) -> str:
    """The slope with its interval. A formula has no interval, and points that bend no one slope."""
    if not math.isfinite(rate.slope):
        return "no slope"
    if only_an_average(rate):
        return " to ".join(signed(end, ".2f") for end in slope_range(rate))
    digits = ".3f" if rate.interval[1] - rate.interval[0] < 0.02 else ".2f"
    if rate.law == "exponential" and abs(rate.slope) < 0.1:
        digits = ".2g"
    if rate.formula:
        return signed(rate.slope, digits)
    low, high = (signed(end, digits) for end in rate.interval)
    return f"{signed(rate.slope, digits)} [{low}, {high}]"


def role(item: Evidence) -> str:
    return "our threshold" if isinstance(item, Rate) and item.our_threshold else item.role


def finding(item: Evidence) -> str:
    """The item's own, with a warning if its slope is only an average."""
    if isinstance(item, Rate) and only_an_average(item):
        return f"{item.finding()}. The points bend, with local slopes from {slope_of(item)}"
    return item.finding()


def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def cautions(layers: dict[str, list[Evidence]]) -> list[str]:
    """What must stay with the numbers wherever they go: that they are a formula's, or in doubt.

    Series that share a doubt but for its numbers share a sentence.
    """

    def whose(labels: Collection[str]) -> str:
        return "" if len(labels) == len(layers) else f" ({'; '.join(labels)})"

    formulas = [label for label, items in layers.items() if items[0].formula]
    found = [f"From a formula, not measured{whose(formulas)}."] if formulas else []
    doubts: dict[str, dict[str, list[str]]] = {}  # by their words, and then by series
    for label, items in layers.items():
        for doubt in dict.fromkeys(doubt for item in items for doubt in item.reservations()):
            words = re.sub(r"\d[-+.\de]*", "", doubt)
            doubts.setdefault(words, {}).setdefault(label, []).append(doubt)
    for alike in doubts.values():
        first, *others = dict.fromkeys(chain.from_iterable(alike.values()))
        found.append(f"In doubt{whose(alike)}: {'for one, ' if others else ''}{sentence(first)}")
    return found
