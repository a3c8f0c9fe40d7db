"""A rate: points with error bars, the fit and its interval, and the slopes it is held to."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from theory_checks.evidence.fitting import abscissa
from theory_checks.evidence.rate import Rate
from theory_checks.reporting import style
from theory_checks.reporting.bends import bends, drawable, fitted, only_an_average
from theory_checks.reporting.choices import Choices
from theory_checks.reporting.wording import Guide, guides_of, signed, slope_of
from theory_solvers.arrays import Array

# By a guide's option: its colour beside one series, and its dashes.
GUIDES = {
    "paper": ("black", style.DASHED),
    "threshold": ("0.4", style.DOTTED),
    "sharp": ("#D55E00", style.DASH_DOTTED),
}
USERS_DASHES = (0, (8, 2)), (0, (3, 1)), (0, (8, 1.5, 1, 1.5, 1, 1.5))
LIFT = 0.06  # of a guide above the points, as a share of their range


def draw_rates(ax: Axes, rates: Sequence[Rate], label: str, index: int, choices: Choices) -> None:
    """Draw rates that share their points. A labelled series is one of several, and says less."""
    rate, colour = rates[0], style.colour(index)
    _scale(ax, rate, np.array(rate.x)[drawable(rate)])
    _points(ax, rate, label, index)
    kept = fitted(rate)
    if kept.sum() < 2 or not np.isfinite([rate.slope, rate.intercept]).all():
        if not label:  # else the legend says so
            ax.text(0.5, 0.9, "no slope can be fitted", ha="center", transform=ax.transAxes)
        return
    order = np.argsort(np.array(rate.x)[kept])
    x, y = np.array(rate.x)[kept][order], np.array(rate.y)[kept][order]
    span, bent = x[[0, -1]], bends(rate)
    t = abscissa(span, rate.law)
    ends = y[[0, -1]] if bent else np.exp(rate.intercept + rate.slope * t)
    straight = not bent and not rate.formula
    if straight and choices.shows("fit"):
        ax.plot(span, ends, color=colour, lw=0.9, label="" if label else f"fit {slope_of(rate)}")
        _wedge(ax, rate, span, colour)
    elif not rate.formula:
        name = f"{'local slopes' if only_an_average(rate) else 'slope'} {slope_of(rate)}"
        has_curve = choices.shows("sharp") and any(one.predicted_y for one in rates)
        joined = {"lw": 0.5, "alpha": 0.6} if bent and not has_curve else {"ls": ""}
        _line(ax, x, y, color=colour, label="" if label else name, **joined)
    predicted = choices.shows("sharp") and _prediction(ax, rates, colour if label else None)
    guides = [guide for guide in guides_of(rates) if choices.shows(guide.option)]
    if predicted or bent:  # the curve stands for the sharp slope, and a bend has none
        guides = [guide for guide in guides if guide.option != "sharp"]
    _guides(ax, guides, span, t, ends, colour if label else None)
    for slope, dashes in zip(choices.slopes if index == 0 else (), cycle(USERS_DASHES)):
        line = _through(slope, t, ends, -LIFT)
        _line(ax, span, line, color="0.3", ls=dashes, label=f"slope {signed(slope)}", gid="key")
    if y.max() < 2 * y.min():  # a flat line should look flat
        ax.update_datalim([(span[0], ends.mean() / 1.4), (span[0], ends.mean() * 1.4)])
        ax.autoscale_view()
    if straight and not label and choices.shows("triangle"):
        _triangle(ax, rate, t)


def _line(ax: Axes, x: Array, y: Array, **looks: Any) -> None:
    ax.plot(x, y, **{"lw": 0.9, **looks})


def _points(ax: Axes, rate: Rate, label: str, index: int) -> None:
    """Markers are for measurements. A formula's values are joined by a line, and have none."""
    x, y, shown, kept = np.array(rate.x), np.array(rate.y), drawable(rate), fitted(rate)
    colour, slope = style.colour(index), slope_of(rate)
    if rate.formula:
        name = f"{label} (formula): {slope}" if label else f"formula, slope {slope}"
        order = np.argsort(x[shown])
        _line(ax, x[shown][order], y[shown][order], color=colour, lw=1.4, label=style.plain(name))
        return
    error = np.zeros_like(y) if rate.stderr is None else np.array(rate.stderr)
    name = "measured ± 2 s.e." if error.any() else "measured"
    name = f"{style.plain(style.variable(label), 34)}: {slope}" if label else name
    looks = {"ls": "", "color": colour, "marker": style.marker(index), "mew": 0.8, "zorder": 3}
    _line(ax, x[kept], y[kept], label=name, **looks)
    if (hollow := shown & ~kept).any():
        _line(ax, x[hollow], y[hollow], mfc="white", label="" if label else "not fitted", **looks)
    if error.any():
        ends = np.maximum(y - 2 * error, y / 10), y + 2 * error
        style.bars(ax, x[shown], ends[0][shown], ends[1][shown], colour)


def _scale(ax: Axes, rate: Rate, levels: Array) -> None:
    style.logarithmic(ax, "y")
    if rate.law == "algebraic":
        style.logarithmic(ax, "x", levels.tolist())
    elif rate.law == "logarithmic" and len(levels):
        side = np.sign(np.log(levels[0]))
        ax.set_xscale(
            "function",
            functions=(
                lambda x: side * np.log(np.maximum(side * np.log(np.maximum(x, 1e-300)), 1e-9)),
                lambda t: np.exp(side * np.exp(np.minimum(side * t, 6.5))),
            ),
        )
        style.label_logarithmic(ax.xaxis)
        ends = np.log10([levels.min(), levels.max()])
        if np.ptp(ends) > 3:  # even steps along this axis
            ax.set_xticks(np.unique(10 ** np.round(np.geomspace(ends[0], ends[1], 5))))
    scale = " (ln ln scale)" if rate.law == "logarithmic" else ""
    style.label_axes(ax, style.variable(rate.x_label) + scale, rate.y_label)


def _level(t: Array, rate: Rate) -> Array:
    """The inverse of `abscissa`."""
    if rate.law == "logarithmic":
        return np.exp(np.sign(np.log(rate.x[0])) * np.exp(t))
    return np.exp(t) if rate.law == "algebraic" else t


def _wedge(ax: Axes, rate: Rate, span: Array, colour: str) -> None:
    """The lines through the fit's middle whose slopes lie in its interval."""
    first, last = abscissa(span, rate.law)
    t = np.linspace(first, last, 3)
    middle = rate.intercept + rate.slope * t[1]
    low, high = (np.exp(middle + np.clip(end * (t - t[1]), -300, 300)) for end in rate.interval)
    x = _level(t, rate)
    ax.fill(np.r_[x, x[::-1]], np.r_[low, high[::-1]], color=colour, alpha=0.18, lw=0)


def _prediction(ax: Axes, rates: Sequence[Rate], series_colour: str | None) -> bool:
    """The predicted curve, at its own height, if there is one."""
    rate = next((rate for rate in rates if rate.predicted_y), None)
    if rate is None:
        return False
    order, colour = np.argsort(rate.x), series_colour or GUIDES["sharp"][0]
    x, y = np.array(rate.x)[order], np.array(rate.predicted_y)[order]
    name = "" if series_colour else "predicted"
    _line(ax, x, y, color=colour, ls=style.DASH_DOTTED, label=name, zorder=2.5)
    if series_colour:
        style.key(ax, "predicted", ls=style.DASH_DOTTED)
    return True


def _guides(
    ax: Axes, guides: list[Guide], span: Array, t: Array, ends: Array, series_colour: str | None
) -> None:
    """Each slope, a little above the points. Only its direction has a meaning."""
    for place, guide in enumerate(guides):
        colour, dashes = GUIDES[guide.option]
        parallel = sum(np.isclose(guide.slope, other.slope, 0.05) for other in guides[place + 1 :])
        line = _through(guide.slope, t, ends, LIFT * (1 + parallel))
        if series_colour:
            _line(ax, span, line, color=series_colour, ls=dashes, lw=0.7)
            style.key(ax, guide.whose, ls=dashes)
        else:
            _line(ax, span, line, color=colour, ls=dashes, label=str(guide))


def _through(slope: float, t: Array, ends: Array, lift: float) -> Array:
    """A line that starts beside the higher end of the points."""
    top = int(ends[1] > ends[0])
    rise = lift * max(np.ptp(np.log(ends)), 1) + np.clip(slope * (t - t[top]), -300, 300)
    line: Array = ends[top] * np.exp(rise)
    return line


def _triangle(ax: Axes, rate: Rate, ends: Array) -> None:
    """The fitted slope as a right triangle under the line."""
    rise = abs(rate.slope * (ends[1] - ends[0]))
    if rise < 0.25 * np.ptp(np.log(ax.get_ylim())):
        return
    t = ends[0] + (ends[1] - ends[0]) * np.array([0.4, 0.65])
    ordinates = rate.intercept + rate.slope * t - 0.14 * rise
    high = int(ordinates[1] > ordinates[0])
    x, y = _level(t, rate), np.exp(ordinates)
    ax.plot([*x, x[high], x[0]], [*y, y.min(), y[0]], color="0.35", lw=0.6)
    below = style.moved(ax.transData, ax, 0, -2)
    middle = float(_level(t.mean(), rate))
    ax.text(middle, y.min(), "1", ha="center", va="top", size="small", transform=below)
    side, shift = ("left", 3) if x[high] > x[1 - high] else ("right", -3)
    ax.text(
        x[high], np.exp(ordinates.mean()), f"{abs(rate.slope):.3g}", ha=side, va="center",
        size="small", transform=style.moved(ax.transData, ax, shift, 0),
    )  # fmt: skip
