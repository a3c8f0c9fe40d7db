"""A plate as files at a journal's column width."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from solvers.errors import InputError, unknown
from theory_checks.evidence.bound import Bound
from theory_checks.reporting import font
from theory_checks.reporting.axes import draw
from theory_checks.reporting.bounds import draw_worst, panels
from theory_checks.reporting.plates import Plate
from theory_checks.reporting.style import FIXED, RC, WIDTHS

# Without dates, the same evidence gives the same bytes.
METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "png": {},
    "svg": {"Date": None},
}


@dataclass(frozen=True)
class Look:
    """`style` is a Matplotlib style's name or file, applied over ours."""

    formats: tuple[str, ...] = ("pdf", "png")
    width: str = "one-column"
    style: str | None = None

    def __post_init__(self) -> None:
        for name in set(self.formats) - set(METADATA):
            raise unknown("format", name, METADATA)
        if self.width not in WIDTHS:
            raise unknown("width", self.width, WIDTHS)
        try:
            with self.applied():
                pass
        except OSError:
            raise unknown("style", self.style, matplotlib.style.available) from None
        except UnicodeError:
            raise InputError(f"{self.style} is not a Matplotlib style file") from None

    @contextmanager
    def applied(self) -> Iterator[None]:
        font.register()
        with matplotlib.style.context(["default", RC, self.style or {}, FIXED]):
            yield


def render(plate: Plate, look: Look) -> dict[str, bytes]:
    """The figure in each format."""
    files = {}
    with look.applied(), np.errstate(all="ignore"):
        figure = _compose(plate, WIDTHS[look.width])
        for name in look.formats:
            buffer = BytesIO()
            figure.savefig(buffer, format=name, metadata=METADATA[name])
            files[name] = buffer.getvalue()
    return files


def _compose(plate: Plate, width: float) -> Figure:
    first, wide = plate.items[0], width > 5
    pictures = panels(first) if isinstance(first, Bound) and len(plate.layers) == 1 else []
    figure = Figure(dpi=RC["savefig.dpi"])
    FigureCanvasAgg(figure)
    if not pictures:
        height, axes = 3.4 if wide else 2.3, [figure.add_subplot()]
    elif wide:
        height, axes = 2.2, list(figure.subplots(1, 1 + len(pictures)))
    else:
        grid = figure.add_gridspec(2, len(pictures))
        cells = [grid[0, :], *(grid[1, column] for column in range(len(pictures)))]
        height, axes = 3.1, [figure.add_subplot(cell) for cell in cells]
    for index, (label, items) in enumerate(plate.layers.items()):
        draw(axes[0], items, label, index)
    for ax, shown in zip(axes[1:], pictures, strict=True):
        draw_worst(ax, shown)
    room = width / len(axes) if wide else width
    height += max(_legend(ax, room if ax is axes[0] else room / len(pictures)) for ax in axes)
    figure.set_size_inches(width, height)
    TightLayoutEngine(pad=0.4, h_pad=1, w_pad=1).execute(figure)  # once, not at every save
    return figure


def _legend(ax: Axes, room: float) -> float:
    """Put the legend above the axes, where it hides no data. Returns its height in inches."""
    handles, labels = ax.get_legend_handles_labels()
    if not labels:
        return 0
    for columns in range(min(len(labels), 4), 0, -1):
        parts = np.array_split([max(map(len, text.split("\n"))) for text in labels], columns)
        if sum(0.056 * part.max() + 0.36 for part in parts) < room - 0.55:
            break
    ax.legend(
        handles, labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns,
        borderaxespad=0.2, borderpad=0.1, columnspacing=1.2, labelspacing=0.3, handletextpad=0.5,
    )  # fmt: skip
    return 0.13 * np.ceil(sum(1 + text.count("\n") for text in labels) / columns)
