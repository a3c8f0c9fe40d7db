"""A figure's caption: which case it is, what was measured, and how."""

import re
from collections.abc import Sequence

from theory_checks.evidence.bound import Bound
from theory_checks.evidence.curves import Curves
from theory_checks.evidence.rate import Rate
from theory_checks.reporting.bends import bends, fitted, only_an_average
from theory_checks.reporting.choices import Choices
from theory_checks.reporting.latex import latex
from theory_checks.reporting.plates import Plate
from theory_checks.reporting.style import variable
from theory_checks.reporting.wording import guides_of, sentence, slope_of

SCALES = {
    "algebraic": "on logarithmic axes",
    "logarithmic": "on axes where a power of the logarithm is straight",
    "exponential": "on axes where an exponential is straight",
}
GUIDES = {
    "paper": "Dashed: the paper's slope",
    "printed": "Dashed: the slope as printed",
    "our threshold": "Dotted: our own threshold (the paper names no exponent)",
    "sharp": "Dash-dotted: the sharp slope",
    "expected": "Dash-dotted: the expected slope",
    "corrected": "Dash-dotted: the corrected slope",
}


def figure_environment(name: str, text: str, wide: bool) -> str:
    kind = "figure*" if wide else "figure"
    return (
        f"\\begin{{{kind}}}\n\\centering\n"
        f"\\includegraphics[width=\\linewidth]{{figures/{name}}}\n"
        f"\\caption{{{latex(text)}}}\n"
        f"\\label{{fig:{name}}}\n\\end{{{kind}}}\n"
    )


def caption(plate: Plate, choices: Choices) -> str:
    parts = [plate.origin]
    told: set[str] = set()  # what holds for several panels is said at the first
    for place, panel in enumerate(plate.panels or [plate]):
        said = [text for text in _described(panel, choices) if text not in told]
        told.update(said)
        case = f"({letter(place)}) " if plate.panels else "Case: "
        parts += [case + sentence(variable(panel.title)), *said]
    return " ".join(filter(None, [*parts, variable(plate.settings), *plate.remarks]))


def letter(place: int) -> str:
    return chr(ord("a") + place)


def _described(plate: Plate, choices: Choices) -> list[str]:
    first, parts = plate.items[0], []
    if first.role == "control":
        parts.append("This is a control: a hypothesis is broken on purpose, so the test must fail.")
    if isinstance(first, Rate | Curves):
        x, y = choices.x_label or first.x_label, choices.y_label or first.y_label
        scale = f", {SCALES[first.law]}" if isinstance(first, Rate) else ""
        parts.append(f"The figure shows {variable(y)} against {variable(x)}{scale}.")
    if isinstance(first, Rate):
        layers = [[r for r in items if isinstance(r, Rate)] for items in plate.layers.values()]
        parts += _points([rates[0] for rates in layers], choices) + _guides(layers, choices)
    elif isinstance(first, Bound):
        parts += _ratios(first, alone=list(plate.layers) == [""])
    notes = dict.fromkeys(sentence(item.note) for item in plate.items)
    return parts + [re.sub(r"^[a-z](?=[a-z]+ )", lambda first: first[0].upper(), n) for n in notes]


def _points(series: Sequence[Rate], choices: Choices) -> list[str]:
    measured, parts = [rate for rate in series if not rate.formula], []
    if any(any(rate.stderr or ()) for rate in measured):
        parts.append("Bars are ± 2 standard errors.")
    if any(rate.left_out for rate in measured):
        parts.append("Hollow points were not fitted.")
    straight = [rate for rate in measured if not bends(rate)]
    if len(series) == 1:
        (rate,) = series
        if straight:
            how = f"A least-squares fit to {fitted(rate).sum()} points gives the slope"
            parts.append(f"{how} {slope_of(rate)} (95% interval).")
        elif measured and only_an_average(rate):
            parts.append(f"The points bend, with local slopes from {slope_of(rate)}.")
        elif measured:
            parts.append(f"The estimated slope, {slope_of(rate)}, is not that of the points.")
    else:
        if straight and choices.legend != "none":
            parts.append("The legend gives least-squares slopes with their 95% intervals.")
        if len(straight) < len(measured):
            parts.append("Points that bend have no fitted line.")
        if any(map(only_an_average, measured)):
            parts.append("A range of slopes is that of the local ones.")
    return parts


def _guides(layers: Sequence[Sequence[Rate]], choices: Choices) -> list[str]:
    curves, slopes = [], []
    for rates in layers:
        predicted = any(rate.predicted_y for rate in rates)
        if predicted and choices.shows("sharp"):
            curves = ["Dash-dotted: the predicted curve."]
        for guide in guides_of(rates):
            option, text = guide.option, GUIDES[guide.whose]
            if choices.shows(option) and not (option == "sharp" and (predicted or bends(rates[0]))):
                slopes.append(f"{text}, {guide.value}." if len(layers) == 1 else f"{text}.")
    if slopes or choices.slopes:
        slopes.append("A straight guide shows only a slope; its height is arbitrary.")
    return [*curves, *dict.fromkeys(slopes)]


def _ratios(bound: Bound, alone: bool) -> list[str]:
    shape = "The histogram shows" if alone else "Each curve is the cumulative distribution of"
    parts = [f"{shape} the inequality's left side over its right side."]
    if alone:
        parts.append(f"Over {len(bound.ratios)} inputs the largest ratio is {bound.largest:.4g}.")
    parts.append("The inequality holds to the left of the dashed line.")
    if bound.witness is not None:
        parts.append("The triangle marks the witness, an input known to come close to the bound.")
    return parts
